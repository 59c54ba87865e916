# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# What is particular to a home-manager generation, before its activation.

tell_needs() {
	tell_if_activated_elsewhere
}

tell_dormancy() {
	:
}

list_contents() {
	list_folder "$1/home-files" '~'
}

prepare_activation() {
	prepare_user
}
