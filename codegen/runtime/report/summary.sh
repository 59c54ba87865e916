# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The closing summary, the command for a retry, and the logs of the nodes that failed.

reset_retry() {
	retry_command=$retry_base
}

# retry_with FLAG VALUE: has a retry be this run's command, with that flag. waggle
# would take a leading dash for another flag.
retry_with() {
	quote "$2"
	case $2 in -*) retry_command="$retry_base $1=$quoted" ;; *) retry_command="$retry_base $1 $quoted" ;; esac
}

# summarise HINT LEAD COMMAND: prints the summary, and sets exit_status. HINT is shown if a node is left on
# another system, and its " --on" gets those nodes. The last two say how to finish the nodes that are not done.
# A run that has to amend a failed one's report fails too.
summarise() {
	local logs retry_whole
	write_report
	exit_status=0
	recall owing "$run_id"
	[ "$ended_count" -eq "$run_size" ] && [ ! -s "$work/unread" ] && [ -z "$failed_run$recalled" ] || exit_status=1
	exit_status=${interrupted:-$exit_status}

	logs=''
	[ "$failures" -eq 0 ] || open_logs 2>/dev/null
	# A saved plan and this machine are retried as a whole.
	retry_whole=''
	[ -n "$failed_run" ] || retry_whole=$plan_id$local_run
	print_journal | (
		export WAGGLE_HINT="$1" WAGGLE_LOGS="$logs" WAGGLE_RETRY_LEAD="$2" \
			WAGGLE_RETRY="$3" WAGGLE_RETRIES="$run_retries" WAGGLE_RETRY_WHOLE="$retry_whole" WAGGLE_RETRY_END="${exec_command:+ --$exec_command}"
		run_awk text fields records select columns warnings summary -- "is_taking_back=${failed_run:+yes}"
	)
}

# tell_outcome STATUS: prints the last line of a run that exits with that.
tell_outcome() {
	print_journal | run_awk text fields records outcome -- "exit_status=$1" "failed_run=run-$failed_run"
}

# open_logs: sets logs to a new folder for the logs of failed nodes, if one can be
# made. Those of the last 20 such runs are kept.
open_logs() {
	local log_folder
	[ -n "${XDG_STATE_HOME-}${HOME-}" ] || return 0
	log_folder=${XDG_STATE_HOME:-$HOME/.local/state}/waggle/logs
	set +f
	set -- "$log_folder"/[0-9]*Z-*
	set -f
	while [ $# -ge 20 ]; do rm -rf -- "$1" && shift || return 0; done
	logs=$log_folder/$(date -u +%Y%m%dT%H%M%SZ)-$run_id
	(umask 077 && mkdir -p -- "$logs") || logs=''
}
