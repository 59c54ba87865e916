# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Signals: an interrupted run starts nothing new, and still tells how it ended.

# catch_signals: sets the traps. interrupted holds the exit status that a
# signal asks for, stopping the reason why no job starts, and breaking_off the
# reason why the jobs under way begin no change either.
catch_signals() {
	interrupted='' stopping='' breaking_off='' lifeline_watcher='' under_way='' direct=0 relayed=0 heeded=0
	trap_signals
}

trap_signals() {
	trap 'direct=$((direct + 1)); on_signal 130' INT
	trap 'direct=$((direct + 1)); on_signal 143' TERM HUP
	# waggle passes on its own signals as these. Ctrl-C comes both ways, and counts once.
	trap 'relayed=$((relayed + 1)); on_signal 130' USR1
	trap 'relayed=$((relayed + 1)); on_signal 143' USR2
	trap 'break_off "the output was closed"' PIPE
	trap 'break_off "waggle was killed"; [ -n "$run_pool$under_way" ] || leave_at_once 143' ALRM
}

# note_under_way: nodes may change from here on, so no signal may cost the summary.
note_under_way() {
	under_way=yes
}

# start_again: lets jobs start after all, for what follows a run that a failure has stopped.
start_again() {
	stopping=$breaking_off
}

# start_regardless: the same even after an interrupt, for what has to be cleaned up.
start_regardless() {
	stopping=''
}

ignore_signals() {
	trap '' INT TERM HUP USR1 USR2 ALRM
}

# on_signal STATUS: the first signal lets changes under way finish, and the
# second leaves them to finish on their nodes.
on_signal() {
	[ -z "$run_pool" ] || ask_for_roll
	if [ "$direct" -le "$heeded" ] && [ "$relayed" -le "$heeded" ]; then
		return 0
	fi
	heeded=$((heeded + 1))
	[ -n "$run_pool$under_way" ] || leave_at_once "$1"
	stopping="the run was interrupted" breaking_off="the run was interrupted"
	if [ -z "$interrupted" ] && [ "$run_pool" = deploy ]; then
		interrupted=$1
		say "Interrupted: waiting for the nodes under way. Interrupt again to leave at once." >&2
	else
		interrupted=${interrupted:-$1}
		abandon_jobs
	fi
}

# leave_at_once STATUS: exits while no job runs. A command that prints a password may.
leave_at_once() {
	[ -z "$work" ] || abandon_jobs
	exit "$1"
}

# stop_starting REASON: no more jobs start.
stop_starting() {
	stopping=${stopping:-$1}
}

# break_off REASON: nobody is watching any more, so nothing new begins.
break_off() {
	stopping=${stopping:-$1} breaking_off=${breaking_off:-$1}
}

# watch_lifeline: under waggle, descriptor 3 is a pipe that ends when waggle does. If that
# is killed, the keys that it has written are removed for it.
watch_lifeline() {
	[ "$lifeline" = 3 ] || return 0
	{
		ignore_signals
		trap - EXIT
		while read -r _; do :; done <&3
		kill -ALRM "$$"
		[ -z "$text_keys" ] || rm -rf -- "$text_keys"
	} >/dev/null 2>&1 &
	lifeline_watcher=$!
	exec 3<&-
}

# abandon_jobs: makes every job end at once.
abandon_jobs() {
	local doomed
	: >"$work/abandoned"
	set +f
	for doomed in "$work"/*.child; do kill_child "$doomed"; done
	for doomed in "$work"/*.ssh; do close_socket "$doomed"; done
	set -f
}
