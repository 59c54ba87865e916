# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Setting the profile.

install_system() {
	set_profile "$1"
}
