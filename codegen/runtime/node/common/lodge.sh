# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The folder of a user who has no writable home.

# request_lodge USER: as root, makes it. It holds the user's profiles and state.
request_lodge() {
	local lodging
	lodging=/nix/var/nix/profiles/per-user/$1
	need_folder "$lodging" && chown -- "$1" "$lodging"
}
