# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Floods: more output than a shell could read, which takes it byte by byte. awk reads it
# instead, and hands it on in files. awk cannot tell when its input has paused, so ticks are
# written into the session's output, and at each it hands on what it has.

# read_flood: reads the rest of an answer, as read_answer does. The subshell is there to
# end the ticks even if its parent is killed.
read_flood() {
	local is_shown is_raw ticker flood_status
	# mawk would wait until its buffer is full.
	case $(awk -W version 2>&1 </dev/null) in mawk*) set -- -W interactive ;; *) set -- ;; esac
	is_shown='' is_raw=''
	[ ! -p /dev/stdout ] || is_shown=yes
	[ -z "$exec_command" ] || is_raw=yes
	(
		trap '' PIPE
		while sleep "$probe_pause"; do say "tick of $line_mark" 1<>"$job.out$sessions" || exit; done </dev/null >/dev/null 2>&1 4>&- &
		ticker=$!
		# The mark goes by a pipe, since a command on this machine can print awk's arguments and variables.
		{
			say "$line_mark" | WAGGLE_LABEL=$node_label awk "$@" -f "$work/flood.awk" "job=$job" "flood=$ticker" "script=$$" \
				"work=$work" "pause=$short_pause" "is_shown=$is_shown" "is_raw=$is_raw" "verbose=$verbose" 5<&0 <&6 6<&-
		} 6<&0
		flood_status=$?
		kill -KILL "$ticker"
		wait "$ticker" 2>/dev/null
		exit "$flood_status"
	)
}
