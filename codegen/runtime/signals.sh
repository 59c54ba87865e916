# shellcheck shell=sh disable=SC2034,SC2154
# Signals: an interrupted run starts nothing new, and still tells how it ended.

# catch_signals: sets the traps. interrupted holds the exit status that a
# signal asks for, and stopping the reason why nothing new starts.
catch_signals() {
	work='' interrupted='' stopping='' pool='' direct=0 relayed=0 heeded=0
	trap close_workspace EXIT
	trap 'direct=$((direct + 1)); on_signal 130' INT
	trap 'direct=$((direct + 1)); on_signal 143' TERM HUP
	# waggle passes on its own signals as these. Ctrl-C comes both ways, and counts once.
	trap 'relayed=$((relayed + 1)); on_signal 130' USR1
	trap 'relayed=$((relayed + 1)); on_signal 143' USR2
	trap on_closed_output PIPE
}

ignore_signals() {
	trap '' INT TERM HUP USR1 USR2
}

# on_signal STATUS: the first signal lets changes under way finish, and the
# second leaves them to finish on their nodes.
on_signal() {
	[ "$direct" -gt "$heeded" ] || [ "$relayed" -gt "$heeded" ] || return 0
	heeded=$((heeded + 1))
	[ -n "$pool" ] || exit "$1"
	stopping="the run was interrupted"
	if [ -z "$interrupted" ] && [ "$pool" = deploy ]; then
		interrupted=$1
		say "Interrupted: waiting for the nodes under way. Interrupt again to leave at once." >&2
	else
		interrupted=${interrupted:-$1}
		abandon_jobs
	fi
}

# on_closed_output: nobody is watching any more, so nothing new starts.
on_closed_output() {
	stopping=${stopping:-"the output was closed"}
}
