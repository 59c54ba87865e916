# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Setting the profile.

# install_system SYSTEM: a generation without gen-version sets the profile itself, and finds
# there the earlier one, whose files it has to remove.
install_system() {
	[ ! -e "$1/gen-version" ] || set_profile "$1"
}
