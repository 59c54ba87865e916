# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Setting the profile.

install_system() {
	nix-env --profile "$profile" --set "$1"
}
