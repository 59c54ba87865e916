# shellcheck shell=sh disable=SC2034,SC2154
# Results: how each node has ended.

reset_results() {
	ended_count=0 reached_count=0 offline_nodes=''
}

# record_step VERTEX STEP: notes the step that a node has begun.
record_step() {
	[ "$pool" = deploy ] || return 0
	remember step "$1" "$2"
	[ -n "$events" ] || return 0
	load_node "$1"
	record_event step "\"node\":$node_json,\"step\":\"$2\""
}

# record_progress 'VERTEX BYTES TOTAL SECONDS': notes how much of a copy has arrived.
record_progress() {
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
	eval "take_result $recalled"
	[ -n "$result_ended" ] || { recall step "$1" && result_step=$recalled; }
}

# take_result [WORD...]: sets the result_ values from what tell_result sends.
take_result() {
	result=${1-} result_cause=${2-} result_ended=${3-} result_started=${4-} result_step=${5-} result_hint=${6-}
	result_old_system=${7-} result_old_profile=${8-} result_steps=${9-} result_pending=${10-}
	result_owes=${11-$node_owes} result_recorded=${12-} result_continued=${13-} result_blocker=${14-}
}

# note_deployed: notes the system of a loaded result, if its node has that now.
note_deployed() {
	case $result in done | unchanged) [ -z "$node_system" ] || say "$node $node_system" 2>/dev/null >>"$work/deployed" ;; esac
}

# amend_result STATUS CAUSE
amend_result() {
	result=$1 result_cause=$2
}

# record_skipped VERTEX BLOCKER: records a node that gets no turn. Skipped nodes come
# in bursts, so the next job's end, or the run's, writes them to the report.
record_skipped() {
	skip_cause=$stopping
	[ -z "$2" ] || { load_node "$2" && skip_cause="$node_label is not done"; }
	forget "$1" told step
	load_result "$1"
	record_skip "$skip_cause" "$2"
}

# record_skip CAUSE BLOCKER: records the loaded node as skipped.
record_skip() {
	result=skipped result_step='' result_cause=$1 result_blocker=$2
	say "$node_label${tab}skipped: $1" >&2
	record_end
}

# record_sickness CAUSE: turns the loaded result, of a node that was done, into a failure.
record_sickness() {
	result=failed result_step=soak result_cause=$1 ended_count=$((ended_count - 1))
	say "$node_label${tab}failed: $1" >&2
	record_end
	write_report
	count_failure
}

# record_beginning VERTEX: puts a node whose change is about to begin into the report.
record_beginning() {
	[ -n "$report" ] || return 0
	load_result "$1"
	result_cause="the run has not seen its change end"
	make_entry
	add_to_journal "0$tab$node_json$tab$entry"
	write_report
}

# record_end: adds the loaded result to the journal and the events. Sets accepted unless
# it makes the run fail. A node that a limit held back has had a job, and so a time.
record_end() {
	accepted=''
	case $result:$node_may_be_offline:$result_ended in
	done:* | unchanged:*) accepted=yes reached_count=$((reached_count + 1)) ;;
	unreachable:yes:*) accepted=yes offline_nodes="$offline_nodes $node" ;;
	skipped:*:) [ -z "$result_blocker" ] || ! is_among "$result_blocker" "$offline_nodes" || accepted=yes ;;
	esac
	[ -z "$accepted" ] || ended_count=$((ended_count + 1))
	forget "$node" pieces step
	[ -n "$soak" ] || forget "$node" told
	make_entry
	record_event end "\"node\":$node_json,\"result\":$entry"
	add_to_journal "$node$tab$node_json$tab$entry$tab$result$tab$result_step$tab$result_blocker$tab$result_owes$tab$result_hint$tab$result_cause"
	[ -z "$joblog" ] || [ -z "$result_ended" ] || [ "$result" = skipped ] || log_job
}
