# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The producers of aims. Each selects nodes, and leaves an aim for each in the workspace.

# aim_by_hive ordered|unordered FIELD=VALUE...: gives the selected nodes that aim, with their
# systems and options from the hive. A report that is resumed adds what its run has finished.
aim_by_hive() {
	local wanted_order
	wanted_order=$1
	shift
	[ "$spelled_goal" != switch ] || set -- "$@" switches_first=yes
	begin_aim "goal=$goal" "asked_reboot=$reboot" "force=$force" "prunes=$prune" "plan=$plan_id" "replaces_unknown=$replace_unknown" \
		"specialisation=$specialisation" "installs_loader=$installs_loader" "$@"
	[ -z "$resume" ] || read_earlier_report "$resume"
	select_nodes "$wanted_order" "$waves" "$canary" "$resume" readjson earlier resume actions aims by-hive
}

# aim_by_report FILE FIELD=VALUE...: aims the nodes that the report's run has changed at what they had before.
aim_by_report() {
	local report_file
	report_file=$1
	shift
	begin_aim "$@"
	read_earlier_report "$report_file"
	select_nodes reversed '' '' "$report_file" readjson earlier actions aims by-report
}

# aim_by_list FIELD=VALUE...: selects the nodes that $work/aims has an aim for, as by-history.awk writes it.
aim_by_list() {
	begin_aim "$@"
	select_nodes reversed '' '' '' actions aims by-list
}

# begin_aim FIELD=VALUE...: sets record_line to what the aims of all nodes have in common.
begin_aim() {
	[ -n "$send_keys" ] || set -- "$@" keys=
	join_fields aim "takes_over=$take_over" "never_reboots=$local_run" "skips_hooks=$skips_hooks" "holds=$holding" "$@"
}

# read_earlier_report FILE: copies it to the workspace. waggle hands over one that it has decoded.
read_earlier_report() {
	head -c $((largest_report + 1)) <"${decoded_report:-$1}" >"$work/earlier" || refuse "cannot read the report $1"
	[ "$(($(wc -c <"$work/earlier")))" -le "$largest_report" ] ||
		refuse "$1: a report may have at most $((largest_report / 1048576)) MiB" "a run writes one with --report FILE"
}
