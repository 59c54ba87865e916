# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The command reboot: each node boots the system that it has installed.

reboot_nodes() {
	aim_by_hive ordered boots=installed keys=restore may_revert=yes
	describe_run "message=$message_text"
	gather_inputs
	review_steps
	begin_run
	reach_aims
	recheck_nodes
	end_run
	leave
}
