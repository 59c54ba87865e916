# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Contents: a system's packages, and the files that it is configured with. decide compares them for a plan.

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

# request_closures SYSTEM PATHS: the running closure and the new one, and which of
# its paths are lacking. PATHS is that closure, unless the node has SYSTEM. It also
# gives the contents of the systems that the node has.
request_closures() {
	find_systems
	[ -z "$running" ] || nix-store --query --requisites "$running" | fact_for_each old
	[ -z "$running" ] || tell_contents running "$running"
	if [ -z "$2" ]; then
		tell_contents target "$1"
		nix-store --query --requisites "$1" | fact_for_each new
		return
	fi
	printf '%s\n' "$2" | fact_for_each new
	list_invalid "$2" | fact_for_each lacks
}
