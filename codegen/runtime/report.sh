# shellcheck shell=sh disable=SC2034,SC2154
# Reporting: results, as the summary, --report, --joblog and --events.

# open_reports: refuses now, rather than after a change, if one cannot be written.
open_reports() {
	failures=0 ended_count=0 report_separator=''
	: >"$work/results"
	: >"$work/report"
	if [ -n "$events" ]; then
		(: >"$events") 2>/dev/null || refuse "--events: cannot write $events"
		IFS= read -r layers <"$work/layers.json"
		record_event start "\"goal\":\"$goal\",\"layers\":$layers"
	fi
	[ -z "$dry_run" ] || return 0
	if [ -n "$report" ]; then
		[ ! -e "$report" ] || [ -f "$report" ] || refuse "--report: $report is not a regular file"
		(: >"$report.$run_id") 2>/dev/null || refuse "--report: cannot write $report"
		rm -f -- "$report.$run_id"
	fi
	[ -z "$joblog" ] || (: >>"$joblog") 2>/dev/null || refuse "--joblog: cannot write $joblog"
}

# begin_reports: replaces the files of an earlier run, once this one is sure to start.
begin_reports() {
	write_report
	[ -z "$joblog" ] ||
		printf 'Seq\tHost\tStarttime\tJobRuntime\tSend\tReceive\tExitval\tSignal\tCommand\n' >"$joblog"
}

# record_event EVENT MEMBERS: adds a line to --events.
record_event() {
	[ -z "$events" ] || say "{\"version\":1,\"event\":\"$1\",$2}" >>"$events"
}

# record_step VERTEX STEP: notes the step that a node has begun.
record_step() {
	say "$2" >>"$work/$1.steps"
	[ -n "$events" ] && [ "$pool" = deploy ] || return 0
	load_node "$1"
	record_event step "\"node\":$node_json,\"step\":\"$2\""
}

# clear_result: sets the values that make up a node's result.
clear_result() {
	result='' step='' cause='' advice='' started='' finished=''
	old_system='' old_profile='' taken='' pending='' blocker='' blocker_json=''
}

# record_result VERTEX: records how a job ended, and sets result.
record_result() {
	load_node "$1"
	clear_result
	if [ -s "$job.result" ]; then
		for field in result step cause advice started finished old_system old_profile taken pending; do
			read -r "${field?}"
		done <"$job.result"
	else
		result=unknown cause="its worker was killed"
		kill_child "$job.child"
		[ ! -e "$job.steps" ] || step=$(sed -n '$p' "$job.steps")
	fi
	record
	[ -z "$joblog" ] || [ -z "$finished" ] || log_job
}

# record_skipped VERTEX BLOCKER: records a node that never started.
record_skipped() {
	clear_result
	result=skipped cause=$stopping blocker=$2
	if [ -n "$2" ]; then
		load_node "$2"
		cause="$node_label is not done" blocker_json=$node_json
	fi
	load_node "$1"
	say "$node_label${tab}skipped: $cause" >&2
	record
}

# record: adds the loaded node's result to the summary, the report and the events.
record() {
	say "$node$tab$result$tab$step$tab$blocker$tab$advice$tab$cause" >>"$work/results"
	case $result in done | unchanged) ended_count=$((ended_count + 1)) ;; esac
	[ -n "$report$events" ] || return 0

	entry="\"status\":\"$result\""
	case $result in done | unchanged) ;; *) add_member step "$step" && add_member cause "$cause" ;; esac
	add_member hint "$advice"
	add_member system "$node_system"
	add_member previousSystem "$old_system"
	add_member previousProfile "$old_profile"
	add_member rebootPending "$pending"
	listed=''
	for word in $taken; do listed="$listed,\"$word\""; done
	entry="$entry,\"steps\":[${listed#,}]${blocker_json:+,\"blockedBy\":$blocker_json}"
	entry="$entry${finished:+,\"started\":$started,\"ended\":$finished}"

	record_event end "\"node\":$node_json,\"result\":{$entry}"
	say "$report_separator$node_json:{$entry}" >>"$work/report"
	report_separator=,
	# Skipped nodes come in bursts; the next job's end, or the run's, writes them.
	[ "$result" = skipped ] || write_report
}

# add_member NAME TEXT: adds a string to entry, unless it is empty.
add_member() {
	[ -n "$2" ] || return 0
	to_json "$2"
	entry="$entry,\"$1\":$json"
}

# write_report: replaces --report with the results so far.
write_report() {
	[ -n "$report" ] || return 0
	if ! {
		{ say "{\"version\":1,\"goal\":\"$goal\",\"nodes\":{" && cat "$work/report" && say "}}"; } >"$report.$run_id" &&
			mv -f -- "$report.$run_id" "$report"
	}; then
		rm -f -- "$report.$run_id"
		say "warning: cannot write $report" >&2
	fi
}

# log_job: adds the loaded result to --joblog. The leading 1 keeps milliseconds
# from being read as octal.
log_job() {
	spent=$(((${finished%.*} - ${started%.*}) * 1000 + 1${finished#*.} - 1${started#*.}))
	[ "$spent" -ge 0 ] || spent=0
	case $result in done | unchanged) exit_value=0 ;; *) exit_value=1 ;; esac
	printf '%s\t%s\t%s\t%d.%03d\t0\t0\t%s\t0\t%s\n' "$node" "$node_label" "$started" \
		$((spent / 1000)) $((spent % 1000)) "$exit_value" "$goal" >>"$joblog"
}

# summarise: prints the summary, and sets exit_status.
summarise() {
	write_report
	exit_status=0
	[ "$ended_count" -eq "$selected_count" ] || exit_status=1
	exit_status=${interrupted:-$exit_status}
	record_event finish "\"exit\":$exit_status"

	quote "$0"
	WAGGLE_WORK=$work WAGGLE_RETRY=${invocation:-$quoted$retry_flags} WAGGLE_RETRY_WHOLE=$plan_id$local_run \
		WAGGLE_RETRY_END=${exec_command:+ --$exec_command} \
		awk -f "$work/text.awk" -f "$work/select.awk" -f "$work/summary.awk" "$work/results" "$work/names"
}
