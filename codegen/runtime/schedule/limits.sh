# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Limits (deployment.maxUnavailable), in the scheduler: members take turns, and each job
# is told what the run knows of the others. standing.sh then weighs the limit.
# The profiles of one machine take turns as if they had a limit of one, which no job weighs.

# open_limits: sets the lists of members that have asked for their turn and not ended,
# that have failed, and that have failed after their change began.
open_limits() {
	turn_takers='' failed_members='' broken_members='' deferred='' members_ended=0
}

# take_places VERTEX LIMITS: takes a place in each limit, or waits for one.
take_places() {
	local place
	for place in $2; do
		load_limit "$place"
		recall held "$place" 0
		[ "$recalled" -ge "$limit_most" ] || continue
		extend waiting "$place" " $1"
		return 1
	done
	for place in $2; do count_place "$place" 1; done
}

# count_place LIMIT 1|-1
count_place() {
	recall held "$1" 0
	remember held "$1" $((recalled + $2))
}

# give_turn VERTEX: answers a job that holds its node's lock, and is about to look at the others.
give_turn() {
	without "$1" "$turn_takers"
	remember ended_before "$1" "$members_ended"
	remember concurrent_members "$1" "$remaining"
	turn_takers="$remaining $1"
	answer_job "$1" "$remaining:$failed_members:$broken_members"
}

# leave_places VERTEX: frees the places of a job whose result is loaded. Fails if the job
# was deferred: it gets another turn once some other member has ended, which may have
# been the repair that it needs.
leave_places() {
	local place
	[ -n "$node_limits$node_turn" ] || return 0
	without "$1" "$turn_takers"
	turn_takers=$remaining
	for place in $node_limits $node_turn; do
		count_place "$place" -1
		recall waiting "$place"
		forget "$place" waiting
		requeue "$recalled"
	done
	case $result_status in
	deferred)
		recall ended_before "$1"
		if [ "$recalled" -eq "$members_ended" ]; then deferred="$deferred $1"; else requeue "$1"; fi
		record_event wait "\"node\":$node_json"
		return 1
		;;
	done | unchanged | skipped) ;;
	*) if [ -n "$result_recorded" ]; then broken_members="$broken_members $1"; else failed_members="$failed_members $1"; fi ;;
	esac
	forget "$1" ended_before concurrent_members
	members_ended=$((members_ended + 1))
	requeue "$deferred"
	deferred=''
}

# settle_deferred: when nothing else can run, gives a turn to a deferred node that had
# to count another's, or to a member that holds one back, or else skips them all. Fails if there are none.
settle_deferred() {
	local held_node
	[ -n "$deferred" ] || return 1
	for held_node in $deferred; do
		recall concurrent_members "$held_node"
		[ -n "$recalled" ] || continue
		without "$held_node" "$deferred"
		deferred=$remaining
		requeue "$held_node"
		return 0
	done
	if [ -z "$stopping" ] && { send_holders_ahead "$deferred" || open_next_layer "$deferred"; }; then return 0; fi
	for held_node in $deferred; do
		load_result "$held_node"
		record_skip "$result_cause" "$result_blocker"
		release "$held_node" "${result_blocker:-$held_node}"
	done
	deferred=''
}
