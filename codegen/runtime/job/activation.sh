# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Activation: it runs detached on the node, and the job only follows it.

reset_activation() {
	activation=$change due_profile='' restored='' unread_log='' target_words="the new system"
}

# name_activation WORD: each further one of a job has a folder of its own on the node.
name_activation() {
	activation=$change.$1
}

# step_profile: has the activation that follows begin by making the system the node's newest generation.
step_profile() {
	due_profile=$node_system
}

step_activate() {
	run_activation_of "$node_system${next_specialisation:+/specialisation/$next_specialisation}"
}

# step_next_boot: puts back a profile and a next boot that are not those of the system that runs.
step_next_boot() {
	set_next_boot boot "$to_profile" "$to_boot"
}

# set_next_boot NAME PROFILE SYSTEM: the same, by an activation of that name.
set_next_boot() {
	name_activation "$1"
	due_profile=$2
	set_decision action=boot mode=back
	run_activation_of "$3"
}

# run_activation_of SYSTEM [FIELD=VALUE...]: starts the activation on the node, once, and follows its log
# over as many connections as it takes. Only those of a trial boot have fields, and they change nothing live.
run_activation_of() {
	local lines_seen activated its_action grace installs left_words activation_deadline
	lines_seen=0 activated=$1 its_action=$action
	shift
	[ $# -eq 0 ] || its_action=boot
	note_touch
	note_next_boot ''
	reset_requests
	if [ $# -eq 0 ] && [ -n "$may_revert" ] && [ "$node_rolls_back_on" != failure ]; then
		grace=$node_rollback_timeout
		[ -z "$node_checks" ] || grace=$((grace + node_health_timeout))
		note_watcher yes
		# The node's clock runs from the activation's end. So much fits into the pipes, however slowly it is read.
		set -- room=32768 "patience=$node_rollback_timeout" "grace=$grace" "reverts_on=$node_rolls_back_on" \
			"old_system=$old_system" "old_profile=${old_profile:-$old_system}" "old_boot=${old_boot:-${old_profile:-$old_system}}"
	fi
	set -- "$@" "first_profile=$due_profile"
	due_profile=''
	list_key_names
	installs=$aim_installs_loader target_words="the new system" left_words="its old system"
	[ "$mode" != back ] || installs='' target_words="the earlier system" left_words="the system that it was to leave"
	set_deadline "$node_activation_timeout"
	activation_deadline=$deadline
	until ask "$left" root activate "$holder" "$due_record" "name=$activation" "seen_lines=$lines_seen" "keys=$key_names" "installs_loader=$installs" \
		"system=$activated" "action=$its_action" "mode=$mode" "$@" &&
		! find_fact awaits; do
		[ "$reply" = lost ] || note_recorded
		lines_seen=$((lines_seen + $(count_said)))
		if [ "$reply" = ok ]; then supply_awaited_key "$fact_text"; else regain_activation; fi
		time_left "$activation_deadline" 5
	done
	note_recorded
	if was_seen cut; then unread_log=$((lines_seen + $(count_said))); fi
	pass_on_warnings
	[ "$seen_exit" = 0 ] || fail_activation
	case $its_action in switch | boot) note_next_boot "is $target_words" ;; test) note_next_boot "is as before" ;; esac
	# What is activated only for boot has changed nothing that could lock anyone out.
	[ "$its_action" != boot ] || { note_watcher '' && read_rest_of_log; }
}

# read_rest_of_log: prints what the node held back of the log, once it waits no more.
read_rest_of_log() {
	[ -z "$unread_log" ] || ask "$node_activation_timeout" root log "$activation" "$unread_log" ||
		say "the rest of the log is in $(name_log)"
	unread_log=''
}

name_log() {
	find_found runs
	say "$fact_text/$activation on the node"
}

