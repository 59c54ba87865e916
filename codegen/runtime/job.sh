# shellcheck shell=sh disable=SC2034,SC2154
# A node's job: look, compare, take the steps, and say how it ended.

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
	if [ "$goal" = exec ]; then
		step_exec
		end_job 'done' "ran the command"
	fi

	decide
	fetch_keys
	if [ "$verdict" = undecided ]; then
		take_step build
		decide
		[ "$verdict" != undecided ] || fail "the build left no $node_system"
	fi
	[ -z "$warning" ] || warn "$warning"
	[ "$verdict" = unchanged ] || say "$headline"
	# A copy disturbs nothing, so it needs no lock, and it may take long.
	! has_step copy || take_step copy
	case $goal in
	push) ;;
	dry-activate) take_step activate ;;
	keys) [ "$verdict" = unchanged ] || converge ;;
	*) send_tools && converge ;;
	esac
	if [ "$verdict" = unchanged ] && [ "$node_finished" = 'done' ]; then
		taken=$node_finished_steps
		end_job 'done' "in the earlier run${pending:+; $pending}"
	fi
	[ "$verdict" != unchanged ] || end_job unchanged "$pending"
	end_job 'done' "$achievement${pending:+; $pending}"
}

# end_unreached: ends a job whose first login failed. A machine that answers with another
# host key, or refuses this user, is not offline.
end_unreached() {
	case ${node_may_be_offline:+offline}:$trouble in
	offline:*"ost key"* | offline:*"Permission denied"*) end_job failed "it is not offline, but the login failed: ${trouble#no answer*: }" ;;
	esac
	end_job unreachable "$trouble"
}

# push_node: the worker of --push-first. What fails here is tried again in turn.
push_node() {
	begin_job
	[ -z "$node_failure$node_derivation" ] || return 0
	connect || end_job unreachable "$trouble"
	decide
	! has_step copy || { step_copy && say "copied ahead of its turn"; }
	leave_node
}

# begin_job: sets what every worker starts with.
begin_job() {
	read_clock
	started=$now.$millis step='' trouble='' advice='' old_system='' old_profile='' blocker=''
	taken='' touched='' restored='' pending='' changing='' rebooted='' first_cause='' failed_step='' ending=''
	change=$run_id.$node activation=$run_id.$node planned_system=$node_system
	wants_lock='' has_lock='' held_links='' relocked='' recorded='' continued='' owes=$node_owes new_keys=''
	may_roll_back='' watched='' unread_log=''
	session='' session_is_new='' sessions=0 beater='' next_boot='' login_trouble='' unsettled=''
	exec 7>&- 8<&-
	# How long a login may take after its handshake, and how long a node that has
	# answered before may stay away.
	login_grace=20 login_patience=30
	[ "$node_activation_timeout" -ge 30 ] || login_patience=$node_activation_timeout
	[ -z "$local_run" ] || [ -n "$local_sudo" ] || node_escalate=''
}

# begin_step STEP: sets step, and announces it.
begin_step() {
	step=$1
	say "step $node $1" >&3
}

# has_step STEP: whether compare has chosen that step.
has_step() {
	is_among "$1" "$steps"
}

# take_step STEP: takes one step. It ends the job if it fails.
take_step() {
	note_step "$1"
	case $1 in
	early-keys) step_early_keys ;;
	*) "step_$1" ;;
	esac
}

# note_step STEP: begins a step that the report lists.
note_step() {
	begin_step "$1"
	is_among "$1" "$taken" || taken="$taken $1"
	# This is all that is known of the job, should its worker be killed.
	[ -z "$recorded" ] || tell_result unknown '' ''
}

# warn TEXT: logs a warning, and keeps it for the summary.
warn() {
	say "warning: $1"
	say "$node_label: $1" >>"$work/warnings"
}

# fail TEXT: ends the job as failed in the current step.
fail() {
	give_up failed "$1"
}

# give_up failed|unknown TEXT: rolls back if the node may, runs the hooks for a
# failure, and ends the job. A rollback that fails comes here a second time.
give_up() {
	ending=$1 account=$2
	if [ -n "$first_cause" ]; then
		account="$first_cause; then the rollback failed: $2"
	else
		first_cause=$2 failed_step=$step
		if [ "$1" = failed ] && [ -n "$may_roll_back" ]; then
			roll_back
			ending=rolled-back account="$2; it is back on its earlier system, and its next boot is as before" advice=''
		elif [ -n "$watched" ]; then
			account="$2; unconfirmed, it returns to its earlier system by itself"
		elif [ -n "$next_boot" ]; then
			account="$2; its next boot $next_boot"
		fi
	fi
	step=$failed_step node_system=$planned_system wants_lock='' kept_advice=$advice
	if [ -n "$changing" ]; then
		changing=''
		run_hooks onFailure "$node_activation_timeout" || warn "$trouble"
	fi
	[ -z "$recorded" ] || close_failed_change
	advice=$kept_advice
	end_job "$ending" "$account"
}

# abandon_node: ends the job of a run that is leaving at once.
abandon_node() {
	[ -z "$touched" ] || end_job unknown "the run was interrupted; what had started goes on on the node"
	end_job failed "the run was interrupted"
}

# end_job STATUS TEXT: ends the worker, and gives the scheduler its result.
end_job() {
	case $pool:$1 in deploy:done | deploy:unchanged) hand_over_connection ;; esac
	leave_node
	if [ "$pool" = push ]; then
		say "not copied ahead of its turn: $2"
	elif [ "$goal" != exec ]; then
		say "$1${2:+: $2}"
	fi
	read_clock
	tell_result "$1" "$2" "$now.$millis"
	exit 0
}
