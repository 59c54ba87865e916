# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The command hold: the nodes keep a person's word that no deploy is to change them, or end it.

hold_nodes() {
	aim_by_hive unordered "holds=${holding:-set}"
	gather_inputs
	begin_reports
	reach_aims
	end_run
	leave
}
