# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The node's record, from the deployer's side. node/common/record.sh describes it.

reset_record() {
	old_system='' old_profile='' old_specialisation=''
	set_result "owes=$node_owes"
}

# read_found: sets the found_ values from the look that has just been made, and outdated
# if the record lacks the node's name or the hive's checks.
read_found() {
	found_running=$seen_running found_profile=$seen_profile found_change=$seen_change found_flags=$seen_flags
	found_owed=$seen_owed found_owed_for=$seen_owed_for found_from=$seen_from found_from_profile=$seen_from_profile
	found_from_specialisation=$seen_from_specialisation found_runs=$seen_runs
	old_system=$seen_running old_profile=$seen_profile old_specialisation=$seen_specialisation outdated=''
	set_result owes=
	# Without a next boot, a profile that differs from what runs is only a failed try.
	has_boots || old_profile=${old_system:-$old_profile}
	note_judged
	if [ -z "$seen_holder" ] && is_among after "$found_owed"; then set_result owes=yes; fi
	[ "$aim_checks" = hive ] || return 0
	if [ "$seen_name" != "$node_label" ] || ! was_seen checked || ! was_seen target.checked || [ "$seen_target_checks" != "$node_checks" ]; then
		outdated=yes
	fi
}

# was_found FACT: as was_seen, for that look.
was_found() {
	is_among "$1" "$found_flags"
}

# step_record: writes the record, with the hive's checks for the new system. A running
# system that has no checks on record gets those of the hive's that it passes.
step_record() {
	local owed_for history_entry
	begin_step record
	set --
	if moves_systems; then
		[ "$aim_checks" != hive ] || set -- "$node_system" "$node_checks"
		if ! was_found checked && [ "${found_running:-$node_system}" != "$node_system" ]; then
			keep_passing_checks
			set -- "$@" "$found_running" "$checks"
		fi
	fi
	owed_for=$node_system
	# A change that is taken up again keeps the system that it first started from.
	if is_among system "$found_owed" && { ! moves_systems || [ "$found_owed_for" = "$node_system" ]; }; then
		owed_for=$found_owed_for old_system=$found_from old_profile=$found_from_profile old_specialisation=$found_from_specialisation
		! moves_systems || set_result continued=yes
	fi
	describe_entry "$owed_for"
	[ -z "$owed" ] || ask_to_begin
	insist 120 root record "$history_fields$tab$history_entry" "$node_tools" "name=$node_label" "holder=$holder" "owed=$owed" "system=$owed_for" \
		"from=$old_system" "from_profile=$old_profile" "from_variant=$old_specialisation" -- "$@" ||
		fail "cannot write the node's record: $trouble"
}

# describe_entry SYSTEM: sets history_entry to the job's part of a line in the node's history.
describe_entry() {
	local alters_keys new_specialisation
	alters_keys=$new_keys
	! has_step prune-keys || alters_keys=yes
	if was_found other-command && [ "$old_system" = "$node_system" ] && [ "$aim_checks" = hive ]; then
		alters_keys=${alters_keys:-command}
	fi
	# Only a live activation changes which specialisation runs.
	new_specialisation=$old_specialisation
	if has_step activate && [ "$action" != boot ]; then
		new_specialisation=$next_specialisation
	fi
	if [ -n "$aim_runs" ] || [ "${aim_boots:-installed}" != installed ]; then
		[ "$1 $1 $new_specialisation" = "$old_system $old_profile $old_specialisation" ] || set_result moves=yes
	fi
	join_fields "goal=$aim_goal" "action=$action" "policy=$aim_asked_reboot" "steps=$steps" "keys=$alters_keys" \
		"system=$1" "specialisation=$new_specialisation" "from=$old_system" "from_profile=$old_profile" "from_specialisation=$old_specialisation"
	history_entry=$record_line
}

# recall_old_system SYSTEM: names the system that an earlier job of this run found.
recall_old_system() {
	old_system=$1
}

# ask_to_begin: has the scheduler put the node into the report, or ends the job if the
# run begins no more changes.
ask_to_begin() {
	set_result recorded=yes
	! is_among after "$owed" || set_result owes=yes
	tell_result unknown '' ''
	consult begin
	[ -n "$answer" ] || return 0
	set_result recorded= continued= moves=
	old_system=$found_running old_profile=$found_profile
	is_among after "$found_owed" || set_result owes=
	end_job skipped "$answer"
}

# close_change: closes the record if the node is still as it was judged. An upload of
# keys, or a command, finishes only its own part.
close_change() {
	local own_part
	begin_step close
	left_owed=''
	own_part=keys
	[ -z "$aim_command" ] || own_part='command'
	moves_systems || { without "$own_part" "$owed" && left_owed=$remaining; }
	insist 120 root close "$change" "$left_owed" 'done' "$judged" || fail "cannot close the node's record: $trouble"
	was_seen closed || return 1
	is_among after "$left_owed" || set_result owes=
}

# close_failed_change: leaves in the record what a failure has left owed. A node that
# cannot be told keeps its whole change open.
close_failed_change() {
	left_owed=$owed
	if [ "$ending" = rolled-back ] || [ -z "$touched" ] || [ -n "$restored" ]; then
		left_owed=$found_owed
		[ "$ending" != rolled-back ] || { without system "$left_owed" && left_owed=$remaining; }
		if is_among before "$result_steps" && is_among after "$owed"; then left_owed="${left_owed%after*} after drained"; fi
	fi
	[ -n "$result_owes" ] || left_owed=${left_owed%after*}
	left_owed=${left_owed% }
	[ -n "$local_run" ] || is_open "$node_login" || return 0
	ask 20 root close "$change" "${left_owed# }" "$ending" >/dev/null || return 0
	is_among after "$left_owed" || set_result owes=
}
