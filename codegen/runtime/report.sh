# shellcheck shell=sh disable=SC2034,SC2154
# Reporting: results, as the summary, --report, --joblog and --events.

# open_reports: refuses now, rather than after a change, if one cannot be written.
open_reports() {
	failures=0 ended_count=0 unwritten='' offline_nodes=''
	: >>"$work/journal"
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
	# A rollback's retry needs the report that this run replaces.
	# shellcheck disable=SC3013
	if [ -n "$undo" ] && [ -n "$report" ] && [ "$undo" -ef "$report" ]; then
		cat "$work/earlier" >"$report.undone" || refuse "cannot write $report.undone"
		retry_with --rollback "$report.undone"
	elif [ -z "$undo$local_run" ] && [ -n "$report" ] && changes_nodes; then
		retry_with --resume "$report"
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
	[ "$pool" = deploy ] || return 0
	eval "step_of_$1=\$2"
	[ -n "$events" ] || return 0
	load_node "$1"
	record_event step "\"node\":$node_json,\"step\":\"$2\""
}

# load_result VERTEX: loads a node, and the result that its job last told.
load_result() {
	load_node "$1"
	result='' cause='' advice='' started='' finished='' old_system='' old_profile='' taken='' pending=''
	owes=$node_owes recorded='' continued='' blocker=''
	eval "told=\${told_$1-}"
	eval "$told"
	[ -n "$finished" ] || eval "step=\${step_of_$1-}"
}

# record_beginning VERTEX: puts a node whose change is about to begin into the report.
record_beginning() {
	[ -n "$report" ] || return 0
	load_result "$1"
	cause="the run has not seen its change end"
	make_entry
	add_to_journal "0$tab$node_json$tab$entry"
	write_report
}

# record_skipped VERTEX BLOCKER: records a node that gets no turn. Skipped nodes come
# in bursts, so the next job's end, or the run's, writes them to the report.
record_skipped() {
	skip_cause=$stopping
	[ -z "$2" ] || { load_node "$2" && skip_cause="$node_label is not done"; }
	unset "told_$1" "step_of_$1"
	load_result "$1"
	result=skipped cause=$skip_cause blocker=$2
	say "$node_label${tab}skipped: $cause" >&2
	record_end
}

# record_end: adds the loaded result to the journal and the events. Sets accepted unless
# it makes the run fail. A node that a limit held back has had a job, and so a time.
record_end() {
	accepted=''
	case $result:$node_may_be_offline:$finished in
	done:* | unchanged:*) accepted=yes ;;
	unreachable:yes:*) accepted=yes offline_nodes="$offline_nodes $node" ;;
	skipped:*:) [ -z "$blocker" ] || ! is_among "$blocker" "$offline_nodes" || accepted=yes ;;
	esac
	[ -z "$accepted" ] || ended_count=$((ended_count + 1))
	unset "told_$node" "pieces_$node" "step_of_$node"
	entry=''
	[ -z "$report$events" ] || make_entry
	record_event end "\"node\":$node_json,\"result\":$entry"
	add_to_journal "$node$tab$node_json$tab$entry$tab$result$tab$step$tab$blocker$tab$owes$tab$advice$tab$cause"
	[ -z "$joblog" ] || [ -z "$finished" ] || [ "$result" = skipped ] || log_job
}

# make_entry: sets entry to the loaded result as JSON. Where earlier runs have changed
# the node, it keeps the system that the first of them found.
make_entry() {
	entry="{\"status\":\"$result\""
	case $result in done | unchanged) ;; *) add_member step "$step" && add_member cause "$cause" ;; esac
	add_member hint "$advice"
	add_member system "$node_system"
	add_member previousSystem "${node_earlier_system:-$old_system}"
	add_member previousProfile "${node_earlier_profile:-$old_profile}"
	add_member rebootPending "$pending"
	add_list steps "$taken"
	if [ -n "$continued" ] && ! is_among "$node_system" "$node_earlier_systems"; then
		node_earlier_systems="$node_earlier_systems $node_system"
	fi
	[ -z "$node_earlier_systems" ] || add_list earlierSystems "$node_earlier_systems"
	if [ -n "$blocker" ]; then
		own_vertex=$node
		load_node "$blocker"
		entry="$entry,\"blockedBy\":$node_json"
		load_node "$own_vertex"
	fi
	entry="$entry${owes:+,\"hooksOwed\":true}${finished:+,\"started\":$started,\"ended\":$finished}}"
}

# add_member NAME TEXT: adds a string to entry, unless it is empty.
add_member() {
	[ -n "$2" ] || return 0
	to_json "$2"
	entry="$entry,\"$1\":$json"
}

# add_list NAME WORDS: adds a list of plain words to entry.
add_list() {
	listed=''
	for word in $2; do listed="$listed,\"$word\""; done
	entry="$entry,\"$1\":[${listed#,}]"
}

# add_to_journal FIELDS: adds a line, of which the last for a node counts. Only a whole
# one ends in the run's id. What the disk does not take is kept here, and tried again.
add_to_journal() {
	unwritten=$unwritten$newline$1${tab}run-$run_id
	! say "$unwritten" 2>/dev/null >>"$work/journal" || unwritten=''
}

print_journal() {
	cat "$work/journal"
	say "$unwritten"
}

# write_report: replaces --report with the results so far.
write_report() {
	[ -n "$report" ] || return 0
	entries=$(print_journal | run_awk report --) &&
		say "{\"version\":1,\"goal\":\"$goal\",\"reboot\":\"${reboot:-none}\",${undo:+\"rollback\":true,}\"nodes\":{$newline$entries$newline}}" \
			2>/dev/null >"$report.$run_id" && mv -f -- "$report.$run_id" "$report" && return
	rm -f -- "$report.$run_id"
	say "warning: cannot write $report" >&2
	return 1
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
	print_journal | run_awk text select summary --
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
