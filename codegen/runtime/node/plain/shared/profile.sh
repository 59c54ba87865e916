# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# What both a request and an activation do to a plain target.

# open_probation SYSTEM: there are no units to judge.
open_probation() {
	:
}

set_profile() {
	need_folder "${profile%/*}/" && nix-env --profile "$profile" --set "$1"
}
