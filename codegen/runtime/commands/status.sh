# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The commands status and history. Their findings are events, which waggle draws as tables.

# show_findings status|history: writes an event for each selected node, to standard output unless --events names a file.
show_findings() {
	local inspected findings outcome
	outcome=0
	aim_by_hive unordered
	gather_inputs
	inspect_nodes "$1" "$work/selected"
	while read -r inspected; do
		load_node "$inspected"
		IFS= read -r findings 2>/dev/null <"$job.found" || refuse "$node_label: the look at this node was cut short"
		show_event "$1" "\"node\":$node_json,$findings"
		case $findings in *'"needsAttention":true') ! was_given --exit-code || outcome=3 ;; esac
	done <"$work/selected"
	[ "$1" = history ] || exit "$outcome"
	findings=$(print_retries "$work/selected")
	[ -z "$findings" ] || show_event releases "\"finishes\":{$findings}"
	exit 0
}

# show_event EVENT MEMBERS
show_event() {
	if [ -n "$events" ]; then record_event "$@"; else say "{\"version\":1,\"event\":\"$1\",$2}"; fi || exit 2
}
