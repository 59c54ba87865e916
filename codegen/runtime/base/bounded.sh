# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Bounded commands: whatever a job waits for has a deadline, and can be ended.

# bounded SECONDS COMMAND...: runs COMMAND, which may be a function, on this
# function's input, and writes its exit status, or "late", to $job.status.
bounded() {
	local timer wrapper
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
	leave_if_abandoned
	peek_status
}

# peek_status: the same, for a subshell that has to go on.
peek_status() {
	status=late
	read -r status <"$job.status" || status=late
}

# pass_lines: prints a command's output, and adds its whole lines to $job.said.
# It ends with the output, or at the words "end of" and the run's mark.
pass_lines() {
	local output
	while IFS= read -r output; do
		case $output in
		*"end of $line_mark") output=${output%"end of $line_mark"} && break ;;
		*"tick of $line_mark") if [ "$output" = "tick of $line_mark" ]; then continue; else output=${output%"tick of $line_mark"}; fi ;;
		esac
		pass_line "$output"
	done 6>>"$job.said"
	[ -z "$output" ] || say "$output"
}

# pass_line TEXT: prints it, and keeps it on descriptor 6.
pass_line() {
	say "$1" >&6
	case $verbose$1 in "copying path '"*) ;; *) say "$1" ;; esac
}

# kill_child FILE: kills the command whose process id is in FILE, with its
# process group if it leads one.
kill_child() {
	local child
	read -r child 2>/dev/null <"$1" || return 0
	kill -KILL "-$child" 2>/dev/null || kill -KILL "$child" 2>/dev/null
}

# nap FLAG FILE: sleeps for a second, with the sleep's process id in FILE. Fails if
# the file FLAG is empty by then.
nap() {
	sleep 1 &
	say "$!" >"$2"
	[ -s "$1" ] || kill -KILL "$!"
	wait "$!" 2>/dev/null
	: >"$2"
	[ -s "$1" ] && kill -0 "$$" 2>/dev/null
}
