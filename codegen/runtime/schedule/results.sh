# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Results: how each node has ended.

# reset_results: offline_nodes are those that may be offline and are, and those that wait for them.
reset_results() {
	ended_count=0 offline_nodes=''
}

# record_step VERTEX STEP: notes the step that a node has begun.
record_step() {
	[ "$run_pool" = deploy ] || return 0
	remember step "$1" "$2"
	[ -n "$events" ] || return 0
	load_node "$1"
	record_event step "\"node\":$node_json,\"step\":\"$2\""
}

# record_progress 'VERTEX BYTES TOTAL SECONDS': notes how much of a copy has arrived.
record_progress() {
	local figure
	[ -n "$events" ] || return 0
	# shellcheck disable=SC2086 # numbers
	set -- $1
	for figure in "$2" "$3" "$4"; do case $figure in 0?* | *[!0-9]*) return 0 ;; esac; done
	load_node "$1"
	record_event copy "\"node\":$node_json,\"bytes\":$2,\"total\":$3,\"seconds\":$4"
}

# load_result VERTEX: loads a node, and the result that its job last told.
load_result() {
	load_node "$1"
	recall told "$1"
	reset_result
	eval "set_result ${recalled:-owes=$node_owes}"
	[ -n "$result_ended" ] || { recall step "$1" && set_result "step=$recalled"; }
}

# note_deployed: notes the system of a loaded result, if its node has that now.
note_deployed() {
	case $result_status in done | unchanged) [ -z "$node_system" ] || say "$node $node_system" 2>/dev/null >>"$work/deployed" ;; esac
}

# record_skipped VERTEX BLOCKER: records a node that gets no turn. Skipped nodes come
# in bursts, so the next job's end, or the run's, writes them to the report.
record_skipped() {
	local skip_cause
	skip_cause=$stopping
	[ -z "$2" ] || { load_node "$2" && recall hold "$2" && skip_cause="$node_label is not done${recalled:+: $recalled}"; }
	forget "$1" told step
	load_result "$1"
	record_skip "$skip_cause" "$2"
}

# record_skip CAUSE BLOCKER: records the loaded node as skipped.
record_skip() {
	set_result status=skipped step= "cause=$1" "blocker=$2"
	say "$node_label${tab}skipped: $1" >&2
	record_end
}

# record_sickness CAUSE: turns the loaded result, of a node that was done, into a failure.
record_sickness() {
	set_result status=failed step=soak "cause=$1"
	ended_count=$((ended_count - 1))
	say "$node_label${tab}failed at step soak${verbose:+: $1}" >&2
	record_end
	write_report
	count_failure
}

# record_beginning VERTEX: puts a node whose change is about to begin into the report.
record_beginning() {
	[ -n "$report" ] || return 0
	load_result "$1"
	set_result "cause=the run has not seen its change end"
	make_entry
	add_to_journal "0$tab$node_json$tab$entry"
	write_report
}

# record_end: adds the loaded result to the journal and the events. Sets accepted unless
# it makes the run fail. A node that a limit held back has had a job, and so a time.
record_end() {
	accepted=''
	case $result_status:$node_may_be_offline:$result_ended in
	done:* | unchanged:*) accepted=yes ;;
	unreachable:yes:*) accepted=yes offline_nodes="$offline_nodes $node" ;;
	skipped:*:) [ -z "$result_blocker" ] || ! is_among "$result_blocker" "$offline_nodes" || accepted=yes offline_nodes="$offline_nodes $node" ;;
	esac
	[ -z "$accepted" ] || ended_count=$((ended_count + 1))
	case $result_status:$result_owes in done:yes | unchanged:yes) remember owing "$run_id" yes ;; esac
	if [ "$result_status:$result_step" = skipped:hold ]; then
		remember hold "$node" "$result_cause"
	elif [ "$result_status" = skipped ] && [ -n "$result_blocker" ] && is_held "$result_blocker"; then
		remember hold "$node" "$recalled"
	fi
	forget "$node" pieces step
	[ -n "$soak" ] || forget "$node" told
	make_entry
	record_event end "\"node\":$node_json,\"result\":$entry"
	with_result join_fields result
	add_to_journal "$node$tab$node_json$tab$entry$tab$record_line"
	if [ -n "$joblog" ] && [ -n "$result_ended" ] && [ "$result_status" != skipped ]; then
		log_job
	fi
}

# is_held VERTEX: whether it was skipped for its hold, or for that of a node which it waits for.
is_held() {
	recall hold "$1"
	[ -n "$recalled" ]
}
