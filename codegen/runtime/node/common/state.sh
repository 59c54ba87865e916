# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# What every look at a node tells, whatever its kind.

# request_state RUN: who is changing the node, what it runs, and what is unfinished. The
# holder comes first, so that a change which has just ended is seen in the rest.
request_state() {
	tell_holder "$1"
	request_links
	fact runs "$state/runs"
	tell_marks
	if [ -n "$is_forward_only" ]; then fact forward-only yes; else tell_dormancy; fi
	tell_record
	tell_hold
	! has_kept_keys "$replaced_keys" || fact kept-keys yes
	tell_checks '' "$running"
}

# tell_marks: what earlier runs left unfinished, and the last reboot for a plan.
tell_marks() {
	local folder written_in plan
	! is_on_probation || fact on-probation yes
	find_old_marks
	for folder in $old_marks "$state"; do
		[ ! -e "$folder/unfinished-boot" ] || fact unfinished-boot yes
		# A boot activates afresh, so this mark counts only in the boot that wrote it.
		if [ -e "$folder/unfinished-live" ]; then
			read -r written_in <"$folder/unfinished-live"
			[ "${written_in:-$boot_id}" != "$boot_id" ] || fact unfinished-live yes
		fi
		if [ -s "$folder/rebooted-for" ] && read -r plan written_in <"$folder/rebooted-for"; then
			[ "$written_in" = "$boot_id" ] || fact rebooted-for "$plan"
		fi
	done
}

# tell_presence SYSTEM: what the node knows of a system that it is to get. Fails if it lacks that.
tell_presence() {
	fact machine "$(uname -sm)"
	tell_checks target. "$1"
	tell_generation "$1"
	[ "$running $installed" = "$1 $1" ] || tell_moves "$1" || :
	[ "$running" = "$1" ] || has_system "$1" || return
	fact present yes
}

# tell_moves SYSTEM: the history of that one, the automatic rollbacks, and the changes that have brought, or were to replace, those that the node has.
tell_moves() {
	local own_system
	for own_system in $running $installed; do
		set -- "$1$newline	moves=yes	.*$own_system$newline^change	[0-9a-f]*	$own_system"
	done
	tell_history "$1$newline	result=rolled-back"
}
