# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# What is particular to a nix-darwin system, before its activation.

tell_needs() {
	[ "$(uname -s)" != Darwin ] || return 0
	fact unfit "it has a nix-darwin system, but the machine is not a Mac"
	fact unfit-remedy "check this node's deployment.targetHost"
}

tell_dormancy() {
	:
}

list_contents() {
	list_folder "$1/etc" /etc
	list_folder "$1/Library/LaunchDaemons" /Library/LaunchDaemons
	list_folder "$1/Library/LaunchAgents" /Library/LaunchAgents
}

prepare_activation() {
	:
}
