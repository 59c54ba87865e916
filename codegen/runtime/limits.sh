# shellcheck shell=sh disable=SC2034,SC2154
# Limits (deployment.maxUnavailable), in the scheduler: members take turns, and each job
# is told what the run knows of the others. standing.sh then weighs the limit.
#
# L.limit holds the most and the rule, and on a second line the members.

# open_limits: sets the lists of members that have asked for their turn and not ended,
# that have failed, and that have failed after their change began.
open_limits() {
	turn_takers='' failed_members='' broken_members='' deferred='' members_ended=0
}

# take_places VERTEX LIMITS: takes a place in each limit, or waits for one.
take_places() {
	for limit in $2; do
		read -r most _ <"$work/$limit.limit"
		eval "held=\${held_$limit:-0}"
		[ "$held" -ge "$most" ] || continue
		eval "waiting_$limit=\"\${waiting_$limit-} $1\""
		return 1
	done
	for limit in $2; do eval "held_$limit=\$((\${held_$limit:-0} + 1))"; done
}

# give_turn VERTEX: answers a job that holds its node's lock, and is about to look at the others.
give_turn() {
	without "$1" "$turn_takers"
	eval "ended_before_$1=\$members_ended company_$1=\$remaining"
	turn_takers="$remaining $1"
	answer_job "$1" "$remaining:$failed_members:$broken_members"
}

# leave_places VERTEX: frees the places of a job whose result is loaded. Fails if the job
# was deferred: it gets another turn once some other member has ended, which may have
# been the repair that it needs.
leave_places() {
	[ -n "$node_limits" ] || return 0
	without "$1" "$turn_takers"
	turn_takers=$remaining
	for limit in $node_limits; do
		eval "held_$limit=\$((held_$limit - 1)) waiting=\${waiting_$limit-} waiting_$limit=''"
		requeue "$waiting"
	done
	case $result in
	deferred)
		eval "ended_before=\$ended_before_$1"
		if [ "$ended_before" -eq "$members_ended" ]; then deferred="$deferred $1"; else requeue "$1"; fi
		record_event wait "\"node\":$node_json"
		return 1
		;;
	done | unchanged | skipped) ;;
	*) if [ -n "$recorded" ]; then broken_members="$broken_members $1"; else failed_members="$failed_members $1"; fi ;;
	esac
	unset "ended_before_$1" "company_$1"
	members_ended=$((members_ended + 1))
	requeue "$deferred"
	deferred=''
}

# requeue VERTICES: gives those nodes another turn.
requeue() {
	for waiter in $1; do
		read -r _ _ rank _ <"$work/$waiter.edges"
		enqueue "$waiter" "$rank"
	done
}

# settle_deferred: when nothing else can run, gives a turn to a deferred node that had
# to count another's, or else skips them all. Fails if there are none.
settle_deferred() {
	[ -n "$deferred" ] || return 1
	for vertex in $deferred; do
		eval "company=\$company_$vertex"
		[ -n "$company" ] || continue
		without "$vertex" "$deferred"
		deferred=$remaining
		requeue "$vertex"
		return 0
	done
	for vertex in $deferred; do
		load_result "$vertex"
		result=skipped step=''
		say "$node_label${tab}skipped: $cause" >&2
		record_end
		release "$vertex" "${blocker:-$vertex}"
	done
	deferred=''
}
