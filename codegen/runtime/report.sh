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
	if [ -n "$resume" ]; then
		while read -r vertex; do
			[ -e "$work/$vertex.resumed" ] || continue
			load_result "$vertex" resumed
			record
		done <"$work/selected"
	fi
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
	old_system='' old_profile='' taken='' pending='' blocker='' blocker_json='' accepted=''
}

# load_result VERTEX SUFFIX: loads a node, and the result in its file of that suffix.
load_result() {
	load_node "$1"
	clear_result
	[ -s "$job.$2" ] || return 0
	for field in result step cause advice started finished old_system old_profile taken pending; do
		read -r "${field?}"
	done <"$job.$2"
}

# record_result VERTEX: records how a job ended. Sets accepted unless that makes
# the run fail.
record_result() {
	load_result "$1" result
	if [ -z "$result" ]; then
		result=unknown cause="its worker was killed"
		kill_child "$job.child"
		[ ! -e "$job.steps" ] || step=$(sed -n '$p' "$job.steps")
		[ ! -e "$job.taken" ] || { read -r old_system && read -r old_profile && read -r taken; } <"$job.taken"
	elif [ "$result" = unreachable ] && [ -n "$node_may_be_offline" ]; then
		accepted=yes
		: >"$job.offline"
	fi
	record
	write_report
	[ -z "$joblog" ] || [ -z "$finished" ] || log_job
}

# record_skipped VERTEX BLOCKER CAUSE: records a node that was never changed. The
# cause may be left to the blocker. Skipped nodes come in bursts, so the next
# job's end, or the run's, writes them to the report.
record_skipped() {
	clear_result
	result=skipped cause=$stopping blocker=$2
	if [ -n "$2" ]; then
		load_node "$2"
		cause="$node_label is not done" blocker_json=$node_json
		[ ! -e "$job.offline" ] || [ -n "$3" ] || accepted=yes
	fi
	cause=${3:-$cause}
	load_node "$1"
	say "$node_label${tab}skipped: $cause" >&2
	record
}

# record: adds the loaded node's result to the summary, the report and the events.
record() {
	say "$node$tab$result$tab$step$tab$blocker$tab$advice$tab$cause" >>"$work/results"
	case $result in done | unchanged) accepted=yes ;; esac
	[ -z "$accepted" ] || ended_count=$((ended_count + 1))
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
		{ say "{\"version\":1,\"goal\":\"$goal\",\"reboot\":\"${reboot:-none}\",\"nodes\":{" && cat "$work/report" && say "}}"; } >"$report.$run_id" &&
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

	logs=''
	[ "$failures" -eq 0 ] || open_logs 2>/dev/null
	export WAGGLE_LOGS="$logs" WAGGLE_RETRY_WHOLE="$plan_id$local_run" WAGGLE_RETRY_END="${exec_command:+ --$exec_command}"
	run_awk text select summary -- "$work/results" "$work/names"
}

# open_logs: sets logs to a new folder for the logs of failed nodes, if one can be
# made. Those of the last 20 such runs are kept.
open_logs() {
	[ -n "${XDG_STATE_HOME-}${HOME-}" ] || return 0
	parent=${XDG_STATE_HOME:-$HOME/.local/state}/waggle/logs
	set +f
	set -- "$parent"/[0-9]*Z-*
	set -f
	while [ $# -ge 20 ]; do rm -rf -- "$1" && shift || return 0; done
	logs=$parent/$(date -u +%Y%m%dT%H%M%SZ)-$run_id
	(umask 077 && mkdir -p -- "$logs") || logs=''
}
