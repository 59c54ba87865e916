# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Marks: files that tell a later run what this one has left unfinished.
#
# Root's are under /nix/var, which outlasts a reboot and has room whenever a deploy is
# possible at all.

# set_marks [NAME TEXT]...: writes marks that must outlast a power cut.
set_marks() {
	local unwritten
	need_folder "$state" || return
	unwritten=$#
	while [ "$unwritten" -gt 0 ]; do
		printf '%s\n' "$2" >"$state/$1" || return
		set -- "$@" "$state/$1"
		shift 2
		unwritten=$((unwritten - 2))
	done
	sync "$@" "$state" 2>/dev/null || :
}

# clear_marks NAME...: removes them.
clear_marks() {
	local mark_name
	for mark_name; do
		set -- "$@" "$state/$mark_name"
		shift
	done
	rm -f "$@" 2>/dev/null
}

has_mark() {
	[ -e "$state/$1" ]
}

# mark_unfinished SYSTEM ACTION: marks what that activation is about to change.
mark_unfinished() {
	case $2 in
	switch) open_probation "$1" && set_marks unfinished-boot "$1" unfinished-live "$boot_id" ;;
	boot) set_marks unfinished-boot "$1" ;;
	test) open_probation "$1" && set_marks unfinished-live "$boot_id" ;;
	esac
}

# mark_finished ACTION: clears the marks of an activation that has succeeded.
mark_finished() {
	case $1 in
	switch) clear_marks unfinished-boot unbootable unfinished-live on-trial ;;
	boot) clear_marks unfinished-boot unbootable ;;
	test) clear_marks unfinished-live on-trial ;;
	esac
}