# regain_activation: connects again after an activation was lost sight of, or ends the job.
regain_activation() {
	case $reply in
	failed | refused)
		explain_reply "$left" root
		note_watcher ''
		[ "$seen_exit" != lost ] || give_up unknown "$trouble"
		[ "$seen_stage" != unrecorded ] || fail_unrecorded
		[ "$seen_stage" != unset ] || note_profile_unset
		fail "$trouble"
		;;
	esac
	set_advice "its log is in $(name_log)"
	[ "$reply" != late ] ||
		give_up unknown "the activation has not ended after $node_activation_timeout s (deployment.activationTimeout)"
	say "the connection was lost; the activation goes on, connecting again"
	disconnect
	if ! { time_left "$activation_deadline" && reconnect "$left"; }; then
		give_up unknown "the node was lost during its activation: ${trouble:-the connection broke}"
	fi
	set_advice ''
}

# fail_unrecorded: the request has got no further than the record that came with it.
fail_unrecorded() {
	note_untouched
	reset_revert
	set -- "${result_steps% activate}"
	set_result step=record "steps=${1% profile}"
	fail "cannot write the node's record: $trouble"
}

# note_profile_unset: the activation has not begun, so only keys may have to go back.
note_profile_unset() {
	[ "$result_step" != activate ] || set_result step=profile "steps=${result_steps% activate}"
	[ -z "$may_revert" ] || revert_only_keys
}

# pass_on_warnings: keeps those of the node's last answer for the summary.
pass_on_warnings() {
	local unpassed
	unpassed=$seen_warnings
	while [ -n "$unpassed" ]; do
		warn "${unpassed%%"$newline"*}"
		unpassed=${unpassed#*"$newline"}
	done
}

# fail_activation: says how the activation ended, and where that leaves the node.
fail_activation() {
	local running_now
	set_trouble "$seen_account"
	! find_fact advice || set_advice "$fact_text"
	# The node has been changed by then, whatever this activation has put back.
	if [ -n "$trial_phase" ] || { [ "$result_step" = arm ] && has_step activate; }; then fail "$trouble"; fi
	[ "$node_rolls_back_on" != lock-out ] || reset_revert
	case $seen_stage in refused | restored | bootable | unbootable) fail_unactivated ;; esac
	if [ -n "$first_cause" ] && [ -n "$seen_degraded" ]; then
		warn "back on its earlier system: $seen_degraded"
		return 0
	fi
	# A node that is rolling back is on the move, so its links would mislead.
	[ -z "$watched" ] || fail "$trouble"
	has_boots || fail "$trouble"
	running_now=$left_words
	[ "$seen_running" != "$node_system" ] || running_now=$target_words
	case $seen_stage:$its_action in
	overruled:*) ;;
	installed:switch | installed:boot) note_next_boot "is $target_words" ;;
	*:switch | *:boot) note_next_boot "may be either: the profile is set, but the boot loader may not be" ;;
	*) note_next_boot "is as before" ;;
	esac
	fail "$trouble; the node runs $running_now"
}

# fail_unactivated: ends the job after an activation that has changed nothing live, and
# has put back by itself what it could.
fail_unactivated() {
	note_watcher ''
	case $seen_stage in refused | restored) [ -n "$first_cause" ] || restored=yes ;; esac
	if [ "$seen_stage" = restored ] && [ -n "$may_revert" ]; then fail "$trouble"; fi
	[ -z "$may_revert" ] || revert_only_keys
	case $seen_stage in
	unbootable) fail "$trouble; the node runs $left_words" ;;
	bootable) fail "$trouble; the node runs $left_words, and its next boot is as before, but its profile could not be put back" ;;
	*) fail "$trouble; the node runs $left_words, and its profile and its next boot are as before" ;;
	esac
}

# is_restored: whether the node's last answer shows that a failed activation has put all back by itself.
is_restored() {
	[ -n "$restored" ] && [ "$seen_running" = "$old_system" ] && is_among "$seen_profile" "$old_profile $old_system"
}
