# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# A node's job: look, decide, take the steps towards its aim, and say how it ended.

# deploy_node: the worker of a real run.
deploy_node() {
	begin_job
	if [ -n "$node_failure" ]; then
		begin_step build
		fail "$node_failure"
	fi
	begin_step connect
	read_seconds
	login_seconds=$seconds
	connect || end_unreached
	read_seconds
	login_seconds=$((seconds - login_seconds))
	if [ "$aim_command" = free ]; then
		step_exec
		end_job 'done' "ran the command"
	fi
	reach_aim
}

# reach_aim: takes a node that has answered to its aim, and ends the job.
reach_aim() {
	look_and_decide
	fetch_keys
	if [ -n "$all_keys_sent" ] && [ -e "$job.expected" ]; then look_and_decide; fi
	note_restarts before
	if [ "$verdict" = undecided ]; then
		take_step build
		look_and_decide
		[ "$verdict" != undecided ] || fail "the build left no $node_system"
	fi
	[ -z "$warning" ] || warn "$warning"
	if [ "$verdict" != unchanged ] && [ -z "$run_raw" ]; then
		say "$headline"
	fi
	! has_step hold || take_step hold
	# A copy disturbs nothing, so it needs no lock, and it may take long.
	! has_step copy || take_step copy
	if moves_systems; then
		send_tools
		converge
	elif [ -n "$aim_keys$aim_command" ]; then
		[ "$verdict" = unchanged ] || converge
	elif has_step activate; then
		take_step activate
	fi
	keep_judged
	note_restarts after
	if [ "$verdict" = unchanged ] && [ "$aim_finished" = 'done' ]; then
		set_result "steps=$aim_finished_steps"
		end_job 'done' "in the earlier run${pending:+; $pending}"
	fi
	[ "$verdict" != unchanged ] || end_job unchanged "$pending"
	end_job 'done' "$achievement${pending:+; $pending}"
}

# push_node: the worker of --push-first.
push_node() {
	begin_job
	[ -z "$node_failure$aim_builds" ] || return 0
	connect || end_job unreachable "$trouble"
	look_and_decide
	! has_step copy || { step_copy && say "copied ahead of its turn"; }
	leave_node
}

# login_node: the worker of ssh. It leaves the connection open.
login_node() {
	begin_job
	connect || notify "$trouble"
}

# begin_job: sets what every worker starts with.
begin_job() {
	stamp_time
	reset_result
	set_result "started=$stamp"
	read_record aim "$node_aim"
	reset_trouble
	allow_for_login
	reset_session
	reset_remote
	reset_decision
	reset_requests
	reset_copy
	reset_keys
	reset_lock
	reset_record
	reset_convergence
	reset_activation
	reset_reboot
	reset_trial
	reset_verification
	reset_revert
	reset_ending
}

# begin_step STEP: notes it for the result, and announces it.
begin_step() {
	set_result "step=$1"
	[ -z "$node" ] || say "step $node $1" >&3
}

# take_step STEP: takes one step. It ends the job if it fails.
take_step() {
	note_step "$1"
	case $1 in
	early-keys) step_early_keys ;;
	old-keys) step_old_keys ;;
	next-boot) step_next_boot ;;
	prune-keys) step_prune_keys ;;
	*) "step_$1" ;;
	esac
}

# note_step STEP: begins a step that the report lists.
note_step() {
	begin_step "$1"
	is_among "$1" "$result_steps" || set_result "steps=$result_steps $1"
	# This is all that is known of the job, should its worker be killed.
	[ -z "$result_recorded" ] || tell_result unknown '' ''
}

# step_exec: runs the user's command. It is never repeated, since it may have run.
step_exec() {
	begin_step exec
	note_touch
	eval "ask \"\$forever\" root run $exec_command"
	if [ -n "$session" ] && [ -z "$has_lock" ]; then
		drain_session "$forever"
	fi
	[ "$reply" != ok ] || return 0
	[ "$reply" != lost ] || end_job unknown "the connection was lost"
	[ "$reply" != failed ] || fail "the command exited $seen_end"
	explain_reply "$forever" root
	fail "$trouble"
}
