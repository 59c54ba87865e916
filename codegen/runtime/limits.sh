# shellcheck shell=sh disable=SC2034,SC2154
# Limits (deployment.maxUnavailable): how many members of a group may be down or
# changing. The scheduler counts those that this run has started, and a job then
# looks at the others before it changes its node.
#
# L.limit holds the most and the rule, and on a second line the members.

# take_places VERTEX LIMITS: takes a place in each limit. If there is none, the
# node waits for one, or is skipped when failed members keep them all.
take_places() {
	[ -n "$2" ] || return 0
	held=0 kept=0 keeper=''
	for limit in $2; do
		read -r most rule <"$work/$limit.limit"
		eval "held=\${held_$limit:-0} kept=\${kept_$limit:-0} keeper=\${keeper_$limit-}"
		if [ "$kept" -ge "$most" ]; then
			load_node "$keeper"
			skip "$1" "$keeper" "$node_label is not done, and at most $most of $rule may be unavailable"
			return 1
		elif [ "$held" -ge "$most" ]; then
			say "$1" >>"$work/$limit.waiting"
			return 1
		fi
	done
	for limit in $2; do eval "held_$limit=\$((\${held_$limit:-0} + 1))"; done
	turns=$((${turns:-0} + 1))
	say "$turns ${members_ended:-0}" >"$work/$1.turn"
}

# leave_places VERTEX: frees the places of a job that has ended, unless its node
# failed. Fails if the job was deferred: it gets another turn once some other
# member has ended, which may have been the repair that it needs.
leave_places() {
	read -r _ _ _ limits <"$work/$1.edges"
	[ -n "$limits" ] || return 0
	read -r result 2>/dev/null <"$work/$1.result" || result=unknown
	read -r _ ended_before <"$work/$1.turn"
	case $result in done | unchanged | deferred) ;; *) : >"$work/$1.kept" ;; esac
	: >"$work/$1.turn"
	for limit in $limits; do
		if [ -e "$work/$1.kept" ]; then
			eval "kept_$limit=\$((\${kept_$limit:-0} + 1)) keeper_$limit=$1"
		else
			eval "held_$limit=\$((held_$limit - 1))"
		fi
		requeue "$work/$limit.waiting"
	done
	if [ "$result" != deferred ]; then
		members_ended=$((${members_ended:-0} + 1))
		requeue "$work/deferred"
		return 0
	fi
	say "$1" >>"$work/deferred"
	[ "$ended_before" -eq "${members_ended:-0}" ] || requeue "$work/deferred"
	load_node "$1"
	record_event wait "\"node\":$node_json"
	return 1
}

# requeue FILE: gives the nodes listed there another turn.
requeue() {
	[ -s "$1" ] || return 0
	while read -r waiter; do
		read -r _ _ rank _ <"$work/$waiter.edges"
		enqueue "$waiter" "$rank"
	done <"$1"
	: >"$1"
}

# skip_deferred: when nothing else can run, skips the deferred nodes. Fails if
# there are none.
skip_deferred() {
	[ -s "$work/deferred" ] || return 1
	while read -r deferred; do
		skip "$deferred" '' "$(sed -n 3p "$work/$deferred.result")"
	done <"$work/deferred"
	: >"$work/deferred"
}

# check_limits: defers the job if its change would exceed a limit. A node that is
# unwell already adds nothing to the count, so it may always be repaired.
check_limits() {
	[ -n "$node_limits" ] || return 0
	begin_step limits
	read -r own_turn _ <"$job.turn"
	for limit in $node_limits; do
		{ read -r most rule && read -r members; } <"$work/$limit.limit"
		look_at_members
		down=0 details=''
		for member in $members; do
			[ "$member" != "$node" ] || continue
			read -r finding <"$job-$member.finding" || continue
			down=$((down + 1)) details="${details:+$details; }$finding"
		done
		[ "$down" -ge "$most" ] || continue
		if ! passes_checks && [ "$reply" = failed ]; then
			say "it is unhealthy itself, so its change costs $rule nothing"
			return 0
		fi
		end_job deferred "at most $most of $rule may be unavailable, and $details"
	done
}

# look_at_members: looks at the other members, ten at a time.
look_at_members() {
	lookers='' started_lookers=0
	for member in $members; do
		[ "$member" != "$node" ] || continue
		# A look that is cut short must not pass for a good one.
		say "the look at a member was cut short" >"$job-$member.finding"
		look_at_member "$member" >/dev/null 2>&1 &
		lookers="$lookers $!" started_lookers=$((started_lookers + 1))
		[ $((started_lookers % 10)) -ne 0 ] || await_lookers
	done
	await_lookers
	[ ! -e "$work/abandoned" ] || abandon_node
}

await_lookers() {
	for looker in $lookers; do wait "$looker"; done
	lookers=''
}

# offer_tools: sends a member its tools, and goes on if that fails. It may take a
# new connection, so the session is not shared with it.
offer_tools() {
	[ -n "$node_tools" ] || return 0
	finish_session
	(send_tools && finish_session)
}

# look_at_member VERTEX: leaves why it is unavailable in a file, or nothing. It has
# a login of its own, since the member's job may start meanwhile.
look_at_member() {
	stem=$job-$1 turn=''
	load_node "$1"
	[ ! -s "$job.turn" ] || read -r turn _ <"$job.turn"
	if [ -n "$node_failure" ]; then
		finding="counts as down, since $node_failure"
	elif [ -e "$job.kept" ]; then
		finding="is not done"
	elif [ -n "$turn" ] && [ "$turn" -lt "$own_turn" ]; then
		finding="is changing"
	else
		{ cat "$work/$node_login.login" && say "login_is_hop=''"; } >"$stem.login"
		job=$stem node_login=${stem##*/} node='' finding=''
		begin_job
		if ! connect; then
			finding="is unreachable ($trouble)"
		elif ! insist 60 root holder "$run_id"; then
			finding="cannot be looked at ($trouble)"
		elif [ -n "$seen_holder" ]; then
			finding="is being deployed by $seen_holder"
		elif ! { offer_tools; passes_checks; }; then
			finding="fails the health check \"$check_label\""
		fi
		leave_node
	fi
	if [ -n "$finding" ]; then say "$node_label $finding"; fi >"$stem.finding"
}
