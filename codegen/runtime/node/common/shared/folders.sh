# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Folders.

# need_folder PATH: makes it. Most are there already, and a test takes no process.
need_folder() {
	[ -d "$1" ] || mkdir -p "$1"
}
