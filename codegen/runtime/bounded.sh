# shellcheck shell=sh disable=SC2034,SC2154
# Bounded commands: whatever a job waits for has a deadline, and can be ended.

# bounded SECONDS COMMAND...: runs COMMAND, which may be a function, on this
# function's input, and writes its exit status, or "late", to $job.status.
bounded() {
	if [ "$1" -ge "$forever" ]; then
		shift
		run_child "$@"
		return 0
	fi
	sleep "$1" >/dev/null 2>&1 3>&- 4>&- 7>&- 8<&- &
	timer=$!
	shift
	{
		{
			run_child "$@" <&5 5<&-
			kill -KILL "$timer" 2>/dev/null
		} &
	} 5<&0
	wrapper=$!
	if wait "$timer" 2>/dev/null; then
		kill_child "$job.child"
		wait "$wrapper"
		say late >"$job.status"
		# A connection holds its dead client's output open for as long as it lives.
		[ -z "$node_login" ] || [ -n "${opening-}" ] || close_socket "$work/$node_login.ssh"
	else
		wait "$wrapper"
	fi
	return 0
}

# run_child COMMAND...: runs it where kill_child can find it, and without the
# job's pipes, which a daemon would keep open.
run_child() {
	{ "$@" <&5 3>&- 5<&- 7>&- 8<&- & } 5<&0
	say "$!" >"$job.child"
	[ ! -e "$work/abandoned" ] || kill_child "$job.child"
	wait "$!" 2>/dev/null
	say "$?" >"$job.status"
	: >"$job.child"
}

# read_status: sets status to how the last bounded command ended. Ends the job
# if the run has been abandoned.
read_status() {
	[ ! -e "$work/abandoned" ] || abandon_node
	read -r status <"$job.status" || status=late
}

# pass_lines: prints a command's output, and adds its whole lines to $job.said.
# It ends with the output, or at the words "end of" and the run's id.
pass_lines() {
	while IFS= read -r line; do
		case $line in *"end of $run_id") line=${line%"end of $run_id"} && break ;; esac
		pass_line
	done 6>>"$job.said"
	[ -z "$line" ] || say "$line"
}

# pass_line: prints $line, and keeps it on descriptor 6.
pass_line() {
	say "$line" >&6
	case $verbose$line in "copying path '"*) ;; *) say "$line" ;; esac
}

# kill_child FILE: kills the command whose process id is in FILE, with its
# process group if it leads one.
kill_child() {
	read -r child 2>/dev/null <"$1" || return 0
	kill -KILL "-$child" 2>/dev/null || kill -KILL "$child" 2>/dev/null
}

# abandon_jobs: makes every job end at once.
abandon_jobs() {
	: >"$work/abandoned"
	set +f
	for file in "$work"/*.child; do kill_child "$file"; done
	for file in "$work"/*.ssh; do close_socket "$file"; done
	set -f
}

# set_deadline SECONDS: starts a period that time_left measures.
set_deadline() {
	read_seconds
	deadline=$((seconds + $1 + 1)) left=$1
}

# time_left: sets left to the seconds until the deadline, and fails after it.
time_left() {
	read_seconds
	left=$((deadline - seconds))
	[ "$left" -gt 0 ]
}

# read_seconds: sets seconds to a count of them. Linux has one that takes no
# process to read, and does not jump when the clock is set.
read_seconds() {
	[ -r /proc/uptime ] && IFS=. read -r seconds _ </proc/uptime && return
	read_clock
	seconds=$now
}
