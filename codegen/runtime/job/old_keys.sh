# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Old keys: the node keeps those that a change replaces or prunes, for as long as that change may be taken back.
# $job.kept says that it may have some.

may_need_old_keys() {
	reverts_by_itself || { [ -n "$undo_on_failure" ] && [ -z "$node_forward_only" ]; }
}

note_old_keys() {
	: >"$job.kept"
}

has_old_keys() {
	[ -e "$job.kept" ]
}

# forget_old_keys: they are gone, or are left to a node that returns by itself.
forget_old_keys() {
	! has_old_keys || rm -f "$job.kept"
}

step_old_keys() {
	has_old_keys || return 0
	note_touch
	insist 120 root old_keys || fail "cannot put back its earlier keys: $trouble"
	pass_on_warnings
	forget_old_keys
}

# drop_old_keys [RUN]: has them deleted, if this run or that one was the last to change the node.
# shellcheck disable=SC2120
drop_old_keys() {
	has_old_keys && insist 60 root drop_keys "$run_id" "$@" && forget_old_keys
}

# release_node: the worker that deletes them when the run ends.
release_node() {
	begin_job
	connect && drop_old_keys "$aim_old_keys"
	! has_old_keys || notify "warning: the keys that were replaced stay on the node until its next change: $trouble"
	close_session
}
