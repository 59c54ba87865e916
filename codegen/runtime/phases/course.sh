# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The course of a run, from its opening to its exit.

# begin_run: prints the layers and the waves, and replaces an earlier run's reports.
begin_run() {
	{
		cat "$work/layers"
		show_waves
	} >&2
	begin_reports
}

# push_ahead: what fails here is tried again in its turn, but for a lack of room.
push_ahead() {
	[ -n "$push_first" ] || return 0
	true >"$work/conflicts"
	run_pool push "$work/selected"
	[ -s "$work/conflicts" ] || return 0
	release_sites
	(refuse_conflicts "make room, or leave those nodes out with --on")
	leave 2
}

# has_failed_midway: whether a node has failed after some change began, in a run that somebody still waits for.
has_failed_midway() {
	[ "$failures" -gt 0 ] && [ -n "$begun_nodes" ] && [ -z "$breaking_off" ]
}

# end_run [HINT]: tells how each node has ended.
end_run() {
	end_run_with "${1-}" "Retry the rest with:" "$retry_command"
}

# end_run_with HINT LEAD COMMAND: the same in other words, as summarise takes them.
end_run_with() {
	ignore_signals
	summarise "$@"
	release_sites
}

# release_keys: the run can no longer go back, so the nodes delete the keys that they have kept for that.
release_keys() {
	local keeper
	while read -r keeper; do
		[ ! -e "$work/$keeper.kept" ] || say "$keeper"
	done <"$work/selected" >"$work/keepers"
	[ -s "$work/keepers" ] && [ ! -e "$work/abandoned" ] || return 0
	start_regardless
	run_pool release "$work/keepers"
}

# leave [STATUS]: says how the whole run has ended, and exits with that, or as the summary has found.
leave() {
	tell_outcome "${1:-$exit_status}"
	record_event finish "\"exit\":${1:-$exit_status}"
	exit "${1:-$exit_status}"
}
