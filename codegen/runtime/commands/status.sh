# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The commands status and history. Their findings are events, which waggle draws as tables.

# show_findings status|history: writes an event for each selected node, to standard output unless --events names a file.
show_findings() {
	local inspected findings
	aim_by_hive unordered
	gather_inputs
	inspect_nodes "$1" "$work/selected"
	while read -r inspected; do
		load_node "$inspected"
		IFS= read -r findings 2>/dev/null <"$job.found" || refuse "$node_label: the look at this node was cut short"
		show_event "$1" "\"node\":$node_json,$findings"
	done <"$work/selected"
	[ "$1" = history ] || exit 0
	findings=$(print_retries "$work/selected")
	[ -z "$findings" ] || show_event releases "\"finishes\":{$findings}"
	exit 0
}

# show_event EVENT MEMBERS
show_event() {
	if [ -n "$events" ]; then record_event "$@"; else say "{\"version\":1,\"event\":\"$1\",$2}"; fi || exit 2
}
