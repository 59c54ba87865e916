# shellcheck shell=sh disable=SC2034,SC2154
# Standings: whether a limit lets a node change, going by how its members stand.
#
#   well        it serves, and no change of it is unfinished
#   changing    a deploy is at work on it, or may be, since it cannot be seen
#   unfinished  it passes its checks, but its last change was not seen to end well
#   out         it fails its own checks, or a hook has drained it
#   doubtful    it fails the hive's checks, and its system has none on record
#   wrecked     it is out, and its last change is unfinished too
#
# A job takes its node's lock before it looks at the others, and has written the record
# before it lets go. So of two deploys that want the last place, at least one sees the other.

# check_limits: ends the job unless each of its limits lets the node change.
check_limits() {
	[ -n "$node_limits" ] || return 0
	begin_step limits
	consult turn
	earlier_turns=${answer%%:*} broken=${answer##*:} failed=${answer#*:}
	failed=${failed%:*} own_standing='' looked=''
	for limit in $node_limits; do
		{ read -r most rule && read -r members; } <"$work/$limit.limit" || fail "cannot read $work"
		look_at_members
		count_members "$job-"
		[ "$down" -ge "$most" ] || continue
		if [ -z "$own_standing" ]; then
			assess_node
			own_standing=$standing
		fi
		if is_repair "$own_standing"; then
			say "it is out of service itself, so its change costs $rule nothing"
		elif [ -n "$node_ignores_limits" ]; then
			warn "--ignore-limit: it is changed although $held_back"
		else
			advice="repair the other members first; in an emergency, add --ignore-limit=$node_rule"
			[ -z "$recorded" ] || fail "$held_back"
			for member in $broken $failed; do ! is_among "$member" "$members" || blocker=${blocker:-$member}; done
			end_job deferred "$held_back"
		fi
	done
}

# count_members STEM: reads the other members' standings from the files STEM<member>.standing.
# Sets down to how many are not well, standings to theirs, and held_back to the words for it.
count_members() {
	down=0 standings='' details=''
	for member in $members; do
		[ "$member" != "$node" ] || continue
		read -r standing finding 2>/dev/null <"$1$member.standing" || standing=changing finding="the look at a member was cut short"
		[ "$standing" != well ] || continue
		down=$((down + 1)) standings="$standings $standing"
		[ "$down" -gt 5 ] || details="${details:+$details; }$finding"
	done
	[ "$down" -le 5 ] || details="$details; and $((down - 5)) more"
	held_back="at most $most of $rule may be unavailable, and $details"
}

# is_repair STANDING: whether a member that stands so may change although the limit is full.
# Repairs go one at a time, and take nothing out of service that the others depend on.
is_repair() {
	case $1:$standings in
	well:* | changing:* | *:*changing*) return 1 ;;
	doubtful:*unfinished* | doubtful:*wrecked*) return 1 ;;
	unfinished:*out* | unfinished:*wrecked* | unfinished:*doubtful*) return 1 ;;
	esac
}

# look_at_members: looks at those of the other members that it has not yet, ten at a time.
look_at_members() {
	lookers='' started_lookers=0
	for member in $members; do
		if [ "$member" = "$node" ] || is_among "$member" "$looked"; then continue; fi
		looked="$looked $member"
		[ ! -e "$job-$member.standing" ] || : >"$job-$member.standing"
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

# look_at_member VERTEX: leaves its standing in a file. It has a login of its own, since
# the member's job may start meanwhile.
look_at_member() {
	stem=$job-$1
	load_node "$1"
	if is_among "$1" "$broken"; then
		# A release that has broken one member gets no second try on another.
		standing=changing finding="is not done"
	elif is_among "$1" "$earlier_turns"; then
		standing=changing finding="is changing"
	else
		job=$stem node=''
		if [ -z "$node_failure" ]; then
			{ cat "$work/$node_login.login" && say "login_is_hop=''"; } >"$stem.login" || return
			node_login=${stem##*/}
		fi
		visit_member
		[ "$standing" != well ] || ! is_among "$1" "$failed" || standing=unfinished finding="is not done"
	fi
	say "$standing $node_label $finding" >"$stem.standing"
}

# standing_node: the worker that finds a member's standing for a survey.
standing_node() {
	visit_member
	say "$standing $node_label $finding" >"$job.standing"
}

# visit_member: logs in to the loaded member, and sets standing and finding.
visit_member() {
	standing=out finding="counts as down, since $node_failure"
	[ -z "$node_failure" ] || return 0
	begin_job
	if connect; then assess_node; else standing=changing finding="is unreachable ($trouble)"; fi
	leave_node
}

# assess_node: sets standing and finding for the node that the job is connected to.
assess_node() {
	standing=changing
	if ! insist 60 root state "$run_id"; then
		finding="cannot be looked at ($trouble)"
		return 0
	elif [ -z "$wants_lock" ] && [ -n "$seen_holder$seen_moving" ]; then
		finding="is being deployed${seen_holder:+ by $seen_holder}"
		return 0
	fi
	standing=well finding='' checks=$seen_checks its_own=$seen_checked
	[ -z "$seen_owed$seen_unfinished" ] || standing=unfinished finding="has an unfinished change"
	if is_among drained "$seen_owed"; then
		standing=wrecked finding="is still owed its after hooks"
		return 0
	fi
	[ -n "$its_own" ] || { checks=$node_checks && offer_tools; }
	while next_check; do
		! hear_check || continue
		finding="fails the health check \"$check_label\""
		case $reply:$standing:$its_own in
		failed:unfinished:*) standing=wrecked ;;
		failed:*:yes) standing=out ;;
		failed:*) standing=doubtful ;;
		*) standing=changing finding="cannot be looked at ($trouble)" ;;
		esac
		return 0
	done
}

# offer_tools: sends another member its tools, and goes on if that fails. It may take a
# new connection, so the session is not shared with it.
offer_tools() {
	[ -n "$node_tools" ] && [ -z "$node" ] || return 0
	finish_session
	(send_tools && finish_session)
}

# find_held_nodes: in a survey, leaves in V.held why a limit would hold that node back.
find_held_nodes() {
	[ -s "$work/limited" ] || return 0
	while read -r vertex; do
		load_node "$vertex"
		for limit in $node_limits; do say "$limit"; done
	done <"$work/limited" | sort -u | while read -r limit; do
		sed 1d "$work/$limit.limit" | tr ' ' '\n'
	done | grep . | sort -u >"$work/members"
	run_pool standing "$work/members"
	while read -r vertex; do
		load_node "$vertex"
		read -r own_standing _ 2>/dev/null <"$job.standing" || own_standing=well
		[ -n "$node_ignores_limits" ] || for limit in $node_limits; do
			{ read -r most rule && read -r members; } <"$work/$limit.limit"
			count_members "$work/"
			[ "$down" -lt "$most" ] || is_repair "$own_standing" || say "$held_back" >"$job.held"
		done
	done <"$work/limited"
}
