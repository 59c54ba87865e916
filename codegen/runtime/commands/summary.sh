# shellcheck shell=sh disable=SC2034,SC2154
# The closing summary, and the logs of the nodes that failed.

# summarise: prints the summary, and sets exit_status.
summarise() {
	write_report
	exit_status=0
	[ "$ended_count" -eq "$selected_count" ] && [ ! -s "$work/unread" ] && [ -z "$failed_run" ] || exit_status=1
	exit_status=${interrupted:-$exit_status}

	logs=''
	[ "$failures" -eq 0 ] || open_logs 2>/dev/null
	export WAGGLE_LOGS="$logs" WAGGLE_RETRY_WHOLE="$plan_id$local_run" WAGGLE_RETRY_END="${exec_command:+ --$exec_command}"
	print_journal | (
		! is_to_be_undone || export WAGGLE_NO_RETRY=yes
		[ "$failures" -eq 0 ] || [ -z "$begun_nodes" ] || [ -n "$undo_on_failure$local_run" ] || ! is_hives_system || export WAGGLE_MAY_UNDO=yes
		export WAGGLE_FAILED_RUN="$failed_run"
		run_awk text select summary --
	)
}

# open_logs: sets logs to a new folder for the logs of failed nodes, if one can be
# made. Those of the last 20 such runs are kept.
open_logs() {
	[ -n "${XDG_STATE_HOME-}${HOME-}" ] || return 0
	log_folder=${XDG_STATE_HOME:-$HOME/.local/state}/waggle/logs
	set +f
	set -- "$log_folder"/[0-9]*Z-*
	set -f
	while [ $# -ge 20 ]; do rm -rf -- "$1" && shift || return 0; done
	logs=$log_folder/$(date -u +%Y%m%dT%H%M%SZ)-$run_id
	(umask 077 && mkdir -p -- "$logs") || logs=''
}
