# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The lock that lets one deploy at a time change a node. The job's session holds it
# for as long as it hears from the job, so a dead holder's frees itself.

# reset_lock: sets change to the name under which the job locks and records. wants_lock becomes "node" or "machine".
reset_lock() {
	change=$run_id.$node wants_lock='' held_links='' relocked='' locked_boot='' time_tie='' lock_sent_at='' due_closing=''
}

# give_up_lock: the job does not take the lock again.
give_up_lock() {
	wants_lock=''
}

# lock_node: takes the lock, and decides again under it.
lock_node() {
	local announced
	moves_systems || [ -n "$wants_lock" ] || send_tools
	begin_step lock
	await_place
	held_links='' relocked=''
	with_reach want_lock
	if [ -n "$lock_sent_at" ] && was_seen locked; then note_lock_taken "$lock_sent_at"; fi
	lock_sent_at=''
	keep_lock || { disconnect && reconnect "$login_patience"; } || fail "$trouble"
	announced=${headline#copy, }
	[ "$verdict" != unchanged ] || announced=''
	look_and_decide "$relocked"
	held_links="$found_running $found_profile" relocked=''
	case $steps in copy* | build) fail "$node_system has been removed from the node's store since it was brought there" ;; esac
	if [ "$verdict" != unchanged ] && [ "$headline" != "$announced" ]; then
		say "$headline"
	fi
}

# draft_early_lock: if lock_node is what follows the copy, sets words to the quoted arguments of its request, for the
# stream to take along. Else it empties them. If the answer does not tell of the lock, that is asked for as usual.
draft_early_lock() {
	quote_all
	[ "$run_pool" = deploy ] && [ -n "$owed" ] && [ -z "$wants_lock$run_crowded$node_tools" ] || return 0
	name_target
	read_stopwatch
	lock_sent_at=$stopwatch
	with_reach quote_all "$change" "$holder" yes "$looked_for"
}

# with_reach COMMAND...: runs it with one more argument, the lock that the decided steps need.
with_reach() {
	if has_step reboot; then "$@" machine; else "$@" node; fi
}

# close_with_next_lock WORDS: has the request that next takes the lock go on to request_close, with those quoted arguments.
close_with_next_lock() {
	due_closing=$1
}

# want_lock node|machine: a reboot takes every part of the machine down, so it shuts out their deploys too.
want_lock() {
	[ -z "$has_lock" ] || [ "$wants_lock" = "$1" ] || finish_session
	wants_lock=$1
}

# await_place: holds back a job that has started early, until --parallel allows its change.
await_place() {
	[ -n "$node" ] && [ -n "$run_crowded" ] || return 0
	consult place
	set_run crowded=
	[ -z "$answer" ] || end_job skipped "$answer"
}

# hold_place: weighs the limits again if the lock has been lost since they were weighed.
# During a hook on the deployer, only a request would show that.
hold_place() {
	! is_among before "$result_steps" || insist 120 root links || fail "$trouble"
	while [ -n "$relocked" ]; do
		relocked=''
		check_limits
		insist 120 root links || fail "$trouble"
	done
}

# keep_lock: takes the lock if the job wants it and has lost it with a session.
# Ends the job if another deploy holds it, or has changed the node meanwhile.
# Fails, setting trouble, on a lost link.
keep_lock() {
	local asked_at wants_look
	[ -n "$wants_lock" ] && [ -z "$has_lock" ] || return 0
	name_target
	read_stopwatch
	asked_at=$stopwatch
	wants_look=yes
	[ -z "$held_links" ] || wants_look=''
	set -- "$due_closing"
	due_closing=''
	if just_ask 60 root lock "$change" "$holder" "$wants_look" "$looked_for" "$wants_lock" "$1"; then
		note_lock_taken "$asked_at"
		return 0
	fi
	explain_reply 60 user
	[ "$reply" = failed ] || return 1
	wants_lock=''
	disarm_revert
	[ -n "$seen_holder" ] || fail "cannot lock the node: $trouble"
	[ -z "$touched" ] || give_up unknown "another deploy has taken the node over: $seen_holder"
	set_advice "wait until it has ended"
	fail "another deploy holds this node: $seen_holder"
}

# note_lock_taken ASKED-AT: by the node's last answer. Only this job's own record can have been closed with it.
note_lock_taken() {
	tie_times "$1"
	locked_boot=$seen_boot
	note_locked
	[ -z "$held_links" ] || was_seen closed || is_still_ours || yield_node
	relocked=yes
}

# tie_times ASKED-AT: sets time_tie, to the fields that say that the node's last answer has read its uptime between then and
# now. They relate the times of one run on all its nodes, by no clock but a stopwatch.
tie_times() {
	read_stopwatch
	find_fact uptime
	time_tie="tie_boot=$seen_boot${tab}tie_uptime=$fact_text${tab}tie_from=$1${tab}tie_to=$stopwatch"
}

# is_still_ours: after the lock was lost, whether the node shows no work but this job's.
# A boot may bring up any generation, and it is for the verification to say so.
is_still_ours() {
	local ours
	! was_seen busy || return 1
	# An activation whose record has not arrived has not begun.
	if [ -z "$touched" ] || { [ -n "$due_record" ] && [ "$seen_change" != "$change" ]; }; then
		[ "$seen_running $seen_profile" = "$held_links" ] && { [ "$seen_change" = "$change" ] || [ "$seen_change" = "$found_change" ]; }
		return
	fi
	ours="$held_links $planned_system $to_profile $old_system $old_profile ${fallback%%/specialisation/*}"
	[ "${seen_change:-$change}" = "$change" ] && is_among "$seen_profile" "$ours" &&
		{ [ "$seen_boot" != "${judged%% *}" ] || is_among "$seen_running" "$ours"; }
}

# yield_node: ends a job whose node was changed by someone else. This job's "before"
# hook may have ended later than their "after" hook, so that is owed again.
yield_node() {
	wants_lock=''
	reset_revert
	note_next_boot ''
	# The node's record is another deploy's now.
	set_result recorded=
	if [ -n "$result_owes" ] && is_among before "$result_steps"; then ask 20 root owe >/dev/null; fi
	[ -z "$touched" ] || give_up unknown "another deploy has taken the node over"
	set_advice "run it again"
	[ -z "$aim_plan" ] || set_advice "make a new plan"
	fail "${aim_plan:+the plan is stale: }the node was changed by someone else while this run had lost its lock"
}
