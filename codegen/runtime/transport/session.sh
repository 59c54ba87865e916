# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Sessions: one shell on the node serves a job's requests for as long as its
# connection lasts. The job writes to it on descriptor 7, and reads on 8.
#
# The program and the requests travel on standard input, once the shell has greeted. Facts
# come back among the log's lines, behind a mark that no other output holds.

# reset_session: forgets any session, and sets escalation to how the next becomes root.
reset_session() {
	session='' session_is_new='' session_user='' sessions=0 has_lock=''
	eval "quote_all $node_escalate"
	escalation=$words
	if [ -n "$local_run" ] && [ -z "$local_sudo" ] && [ "${node_owner:-root}" = root ]; then
		escalation=''
	fi
	exec 7>&- 8<&-
	reset_beats
}

# note_answered: the session has had its first request.
note_answered() {
	session_is_new=''
}

# note_locked: the session holds the node's lock, and is kept alive for that.
note_locked() {
	has_lock=yes
	start_beats
}

# use_session WHO: makes sure of a session as WHO, root or user. The one that
# holds the lock serves both.
use_session() {
	if [ -n "$session" ] && { [ "$session_user" = "$1" ] || [ -z "$escalation" ] || [ -n "$has_lock" ]; }; then
		return 0
	fi
	finish_session
	write_first_command "$1"
	renew_pipes || leave_job "cannot write to $work"
	# Opened in this order, no end waits for the other: a child's death would
	# interrupt that, and leave the other end waiting for ever.
	# shellcheck disable=SC2094
	exec 7<>"$job.in$sessions" 5<"$job.in$sessions" 7>"$job.in$sessions" \
		8<>"$job.out$sessions" 6>"$job.out$sessions" 8<"$job.out$sessions"
	exec_shell <&5 >&6 2>&6 3>&- 5<&- 6>&- 7>&- 8<&- &
	session=$! session_user=$1 session_is_new=yes
	exec 5<&- 6>&-
}

# renew_pipes: a dead session may hold its pipes for a while, so each gets new ones, in the place of the last one's.
renew_pipes() {
	! read -r sessions 2>/dev/null <"$job.sessions" || rm -f "$job.in$sessions" "$job.out$sessions"
	sessions=$((${sessions:-0} + 1))
	say "$sessions" 2>/dev/null >"$job.sessions" && mkfifo "$job.in$sessions" "$job.out$sessions"
}

# exec_shell: becomes a shell on the node, which reads its commands from input.
exec_shell() {
	[ -z "$local_run" ] || as_user /bin/sh -c "$first_command"
	# SendEnv may pass the locale on.
	restore_locale
	shielded ssh -F "$work/client" -S "$work/$node_login.ssh" -T waggle "/bin/sh -c '$first_command'"
}

# close_session: ends the session's input, and with it the session and its lock.
close_session() {
	stop_beats
	session='' has_lock=''
	exec 7>&- 8<&-
}

# converse SECONDS FUNCTION: runs FUNCTION with the session's output as its input,
# and the session's input on descriptor 4. Sets status.
converse() {
	bounded "$1" "$2" <&8 4>&7
	read_session_status
}

# exchange: sends $request, and reads the answer.
exchange() {
	send "$preamble$request"
	read_answer
}

# send TEXT: writes to the session. If that has ended, its output says why.
send() {
	trap '' PIPE
	say "$1" >&4 2>/dev/null
}

# read_answer: prints a request's log, and keeps it in $job.said and its facts in
# $job.answer. After $lines_for_shell lines of log, awk reads the rest. Fails if the
# session ends before the request does. Gives 2 if the facts cannot be kept.
read_answer() {
	local line lines_read marked
	line='' lines_read=0
	while [ "$lines_read" -lt "$lines_for_shell" ] && IFS= read -r line; do
		case $line in
		*"tick of $line_mark") ;;
		*"$line_mark progress "*) say "$line_mark ${line#*"$line_mark "}" ;;
		*"$line_mark "*)
			marked=${line#*"$line_mark "} line=${line%%"$line_mark "*}
			# An answer with a fact missing must not pass for a whole one.
			say "waggle $marked" >&5 || return 2
			[ -z "$line" ] || pass_line "$line"
			case $marked in "end "*) return 0 ;; esac
			;;
		*)
			pass_line "$line"
			lines_read=$((lines_read + 1))
			;;
		esac
	done 5>"$job.answer" 6>"$job.said"
	if [ "$lines_read" -ge "$lines_for_shell" ]; then
		line=''
		read_flood
		return
	fi
	[ -z "$line" ] || say "$line"
	return 1
}

# drain_session SECONDS: ends the session, and gives all that it started that long to
# close its output.
drain_session() {
	stop_beats
	exec 7>&-
	bounded "$1" pass_lines <&8
	read_session_status
	close_session
}

# read_session_status: sets status. A connection holds its dead client's output open for
# as long as it lives, so a session that is late costs its connection.
read_session_status() {
	read_status
	if [ "$status" = late ] && [ -n "$node_login" ]; then
		close_socket "$work/$node_login.ssh"
	fi
}

# finish_session: ends the session, if there is one, and waits until the node has seen
# that. Under sshd's "MaxSessions 1", the next one would be refused before then.
finish_session() {
	[ -z "$session" ] || drain_session 10
	close_session
}

# adopt_session PROCESS WHO NUMBER [PROGRAM...]: makes a session that another process has opened this one's.
adopt_session() {
	session=$1 session_user=$2 sessions=$3
	shift 3
	note_sent "$*"
	# shellcheck disable=SC2094
	exec 5<>"$job.in$sessions" 7>"$job.in$sessions" 6<>"$job.out$sessions" 8<"$job.out$sessions" 5<&- 6<&-
}
