# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Beats: the lines that tell a node that the holder of its lock is still there.

reset_beats() {
	beater=''
}

# start_beats: has a line sent to the session every ten seconds, while $job.beating
# holds text.
start_beats() {
	say yes >"$job.beating" || { close_session && leave_job "cannot write to $work"; }
	exec_beats >&7 2>/dev/null 3>&- 7>&- 8<&- &
	beater=$!
}

# exec_beats: becomes their sender. It is a new shell, since a subshell of mksh
# keeps every pipe above it open, and the end of the worker's output is the job's.
exec_beats() {
	# shellcheck disable=SC2016
	exec /bin/sh -c 'while :; do
		sleep 10 >/dev/null &
		echo "$!" >"$0.beat"
		[ -s "$0.beating" ] || kill -KILL "$!"
		wait "$!"
		slept=$?
		: >"$0.beat"
		[ "$slept" -eq 0 ] && [ -s "$0.beating" ] && echo beat || exit
	done' "$job"
}

# stop_beats: ends them, and waits for their sender.
stop_beats() {
	silence_beats
	[ -z "$beater" ] || wait "$beater"
	beater=''
}

# silence_beats: ends them by their files, which also serves a job whose worker was killed.
silence_beats() {
	[ -s "$job.beating" ] || return 0
	: >"$job.beating"
	kill_child "$job.beat"
}

# could_meet_a_beat: whether a beat could land inside $request. A shell writes line
# by line, and a pipe keeps only short writes whole.
could_meet_a_beat() {
	[ -n "$has_lock" ] || return 1
	case $preamble$request in *"$newline"*) return 0 ;; esac
	[ "${#request}" -ge 500 ]
}

# exchange_between_beats SECONDS: sends $request while no beat is sent, and reads
# the answer. Sets status.
exchange_between_beats() {
	stop_beats
	converse "$1" send_patiently
	[ "$status" != late ] || return 0
	start_beats
	converse "$1" read_answer
}

# send_patiently: sends $request, and has the node wait as long for it as a slow link may take.
send_patiently() {
	send "beat 300$newline$preamble{ beat; $request; }"
}
