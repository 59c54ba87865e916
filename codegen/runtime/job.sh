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
	connect || end_job unreachable "$trouble"
	read_clock
	login_seconds=$((now - ${started%.*}))
	if [ "$goal" = exec ]; then
		step_exec
		end_job 'done' "ran the command"
	fi

	begin_step look
	look_at_node || fail "$trouble"
	old_system=$seen_running old_profile=$seen_profile
	decide
	fetch_keys
	if [ "$verdict" = undecided ]; then
		take_steps
		begin_step look
		look_at_node || fail "$trouble"
		decide
		[ "$verdict" != undecided ] || fail "the build left no $node_system"
	fi
	[ -z "$warning" ] || warn "$warning"
	[ "$verdict" = unchanged ] || say "$headline"
	take_steps
	if [ "$verdict" = unchanged ]; then
		end_job unchanged "$pending"
	fi
	end_job 'done' "$achievement${pending:+; $pending}"
}

# begin_job: sets what every worker starts with.
begin_job() {
	read_clock
	started=$now.$millis step='' trouble='' advice='' old_system='' old_profile=''
	taken='' touched='' pending=''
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

# look_at_node: leaves what the node is, and what it should be, in $job.facts.
look_at_node() {
	looker=root
	[ "$goal" != push ] || looker=user
	insist 120 "$looker" look "$node_system" || return
	old_boot=$seen_boot
	cat "$job.answer" >"$job.facts" || return
	[ -n "$node_system" ] || return 0
	if [ -z "$seen_present$node_derivation" ]; then
		write_request user describe "$node_system" | /bin/sh >>"$job.facts" || return
	fi
	if [ -n "$node_keep_unknown" ] && [ -z "$replace_unknown" ] && [ -n "$seen_profile" ] &&
		! nix-store --check-validity "$seen_profile" 2>/dev/null; then
		say "waggle unknown-profile yes" >>"$job.facts"
	fi
}

# compare: has compare.awk set verdict, steps and the rest from $job.facts.
compare() {
	verdict='' steps='' action='' headline='' achievement='' pending='' warning='' problem='' remedy=''
	early_keys='' any_keys=''
	for key in ${send_keys:+$node_keys}; do
		load_key "$key"
		any_keys=yes
		[ "$key_upload" != pre-activation ] || early_keys=yes
	done
	WAGGLE_JOB=$job WAGGLE_GOAL=$goal WAGGLE_SPELLED_GOAL=$spelled_goal WAGGLE_REBOOT=$reboot \
		WAGGLE_NODE_REBOOT=$node_reboot WAGGLE_FORCE=$force WAGGLE_SYSTEM=$node_system \
		WAGGLE_PLATFORM=$node_platform WAGGLE_BUILD=$node_derivation WAGGLE_PLAN=$plan_id \
		WAGGLE_KEYS=$any_keys WAGGLE_EARLY_KEYS=$early_keys WAGGLE_LOCAL=$local_run WAGGLE_POOL=$pool \
		awk -f "$work/text.awk" -f "$work/reasons.awk" -f "$work/packages.awk" -f "$work/compare.awk" \
		-f "$work/decision.awk" "$job.facts" >"$job.decision" || return
	# shellcheck disable=SC1090,SC1091
	. "$job.decision"
}

# decide: compares, and fails the node if it must not be changed.
decide() {
	compare || fail "cannot compare the node's state with its system"
	case $verdict in
	conflict | stale)
		advice=$remedy
		fail "$problem"
		;;
	esac
}

# take_steps: takes the steps that compare chose. Each ends the job if it fails.
take_steps() {
	for next in $steps; do
		begin_step "$next"
		taken="$taken $next"
		case $next in
		early-keys) step_keys early ;;
		keys) step_keys all ;;
		*) "step_$next" ;;
		esac
	done
}

# warn TEXT: logs a warning, and keeps it for the summary.
warn() {
	say "warning: $1"
	say "$node_label: $1" >>"$work/warnings"
}

# fail TEXT: ends the job as failed in the current step.
fail() {
	end_job failed "$1"
}

# abandon_node: ends the job of a run that is leaving at once.
abandon_node() {
	[ -z "$touched" ] || end_job unknown "the run was interrupted; what had started goes on on the node"
	fail "the run was interrupted"
}

# end_job STATUS TEXT: ends the worker, leaving its result for record_result.
end_job() {
	leave_node
	case $1 in
	done | unchanged) [ "$goal" = exec ] || say "$1${2:+: $2}" ;;
	*) [ "$goal" = exec ] || say "$1: $2" ;;
	esac
	read_clock
	for field in "$1" "$step" "$2" "$advice" "$started" "$now.$millis" "$old_system" "$old_profile" "$taken" "$pending"; do
		say "$field"
	done >"$job.result"
	exit 0
}
