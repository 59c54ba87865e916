# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Moving files on Linux.

# move_over FILE PATH: replaces what is at PATH, even if that is a link to a folder.
move_over() {
	mv -fT "$1" "$2"
}
