# shellcheck shell=sh disable=SC2034,SC2154
# The lock that lets one deploy at a time change a node. The job's session holds it
# for as long as it hears from the job, so a dead holder's frees itself.

# keep_lock: takes the lock if the job wants it and has lost it with a session.
# Ends the job if another deploy holds it, or has changed the node meanwhile.
# Fails, setting trouble, on a lost link.
keep_lock() {
	[ -n "$wants_lock" ] && [ -z "$has_lock" ] || return 0
	if just_ask 60 root lock "$change" "$holder"; then
		has_lock=yes locked_boot=$seen_boot
		start_beats
		[ -z "$held_links" ] || is_still_ours || yield_node
		relocked=yes
		return 0
	fi
	explain_reply 60 user
	[ "$reply" = failed ] || return 1
	wants_lock='' may_roll_back=''
	[ -n "$seen_holder" ] || fail "cannot lock the node: $trouble"
	[ -z "$touched" ] || give_up unknown "another deploy has taken the node over: $seen_holder"
	advice="wait until it has ended"
	fail "another deploy holds this node: $seen_holder"
}

# is_still_ours: after the lock was lost, whether the node shows no work but this job's.
# A boot may bring up any generation, and it is for the verification to say so.
is_still_ours() {
	[ -z "$seen_busy" ] || return 1
	if [ -z "$touched" ]; then
		[ "$seen_running $seen_profile" = "$held_links" ] && { [ "$seen_change" = "$change" ] || [ "$seen_change" = "$found_change" ]; }
		return
	fi
	ours="$held_links $planned_system $old_system $old_profile"
	[ "${seen_change:-$change}" = "$change" ] && is_among "$seen_profile" "$ours" &&
		{ [ "$seen_boot" != "${judged%% *}" ] || is_among "$seen_running" "$ours"; }
}

# yield_node: ends a job whose node was changed by someone else. This job's "before"
# hook may have ended later than their "after" hook, so that is owed again.
yield_node() {
	wants_lock='' may_roll_back='' watched='' next_boot='' recorded=''
	if [ -n "$owes" ] && is_among before "$taken"; then ask 20 root owe >/dev/null; fi
	[ -z "$touched" ] || give_up unknown "another deploy has taken the node over"
	advice="run it again"
	[ -z "$plan_id" ] || advice="make a new plan"
	fail "${plan_id:+the plan is stale: }the node was changed by someone else while this run had lost its lock"
}

# start_beats: has a line sent to the session now and then, while $job.beating
# holds text.
start_beats() {
	say yes >"$job.beating" || { close_session && wants_lock='' && fail "cannot write to $work"; }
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

# stop_beats: ends them. It goes by files, for the sake of a job whose worker was killed.
stop_beats() {
	[ -s "$job.beating" ] || return 0
	: >"$job.beating"
	kill_child "$job.beat"
	[ -z "${beater-}" ] || wait "$beater"
	beater=''
}

# could_meet_a_beat: whether a beat could land inside $request. A shell writes line
# by line, and a pipe keeps only short writes whole.
could_meet_a_beat() {
	[ -n "$has_lock" ] || return 1
	case $request in *"$newline"*) return 0 ;; esac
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

# send_patiently: sends $request, and has the node wait as long for it as a key may take.
send_patiently() {
	send "beat 300${newline}{ beat; $request; }"
}
