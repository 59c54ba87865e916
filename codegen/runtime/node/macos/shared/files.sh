# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Moving files on macOS. linux/shared/files.sh describes the function.

move_over() {
	/bin/mv -f -h "$1" "$2"
}
