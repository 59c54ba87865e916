# shellcheck shell=sh disable=SC2034,SC2154
# The lock that lets one deploy at a time change a node. A session on the node
# holds it for as long as it hears from the job, so a dead holder's frees itself.

# keep_lock: takes the lock if the job wants it and has lost it with a connection.
# Ends the job if another deploy holds it. Fails, setting trouble, on a lost link.
keep_lock() {
	[ -n "$wants_lock" ] && [ -z "$has_lock" ] || return 0
	drop_lock
	locks=$((locks + 1))
	session=$job.lock$locks
	if ! { say "$session" >"$job.session" && mkfifo "$session.fifo"; }; then
		fail "cannot write to $work"
	fi
	# Opened in this order, neither end waits for the other: a child's death would
	# interrupt that, and leave the other end waiting for ever.
	# shellcheck disable=SC2094
	exec 7<>"$session.fifo" 8<"$session.fifo"
	# With exec, no copy is kept of the worker's output, whose end is the job's.
	(exec 2>/dev/null 3>&- 7>&- 8<&- && write_request root lock "$run_id" "$holder" "$arriving" && exec_beats) |
		(exec >&7 2>"$session.said" 3>&- 7>&- 8<&- && exec_shell) &
	exec 7>&-
	# shellcheck disable=SC2016
	bounded 60 /bin/sh -c 'while read -r line; do printf "%s\n" "$line"; case $line in "waggle end "*) break ;; esac; done' \
		<&8 >"$job.answer"
	exec 8<&-
	read_status
	read_facts
	trouble="the connection was lost"
	case $seen_end in
	0) has_lock=yes is_held=$seen_held ;;
	'') return 1 ;;
	*)
		wants_lock='' may_roll_back=''
		[ -n "$seen_holder" ] || fail "cannot lock the node: $(cat "$session.said" >"$job.said" && last_words)"
		[ -z "$touched" ] || give_up unknown "another deploy has taken the node over: $seen_holder"
		advice="wait until it has ended"
		fail "another deploy holds this node: $seen_holder"
		;;
	esac
}

# exec_shell: becomes a shell on the node, which reads its commands from input.
exec_shell() {
	[ -z "$local_run" ] || exec /bin/sh
	exec $shield ssh -F "$work/client" -S "$work/$node_login.ssh" -T waggle /bin/sh
}

# exec_beats: prints a line now and then, until the lock is dropped. It is a new
# shell, since a subshell of mksh keeps every pipe above it open.
exec_beats() {
	# shellcheck disable=SC2016
	exec /bin/sh -c 'while :; do
		sleep 10 >/dev/null &
		echo "$!" >"$0.beat"
		[ -e "$0.fifo" ] || kill -KILL "$!"
		wait "$!"
		slept=$?
		: >"$0.beat"
		[ "$slept" -eq 0 ] && echo beat || exit
	done' "$session"
}

# drop_lock: ends the job's session, and so frees the lock. Its name is in a file,
# for the sake of a job whose worker was killed.
drop_lock() {
	[ -e "$job.session" ] && read -r dropped <"$job.session" && [ -e "$dropped.fifo" ] || return 0
	rm -f "$dropped.fifo"
	kill_child "$dropped.beat"
}
