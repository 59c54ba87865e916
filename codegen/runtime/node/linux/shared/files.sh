# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Moving files on Linux.

# move_over FILE PATH: replaces what is at PATH, even if that is a link to a folder.
move_over() {
	mv -fT "$1" "$2"
}

# copy_beside FILE PATH: copies it with its owner and mode, and follows no link. A second name would
# not do, as a key's unit waits for the file to be deleted.
copy_beside() {
	cp -pPT --remove-destination "$1" "$2"
}
