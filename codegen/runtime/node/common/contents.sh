# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Contents: the files that a system is configured with, which decide/contents.awk compares.

# tell_contents WHICH SYSTEM: one fact for each, as "PATH -> WHAT IT HOLDS".
tell_contents() {
	list_contents "$2" | fact_for_each "$1.contents"
}

# list_folder FOLDER NAME: nearly all are links into the store, which need not be followed.
# The units stand behind one link, and are listed by themselves. This runs on the deployer
# too, whose find may be BSD's.
list_folder() {
	(
		cd "$1" 2>/dev/null || exit 0
		QUOTING_STYLE=literal find . -path ./systemd/system -prune -o -type l -exec ls -dn {} + | sed -n "s|^l[^/]* \./|$2/|p"
		find . -path ./systemd/system -prune -o -type f -exec cksum {} + | sed -n "s|^\([0-9]* [0-9]*\) \./\(.*\)|$2/\2 -> \1|p"
	)
}
