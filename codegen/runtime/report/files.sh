# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The files of --report, --joblog and --events, before the run.

# open_reports EARLIER-REPORT: refuses now, rather than after a change, if one cannot be written.
open_reports() {
	local protected
	protect_input "$0" --report "$report"
	for protected in "$0" "$1"; do
		protect_input "$protected" --events "$events"
		protect_input "$protected" --joblog "$joblog"
	done
	open_journal
	[ -z "$events" ] || (: >"$events") 2>/dev/null || refuse "--events: cannot write $events"
	[ -z "$dry_run" ] || return 0
	if [ -n "$report" ]; then
		if [ -e "$report" ] && [ ! -f "$report" ]; then
			refuse "--report: $report is not a regular file"
		fi
		(: >"$report.$run_id") 2>/dev/null || refuse "--report: cannot write $report"
		rm -f -- "$report.$run_id"
	fi
	[ -z "$joblog" ] || (: >>"$joblog") 2>/dev/null || refuse "--joblog: cannot write $joblog"
}

# protect_input FILE FLAG OUTPUT: refuses an output that is this file, under whatever name.
protect_input() {
	# shellcheck disable=SC3013
	if [ -f "$1" ] && [ "$1" -ef "$3" ]; then
		refuse "$2 would replace $1, which this run reads" "name another file"
	fi
}

record_start() {
	local layers
	[ -n "$events" ] || return 0
	IFS= read -r layers <"$work/layers.json"
	record_event start "\"goal\":\"$run_goal\",$run_marks\"layers\":$layers"
}

# begin_reports: replaces the files of an earlier run, once this one is sure to start.
begin_reports() {
	write_report
	[ -z "$joblog" ] ||
		printf 'Seq\tHost\tStarttime\tJobRuntime\tSend\tReceive\tExitval\tSignal\tCommand\n' >"$joblog"
}
