# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The node's record, from the deployer's side. node/common/record.sh describes it.

reset_record() {
	old_system='' old_profile='' old_specialisation='' old_boot='' moves=no due_record=''
	set_result "owes=$node_owes"
}

# read_found: sets the found_ and old_ values from the look that has just been made, and outdated
# if the record lacks the node's name or the hive's checks.
read_found() {
	found_running=$seen_running found_profile=$seen_profile found_change=$seen_change found_flags=$seen_flags found_owed=$seen_owed
	find_fact next-boot
	old_system=$seen_running old_profile=$seen_profile old_specialisation=$seen_specialisation old_boot=$fact_text outdated=''
	set_result owes=
	# Without a next boot, a profile that differs from what runs is only a failed try.
	has_boots || old_profile=${old_system:-$old_profile}
	note_judged
	if [ -z "$seen_holder" ] && [ -n "$aim_runs$aim_boots$aim_keys$aim_command" ] && is_among after "$found_owed"; then set_result owes=yes; fi
	[ "$aim_checks" = hive ] || return 0
	if [ "$seen_name" != "$node_label" ] || ! was_seen checked || ! was_seen target.checked || [ "$seen_target_checks" != "$node_checks" ]; then
		outdated=yes
	fi
}

# was_found FACT: as was_seen, for that look.
was_found() {
	is_among "$1" "$found_flags"
}

# find_found FACT: as find_fact, for that look.
find_found() {
	find_fact "$1" "$job.facts"
}

step_record() {
	draft_record
	send_record
}

send_record() {
	eval "insist 120 root record $due_record" || fail "cannot write the node's record: $trouble"
	note_recorded
}

note_recorded() {
	due_record=''
}

# draft_record: sets due_record to the quoted arguments of the request that writes it, with the hive's checks for the
# new system. A running system that has no checks on record gets those of the hive's that it passes.
draft_record() {
	local owed_for inherits new_specialisation
	begin_step record
	set --
	if moves_systems; then
		[ "$aim_checks" != hive ] || set -- "$node_system" "$node_checks"
		if ! was_found checked && [ "${found_running:-$node_system}" != "$node_system" ]; then
			keep_passing_checks
			set -- "$@" "$found_running" "$checks"
		fi
	fi
	owed_for=$node_system inherits=''
	if is_among system "$found_owed" && find_found owed-for && { ! moves_systems || [ "$fact_text" = "$node_system" ]; }; then
		owed_for=$fact_text inherits=yes
		take_up_change
	fi
	if has_step old-keys || [ -z "$node" ]; then inherits=yes; fi
	find_moves
	[ -z "$owed" ] || [ -z "$node" ] || ask_to_begin
	describe_entry "$owed_for"
	quote_all "$record_line" "$node_tools" "name=$node_label" "holder=$holder" "owed=$owed" "system=$owed_for" \
		"from=$old_system" "from_profile=$old_profile" "from_variant=$old_specialisation" "from_boot=$old_boot" \
		"to_profile=$to_profile" "to_boot=$to_boot" "moves=$moves" "inherits=$inherits" -- "$@"
	due_record=$words
}

# take_up_change: a change that is taken up again keeps the state that it first started from.
take_up_change() {
	find_found from
	old_system=$fact_text
	find_found from-profile
	old_profile=$fact_text
	find_found from-specialisation
	old_specialisation=$fact_text
	find_found from-boot
	old_boot=$fact_text
	! moves_systems || set_result continued=yes
}

# find_moves: sets moves to "yes" if the change gives the node another state than its old one, to "boots" if it
# only boots another system that the node had installed, and else to "no". Sets new_specialisation.
find_moves() {
	new_specialisation=$old_specialisation moves=no
	if [ -n "$to_running" ] && { [ -n "$aim_specialisation" ] || has_step activate; }; then
		new_specialisation=$next_specialisation
	fi
	if [ "${to_running:-$old_system} $new_specialisation" != "$old_system $old_specialisation" ]; then
		moves=yes
	elif [ "${to_profile:-$old_profile}" != "$old_profile" ] || { [ -n "$old_boot" ] && [ "${to_boot:-$old_boot}" != "$old_boot" ]; }; then
		moves=yes
	fi
	case $moves:$aim_boots in yes:installed) moves=boots ;; yes:*) set_result moves=yes ;; esac
}

# describe_entry SYSTEM: sets record_line to the deployer's part of a line in the node's history. What one
# node's job does for another part of its machine has none.
describe_entry() {
	local alters_keys
	alters_keys=''
	if is_among keys "$owed"; then
		alters_keys=yes
	elif was_found other-command && [ "$old_system" = "$node_system" ] && [ "$aim_checks" = hive ]; then
		alters_keys='command'
	fi
	join_fields "goal=$aim_goal" "action=$action" "policy=$aim_asked_reboot" "steps=$steps" "keys=$alters_keys" "moves=$moves" "continues=$result_continued" \
		"system=$1" "specialisation=$new_specialisation" "to_profile=$to_profile" "to_boot=$to_boot" \
		"from=$old_system" "from_profile=$old_profile" "from_specialisation=$old_specialisation" "from_boot=$old_boot" "mark=$aim_mark" "release=$run_release"
	address_entry "$history_fields$tab$record_line"
}

# describe_result STATUS: the same for the line that ends the change.
describe_result() {
	address_entry "result=$1"
}

address_entry() {
	if [ -n "$node" ]; then join_lines "$1" "$time_tie"; else join_fields; fi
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

# close_change: closes the record if the node is still as it was judged, unless its last answer has told of that.
close_change() {
	begin_step close
	if ! was_seen closed; then
		draft_closing
		eval "insist 120 root close $words" || fail "cannot close the node's record: $trouble"
	fi
	was_seen closed || return 1
	leaves_hooks_owed || set_result owes=
}

leaves_hooks_owed() {
	is_among after "$owed" && { ! moves_systems || ! has_step after; }
}

# draft_closing: sets words to the quoted arguments of that request. An upload of keys, or a command, finishes only its own part.
draft_closing() {
	local own_part left_owed
	left_owed=''
	own_part=keys
	[ -z "$aim_command" ] || own_part='command'
	moves_systems || { without "$own_part" "$owed" && left_owed=$remaining; }
	if moves_systems && leaves_hooks_owed; then left_owed=after${owed#*after}; fi
	describe_result 'done'
	quote_all "$change" "$left_owed" "$record_line" "$judged"
}

# close_failed_change: leaves in the record what a failure has left owed. A node that
# cannot be told keeps its whole change open.
close_failed_change() {
	local left_owed
	left_owed=$owed
	if [ "$ending" = rolled-back ] || [ -z "$touched" ] || [ -n "$restored" ]; then
		left_owed=$found_owed
		[ "$ending" != rolled-back ] || { without system "$left_owed" && left_owed=$remaining; }
		if is_among before "$result_steps" && is_among after "$owed"; then left_owed="${left_owed%after*} after drained"; fi
	fi
	[ -n "$result_owes" ] || left_owed=${left_owed%after*}
	left_owed=${left_owed% }
	[ -n "$local_run" ] || is_open "$node_login" || return 0
	describe_result "$ending"
	ask 20 root close "$change" "${left_owed# }" "$record_line" >/dev/null || return 0
	is_among after "$left_owed" || set_result owes=
}
