# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Standings: whether a limit lets a node change, going by how its members stand.
#
#   well        it serves, and no change of it is unfinished
#   changing    a deploy is at work on it, or may be, since it cannot be seen
#   unfinished  it passes its checks, but its last change was not seen to end well
#   out         it fails its own checks, or a hook has drained it
#   doubtful    it fails the hive's checks, and its system has none on record
#   wrecked     it is out, and its last change is unfinished too
#
# A limit counts machines, so the members on one are down together. A reboot changes every part on its machine,
# and so also obeys the limits of the others.
#
# A job takes its node's lock before it looks at the others, and has written the record
# before it lets go. So of two deploys that want the last place, at least one sees the other.

# check_limits: ends the job unless each of its limits lets the node change.
check_limits() {
	local earlier_turns broken failed looked limit member
	[ -n "$node_limits" ] || return 0
	begin_step limits
	consult turn
	earlier_turns=${answer%%:*} broken=${answer##*:} failed=${answer#*:}
	failed=${failed%:*} own_standing='' looked=''
	for limit in $node_limits; do
		load_limit "$limit" || fail "cannot read $work"
		is_bound || continue
		look_at_members
		count_members "$job-"
		[ "$down" -ge "$limit_most" ] || continue
		if [ -z "$own_standing" ]; then
			assess_node
			own_standing=$standing
		fi
		if may_repair; then
			say "it is out of service itself, so its change costs $limit_rule nothing"
		elif [ -n "$node_ignores_limits" ]; then
			warn "--ignore-limit: it is changed although $held_back"
		else
			set_advice "repair the other members first; in an emergency, add --ignore-limit=$node_rule"
			[ -z "$result_recorded" ] || fail "$held_back"
			for member in $broken $failed; do ! is_among "$member" "$limit_members" || set_result "blocker=${result_blocker:-$member}"; done
			tell_holders
			end_job deferred "$held_back"
		fi
	done
}

# is_bound: whether the loaded limit bears on the steps that were decided.
is_bound() {
	has_step reboot || is_among "$node" "$limit_members"
}

# may_repair: whether the node's machine is out of service in a way that lets it change under the full limit.
may_repair() {
	local machine_standing
	! is_among "$node" "$limit_members" || mate_standings="$mate_standings $own_standing"
	for machine_standing in $mate_standings; do
		! is_repair "$machine_standing" "$standings" || return 0
	done
	return 1
}

# tell_holders: names to the scheduler the members that a change of their own may repair, as many as a message holds.
tell_holders() {
	local ailing
	ailing=''
	for member in $limit_members; do
		if [ "$member" = "$node" ] || [ "${#ailing}" -gt 400 ]; then continue; fi
		read -r standing _ 2>/dev/null <"$job-$member.standing" || continue
		case $standing in well | changing) ;; *) ailing="$ailing $member" ;; esac
	done
	[ -z "$ailing" ] || say "holders $node$ailing" >&3
}

# count_members STEM: reads the other members' standings from the files STEM<member>.standing. Sets down to how many other machines
# have one that is not well, standings to those, held_back to the words for it, and mate_standings to those on the node's own machine.
count_members() {
	local member details its_machine down_machines
	down=0 standings='' mate_standings='' details='' down_machines=''
	for member in $limit_members; do
		[ "$member" != "$node" ] || continue
		read -r standing its_machine finding 2>/dev/null <"$1$member.standing" ||
			standing=changing its_machine=unseen$member finding="the look at a member was cut short"
		[ "$standing" != well ] || continue
		if [ "$its_machine" = "$node_machine" ]; then
			mate_standings="$mate_standings $standing"
			continue
		fi
		standings="$standings $standing"
		! is_among "$its_machine" "$down_machines" || continue
		down=$((down + 1)) down_machines="$down_machines $its_machine"
		[ "$down" -gt 5 ] || details="${details:+$details; }$finding"
	done
	[ "$down" -le 5 ] || details="$details; and $((down - 5)) more"
	held_back="at most $limit_most of $limit_rule may be unavailable, and $details"
}

