# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Marks in version 1 of the state. A look changes nothing, so it reads them where they are. The next change moves them.

# find_old_marks: sets old_marks to their folder, or to nothing. Only a system has any.
find_old_marks() {
	old_marks=/var/lib/waggle/v1
	[ "$profile" = /nix/var/nix/profiles/system ] && [ -d "$old_marks" ] || old_marks=''
}

move_old_marks() {
	local old_mark
	find_old_marks
	[ -n "$old_marks" ] || return 0
	for old_mark in unfinished-boot unfinished-live rebooted-for; do
		[ -e "$old_marks/$old_mark" ] || continue
		set_marks "$old_mark" "$(cat "$old_marks/$old_mark")" || return
		rm -f "$old_marks/$old_mark" || :
	done
}
