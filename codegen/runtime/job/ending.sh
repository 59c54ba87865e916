# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# How a job ends: the revert and the hooks after a failure, and its result.

reset_ending() {
	touched='' changing='' first_cause='' failed_step='' ending='' next_boot='' planned_system=$node_system
	when_leaving end_early
}

# plan_for SYSTEM: makes that the system of a job whose hive gives it none.
plan_for() {
	planned_system=$1
	aim_node_at "$1"
}

# note_touch: the node may have been altered from here on.
note_touch() {
	touched=yes
}

note_untouched() {
	touched='' changing=''
}

# note_change_begun: a failure from here on runs the onFailure hooks.
note_change_begun() {
	changing=yes
}

# note_next_boot TEXT: says what the node would boot now, where that is known.
note_next_boot() {
	! has_boots || next_boot=$1
}

# fail TEXT: ends the job as failed in the current step, unless the node was free to leave.
fail() {
	if [ -z "$result_recorded$touched" ] && has_gone_away; then end_job unreachable "it went away before its change began: $trouble"; fi
	give_up failed "$1"
}

# give_up failed|unknown TEXT: reverts if the node may, runs the hooks for a
# failure, and ends the job. A revert that fails comes here a second time. TEXT may
# go on with "; the node", to say what state that is in.
give_up() {
	local account kept_advice danger left_as
	ending=$1 account=$2 danger=$seen_danger left_as=''
	[ "$1:$touched:$first_cause$may_revert$watched$node_forward_only" != failed:yes: ] || ! moves_systems || left_as="; it was left as it is"
	# Such a node has nothing for a rollback to undo.
	if is_restored; then left_as='' && set_result moves=; fi
	if [ -n "$first_cause" ]; then
		account="$first_cause; the rollback failed too: $2"
	else
		first_cause=$2 failed_step=$result_step
		if [ "$1:$may_revert" = failed:yes ]; then
			revert_node
			account="$2; $trouble"
			# A rollback's own trial boot has failed, so the node is not where that was to take it.
			if [ -n "$aim_may_revert" ]; then ending=rolled-back; else account="$2; it is back on the system that it was to leave"; fi
			# Any other hint is about a state that the node has left.
			[ "$failed_step" = arm ] || set_advice "${aim_may_revert:+a retry brings the same system, so first fix or revert it in the hive}"
		elif [ "$1:$may_revert" = failed:keys ]; then
			step_old_keys
		elif [ -n "$watched" ]; then
			forget_old_keys
			account="$2; unconfirmed, it returns to its earlier system by itself"
		elif [ -n "$next_boot" ]; then
			account="$2; its next boot $next_boot"
		elif [ -n "$node_forward_only" ] && [ -n "$node_rollback_timeout" ] && [ -n "$touched" ]; then
			account="$2; it is forwardOnly, so it stays as it is"
		fi
	fi
	left_as=${account#"${first_cause%%; the node *}"}$left_as
	[ -z "${seen_danger:-$danger}" ] || account="do not reboot this node: ${seen_danger:-$danger}; $account"
	kept_advice=$advice
	set_result "step=$failed_step" "state=${left_as#; }"
	aim_node_at "$planned_system"
	give_up_lock
	if [ -n "$changing" ]; then
		changing=''
		run_hooks onFailure "$node_activation_timeout" || warn "$trouble"
	fi
	[ -z "$result_recorded" ] || close_failed_change
	set_advice "$kept_advice"
	end_job "$ending" "$account"
}

# end_early CAUSE: gives the result of a worker that a lower floor has ended.
end_early() {
	[ -e "$work/abandoned" ] || fail "$1"
	[ -z "$touched" ] || end_job unknown "$1; what had started goes on on the node"
	end_job failed "$1"
}

# end_job STATUS TEXT: ends the worker, and gives the scheduler its result.
end_job() {
	case $run_pool:$1 in
	deploy:done | deploy:unchanged)
		# A deploy keeps the connection for its last look at the node.
		if [ -n "$node" ] && { share_connection || moves_systems; }; then close_session; else leave_node; fi
		;;
	*) leave_node ;;
	esac
	if [ -z "$node" ]; then
		say "$1 $2" >"$job.ended"
	elif [ "$run_pool" = push ]; then
		say "not copied ahead of its turn: $2"
	elif [ -z "$run_raw" ]; then
		tell_end "$1" "$2"
	fi
	stamp_time
	tell_result "$1" "$2" "$stamp"
	exit 0
}

# tell_end STATUS TEXT: logs that. The cause of a failure is left to the summary.
tell_end() {
	case $run_pool:$1 in
	deploy:failed | deploy:unreachable | deploy:rolled-back | deploy:unknown)
		[ -n "$touched$result_state" ] || ! moves_systems || set_result "state=this run has not changed its system"
		say "$1 at step $result_step${verbose:+: $2}"
		;;
	*) say "$1${2:+: $2}" ;;
	esac
}

# tell_result STATUS CAUSE TIME: gives the scheduler the job's result. One without the TIME of its
# end stands until the next.
tell_result() {
	[ "$run_pool" = deploy ] && [ -n "$node" ] || return 0
	set_result "status=$1" "cause=$2" "ended=$3" "hint=$advice" "pending=$pending" "old_system=$old_system" "old_profile=$old_profile" \
		"old_specialisation=$old_specialisation" "old_boot=$old_boot"
	with_result tell_fields
}

tell_fields() {
	local told field
	told=''
	for field; do
		make_printable "$field"
		quote "$printable"
		told="$told $quoted"
	done
	tell_in_pieces result "$told"
}
