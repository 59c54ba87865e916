# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The goal keys: the nodes get their keys, and keep their systems.

upload_keys() {
	aim_by_hive ordered keys=replace
	find_revision
	describe_run "message=$message_text"
	gather_inputs
	review_steps
	begin_run
	reach_aims
	end_run
	leave
}