# look_at_members: looks at those of the other members that it has not yet. They are asked
# all at once, but for those that need a login, of which ten go at a time.
look_at_members() {
	local lookers logins
	lookers='' logins=0
	for member in $limit_members; do
		if [ "$member" = "$node" ] || is_among "$member" "$looked"; then continue; fi
		looked="$looked $member"
		[ ! -e "$job-$member.standing" ] || : >"$job-$member.standing"
		is_manned "$member" || logins=$((logins + 1))
		look_at_member "$member" >/dev/null 2>&1 &
		lookers="$lookers $!"
		[ "$logins" -lt 10 ] || await_lookers
	done
	await_lookers
	leave_if_abandoned
}

await_lookers() {
	local looker
	for looker in $lookers; do wait "$looker"; done
	lookers='' logins=0
}

# look_at_member VERTEX: leaves its standing in a file.
look_at_member() {
	load_guest "$1" "$job-$1"
	if is_among "$1" "$broken"; then
		# A release that has broken one member gets no second try on another.
		standing=changing finding="is not done"
	elif is_among "$1" "$earlier_turns"; then
		standing=changing finding="is changing"
	else
		if [ -z "$node_failure" ] && has_post "$1"; then
			ask_post "$1" && read -r standing finding <"$job.found" || return
		else
			load_visit "$1" "$job" || return
			visit_member
		fi
		if [ "$standing" = well ] && is_among "$1" "$failed"; then
			standing=unfinished finding="is not done"
		fi
	fi
	say "$standing $node_machine $node_label $finding" >"$job.standing"
}

# standing_node: the worker that finds a member's standing for a survey.
standing_node() {
	visit_member
	say "$standing $node_machine $node_label $finding" >"$job.standing"
}

# visit_member: logs in to the loaded member, and sets standing and finding.
visit_member() {
	standing=out finding="counts as down, since $node_failure"
	[ -z "$node_failure" ] || return 0
	begin_job
	reach_member
	leave_node
}

reach_member() {
	if connect; then assess_node; else standing=changing finding="is unreachable ($trouble)"; fi
}

# assess_node: sets standing and finding for the node that the job is connected to.
assess_node() {
	if insist 60 root state "$run_id"; then
		judge_standing
	elif lacks_owner; then
		standing=well finding=''
	else
		standing=changing finding="cannot be looked at ($trouble)"
	fi
}

# judge_standing: the same, once the node has told its state.
judge_standing() {
	local its_checks its_own
	if [ -z "$wants_lock" ] && { [ -n "$seen_holder" ] || was_seen moving; }; then
		standing=changing finding="is being deployed${seen_holder:+ by $seen_holder}"
		return 0
	fi
	standing=well finding='' its_checks=$seen_checks its_own=''
	if was_seen checked; then its_own=yes; fi
	if [ -n "$seen_owed" ] || was_seen unfinished-live || was_seen on-probation; then
		standing=unfinished finding="has an unfinished change"
	elif find_fact dormant && [ "$fact_text" = yes ]; then
		standing=unfinished finding="has not been activated since its machine booted"
	fi
	if is_among drained "$seen_owed"; then
		standing=wrecked finding="is still owed its after hooks"
		return 0
	fi
	# A profile that has never been installed has taken nothing out of service.
	if [ "$node_reader" != user ] && [ -z "$seen_running$seen_profile" ]; then
		return 0
	fi
	[ -n "$its_own" ] || { its_checks=$node_checks && offer_tools; }
	! passes_checks "$its_checks" || return 0
	finding="fails the health check \"$check_label\""
	case $reply:$standing:$its_own in
	failed:unfinished:*) standing=wrecked ;;
	failed:*:yes) standing=out ;;
	failed:*) standing=doubtful ;;
	*) standing=changing finding="cannot be looked at ($trouble)" ;;
	esac
}

# explain_hold: after a survey of the members, prints why a limit would hold the loaded node back.
explain_hold() {
	local limit
	[ -z "$node_ignores_limits" ] || return 0
	load_record decision "$job.decision"
	read -r own_standing _ 2>/dev/null <"$job.standing" || own_standing=well
	for limit in $node_limits; do
		load_limit "$limit"
		is_bound || continue
		count_members "$work/"
		[ "$down" -lt "$limit_most" ] || may_repair || say "$held_back"
	done
}

# offer_tools: sends another member its tools, and goes on if that fails. It may take a
# new connection, so the session is not shared with it.
offer_tools() {
	[ -n "$node_tools" ] && [ -z "$node" ] || return 0
	finish_session
	(send_tools && finish_session)
}
