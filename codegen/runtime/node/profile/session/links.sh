# shellcheck shell=sh disable=SC2034,SC2154
# The link of any other profile. Nothing but the marks tells what runs from what is installed.

settle_in() {
	enter_home
	settle_in_profile
}

find_systems() {
	resolve "$profile"
	running=$resolved installed=$resolved variant=''
}
