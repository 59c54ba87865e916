# shellcheck shell=sh disable=SC2034,SC2154
# Bounded commands: whatever a job waits for has a deadline, and can be ended.

forever=2000000

# bounded SECONDS COMMAND...: runs COMMAND on this function's input, and writes
# its exit status, or "late", to $job.status.
bounded() {
	sleep "$1" >/dev/null 2>&1 3>&- &
	timer=$!
	shift
	{
		(
			$shield "$@" <&5 3>&- 5<&- &
			say "$!" >"$job.child"
			[ ! -e "$work/abandoned" ] || kill_child "$job.child"
			wait "$!" 2>/dev/null
			say "$?" >"$job.status"
			: >"$job.child"
			kill -KILL "$timer" 2>/dev/null
		) &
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

# read_status: sets status to how the last bounded command ended. Ends the job
# if the run has been abandoned.
read_status() {
	[ ! -e "$work/abandoned" ] || abandon_node
	read -r status <"$job.status" || status=late
}

# pass_lines: prints a command's output, and keeps its whole lines in $job.said.
# It ends with the output, or at the words "end of" and the run's id.
pass_lines() {
	while IFS= read -r line; do
		case $line in *"end of $run_id") line=${line%"end of $run_id"} && break ;; esac
		say "$line" >&6
		case $verbose$line in "copying path '"*) ;; *) say "$line" ;; esac
	done 6>"$job.said"
	[ -z "$line" ] || say "$line"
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
	read_clock
	deadline=$((now + $1 + 1)) left=$1
}

# time_left: sets left to the seconds until the deadline, and fails after it.
time_left() {
	read_clock
	left=$((deadline - now))
	[ "$left" -gt 0 ]
}
