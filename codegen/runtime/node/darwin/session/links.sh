# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The links of a Mac with nix-darwin.

settle_in() {
	enter_home
	choose_state
	profile=/nix/var/nix/profiles/system
}

find_systems() {
	name_wrapper /run/current-system
	running=$resolved specialisation=''
	resolve "$profile"
	installed=$resolved
}
