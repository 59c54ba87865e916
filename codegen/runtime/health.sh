# shellcheck shell=sh disable=SC2034,SC2154
# Health checks: commands that must succeed on a node before it is done.

# step_health: tries each check until it passes, all within healthTimeout.
step_health() {
	set_deadline "$node_health_timeout"
	for check in $node_checks; do
		load_check "$check"
		until [ "$left" -ge "$check_timeout" ] || check_timeout=$left; try_check; do
			if time_left && [ "$left" -gt "$check_period" ]; then
				sleep "$check_period"
				time_left || left=1
				continue
			fi
			cat "$job.said"
			trouble="the health check \"$check_label\" did not pass within $node_health_timeout s: $trouble"
			# An earlier system need not pass a later one's checks. Only a limit makes
			# it unsafe to go on without them.
			if [ -z "$undo" ] || [ -n "$node_limits" ]; then fail "$trouble"; fi
			warn "$trouble"
			break
		done
		time_left || left=1
	done
}

# try_check: runs the loaded check once. On failure sets trouble.
try_check() {
	reply=lost
	connect && keep_lock || return
	eval "ask $((check_timeout + 10)) root check $check_timeout $check_command" >/dev/null && return
	explain_reply "$check_timeout" root
	[ "$reply" != failed ] || [ -s "$job.said" ] || trouble="it exited $seen_end"
	[ "$reply" != lost ] || disconnect
	return 1
}

# passes_checks: whether every check passes at its first try.
passes_checks() {
	for check in $node_checks; do
		load_check "$check"
		try_check || return
	done
}
