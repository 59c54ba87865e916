# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The command exec: the user's command runs on each node.

# run_everywhere free|locked: under the lock it is a change, which the nodes' histories name by its words.
run_everywhere() {
	local note
	if [ -n "$ordered" ]; then aim_by_hive ordered "command=$1"; else aim_by_hive unordered "command=$1"; fi
	set_run raw=yes
	note=${message_text:-$(eval "printf '%s ' $exec_command" | head -c "$longest_note")}
	describe_run "message=${note% }"
	gather_inputs
	begin_reports
	reach_aims
	end_run
	leave
}
