# shellcheck shell=sh disable=SC2034,SC2154
# The node's record, from the deployer's side. node/record.sh describes it.

# read_found: sets the found_ values from the look that has just been made. A change
# that is taken up again keeps the system that it first started from.
read_found() {
	found_running=$seen_running found_profile=$seen_profile found_change=$seen_change
	found_owed=$seen_owed found_checked=$seen_checked judged="$seen_boot $seen_running $seen_profile"
	old_system=$seen_running old_profile=$seen_profile aim=$node_system continued='' outdated='' owes=''
	! is_among after "$found_owed" || owes=yes
	if is_among system "$found_owed" && { [ "$goal" = keys ] || [ "$seen_owed_for" = "$node_system" ]; }; then
		old_system=$seen_from old_profile=$seen_from_profile aim=$seen_owed_for
		! changes_nodes || continued=yes
	fi
	changes_nodes || return 0
	[ "$seen_name" = "$node_label" ] && [ -n "$found_checked" ] || outdated=yes
	[ -n "$undo" ] || [ "$seen_target_checked$seen_target_checks" = "yes$node_checks" ] || outdated=yes
	# Going back gives no checks to the system that it finds in place.
	[ -z "$undo" ] || outdated=''
}

# step_record: writes the record, with the hive's checks for the new system. A running
# system that has no checks on record gets those of the hive's that it passes.
step_record() {
	begin_step record
	set --
	if [ "$goal" != keys ]; then
		[ -n "$undo" ] || set -- "$node_system" "$node_checks"
		if [ -z "$found_checked" ] && [ "${found_running:-$node_system}" != "$node_system" ]; then
			list_passing_checks
			set -- "$@" "$found_running" "$passing"
		fi
	fi
	if [ -n "$owed" ]; then
		! is_among after "$owed" || owes=yes
		ask_to_begin
	fi
	insist 120 root record "$node_label" "$holder" "$owed" "$aim" "$old_system" "$old_profile" "$node_tools" "$@" ||
		fail "cannot write the node's record: $trouble"
}

# ask_to_begin: has the scheduler put the node into the report, or ends the job if the
# run begins no more changes.
ask_to_begin() {
	recorded=yes
	tell_result unknown '' ''
	consult begin
	[ -n "$answer" ] || return 0
	recorded=''
	is_among after "$found_owed" || owes=''
	end_job skipped "$answer"
}

# close_change: closes the record if the node is still as it was judged. An upload of
# keys finishes only its own part.
close_change() {
	begin_step close
	remaining=''
	[ "$goal" != keys ] || without keys "$owed"
	insist 120 root close "$change" "$remaining" "$judged" || fail "cannot close the node's record: $trouble"
	[ -n "$seen_closed" ] || return 1
	is_among after "$remaining" || owes=''
}

# close_failed_change: leaves in the record what a failure has left owed. A node that
# cannot be told keeps its whole change open.
close_failed_change() {
	remaining=$owed
	if [ "$ending" = rolled-back ] || [ -z "$touched" ] || [ -n "$restored" ]; then
		remaining=$found_owed
		[ "$ending" != rolled-back ] || without system "$remaining"
		if is_among before "$taken" && is_among after "$owed"; then remaining="${remaining%after*} after drained"; fi
	fi
	[ -n "$owes" ] || remaining=${remaining%after*}
	remaining=${remaining% }
	[ -n "$local_run" ] || is_open "$node_login" || return 0
	ask 20 root close "$change" "${remaining# }" >/dev/null || return 0
	is_among after "$remaining" || owes=''
}
