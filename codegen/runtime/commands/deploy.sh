# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The goals that bring the hive's systems to the nodes.

# deploy FIELD=VALUE...: for switch, boot and test. The fields say where the system belongs.
deploy() {
	need_nix
	find_revision
	[ -n "$overwrites" ] || set -- "$@" "revision=$revision" "author=${holder%, process *}"
	aim_by_hive ordered copies=yes keys=replace checks=hive may_revert=yes "$@"
	[ -z "$undo_on_failure" ] || set_run "note=A failure takes back every node that the run has changed."
	describe_run "message=$message_text"
	gather_inputs
	review_steps
	if [ -n "$report" ] && [ -z "$local_run" ]; then
		retry_with --resume "$report"
	fi
	begin_run
	push_ahead
	reach_aims
	recheck_nodes
	if [ -n "$undo_on_failure" ] && has_failed_midway; then
		end_run_with '' '' ''
		take_run_back
	elif [ -z "$undo_on_failure$local_run" ] && [ "$failures" -gt 0 ]; then
		end_run "fix the cause and retry, or undo this run with the command rollback --run $run_id"
	else
		end_run
	fi
	release_keys
	keep_bases
	leave
}

# bring_systems FIELD=VALUE...: for push and dry-activate, which change no node.
bring_systems() {
	need_nix
	aim_by_hive ordered copies=yes "$@"
	gather_inputs
	review_steps
	begin_run
	push_ahead
	reach_aims
	end_run
	leave
}
