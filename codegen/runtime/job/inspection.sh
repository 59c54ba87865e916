# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Inspection: the workers of status and history, which change nothing on a node.

status_node() {
	inspect_node gather_state with_state=yes
}

history_node() {
	inspect_node gather_time with_state=
}

# inspect_node FUNCTION ASSIGNMENT: leaves the node's history and what FUNCTION gathers in $job.facts,
# and for an event in $job.found.
inspect_node() {
	begin_job
	if ! connect; then
		tell_unreached
	elif ! { : >"$job.facts" && gather "$job.facts" history && "$1"; }; then
		tell_unread
	fi
	leave_node
	weigh_facts findings "$2" >"$job.found"
}

# gather_time: the node's clocks, as this run's stopwatch saw them. A request of its own keeps that short.
gather_time() {
	local sent_at
	read_stopwatch
	sent_at=$stopwatch
	gather "$job.facts" clock || return
	read_stopwatch
	add_fact "$job.facts" "asked-between $sent_at $stopwatch"
}

gather_state() {
	gather "$job.facts" look installed "$run_id" || return
	tell_deployers_facts >>"$job.facts" || leave_job "cannot write to $work"
	use_recorded_checks
	if [ -n "$node_system" ] && [ "$seen_running" != "$node_system" ] && nix-store --check-validity "$node_system" 2>/dev/null; then
		look_here tell_boot_size "$node_system" && measure_room here || return
	fi
	gather "$job.facts" failing || return
	while next_check; do
		hear_check && continue
		case $reply in failed | late) add_fact "$job.facts" "failing-check $check_label" ;; *) return 1 ;; esac
	done
	[ -z "$send_keys" ] || { compare_keys "$job.facts" && find_leftovers "$job.facts"; }
}
