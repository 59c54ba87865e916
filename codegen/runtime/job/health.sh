# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Health checks: commands that must succeed on a node before it is done.
#
# A list of checks has a line "PERIOD TIMEOUT LABEL<tab>WORDS" for each. It may come from
# a node's record, so only the node ever runs WORDS.

# step_health: tries each check of the running system until it passes, all within
# healthTimeout. It returns early if the node has booted again, which the last look sees.
step_health() {
	local health_deadline lenient
	choose_checks
	set_deadline "$node_health_timeout"
	health_deadline=$deadline
	while next_check; do
		until
			[ "$left" -ge "$check_timeout" ] || check_timeout=$left
			try_check
		do
			[ "${seen_boot:-${judged%% *}}" = "${judged%% *}" ] || return 0
			if time_left "$health_deadline" && [ "$left" -gt "$check_period" ]; then
				sleep "$check_period"
				time_left "$health_deadline"
				continue
			fi
			cat "$job.said"
			set_trouble "the health check \"$check_label\" did not pass within $node_health_timeout s: $trouble"
			[ -n "$lenient" ] || fail "$trouble"
			warn "$trouble"
			break
		done
		time_left "$health_deadline" || :
	done
}

# choose_checks: sets checks to those of the system that the node runs. For the planned
# system they are the hive's, which have just been recorded.
choose_checks() {
	checks=$node_checks lenient=''
	case $judged in
	*" $node_system "*) [ "$aim_checks" != hive ] || return 0 ;;
	# What only boots next has no part in how the running system does.
	*) has_old_keys || disarm_revert ;;
	esac
	insist 120 root state "$run_id" || fail "$trouble"
	if was_seen checked; then
		checks=$seen_checks
	elif [ "$aim_checks" = lenient ] && [ -z "$node_limits" ]; then
		# An earlier system with no record need not pass a later one's checks. Only a
		# limit makes it unsafe to go on without them.
		lenient=yes
	fi
}

# use_recorded_checks: sets checks to those in the node's last answer, or else to the hive's.
use_recorded_checks() {
	checks=$node_checks
	if was_seen checked; then checks=$seen_checks; fi
}

# next_check: takes the first line off checks, and sets the check_ values from it.
next_check() {
	local check
	[ -n "$checks" ] || return 1
	check=${checks%%"$newline"*} checks=${checks#*"$newline"}
	check_words=${check#*"$tab"} check_label=${check%%"$tab"*}
	check_period=${check_label%% *} check_label=${check_label#* }
	check_timeout=${check_label%% *} check_label=${check_label#* }
	{ is_count "$check_period" && is_count "$check_timeout"; } || fail "the health checks in the node's record are damaged"
}

# try_check: runs the loaded check once. On failure sets trouble.
try_check() {
	forget_answer
	connect || return
	ask $((check_timeout + 10)) root try "$check_timeout" "$check_words" >/dev/null && return
	explain_reply "$check_timeout" root
	if [ "$reply" = failed ] && [ ! -s "$job.said" ]; then
		set_trouble "it exited $seen_end"
	fi
	[ "$reply" != lost ] || disconnect
	return 1
}

# hear_check: runs the loaded check, and again if only the connection failed.
hear_check() {
	try_check || { [ "$reply" = lost ] && try_check; }
}

# passes_checks CHECKS: whether each passes at its first try. If not, the check_ values are the one's that did not.
passes_checks() {
	checks=$1
	while next_check; do
		hear_check || return
	done
}

# keep_passing_checks: sets checks to those of the hive's checks that pass now.
keep_passing_checks() {
	local passing untried
	checks=$node_checks passing=''
	while untried=$checks && next_check; do
		if hear_check; then
			passing=$passing${untried%"$checks"}
		elif [ "$reply" != failed ]; then
			fail "cannot try the health check \"$check_label\": $trouble"
		fi
	done
	checks=$passing
}
