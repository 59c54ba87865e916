# shellcheck shell=sh disable=SC2034,SC2154
# The goals status and history. Their findings are events, which waggle draws as tables.

# show_findings: writes an event for each selected node, to standard output unless --events names a file.
show_findings() {
	inspect_nodes "$work/selected"
	while read -r inspected; do
		load_node "$inspected"
		IFS= read -r findings 2>/dev/null <"$job.found" || refuse "$node_label: the look at this node was cut short"
		findings="\"node\":$node_json,$findings"
		if [ -n "$events" ]; then record_event "$goal" "$findings"; else say "{\"version\":1,\"event\":\"$goal\",$findings}"; fi || exit 2
	done <"$work/selected"
	exit 0
}

# inspect_nodes FILE: gathers the facts of the nodes that it lists.
inspect_nodes() {
	if [ "$goal" = history ]; then say "Reading the nodes' histories"; else say "Looking at the nodes"; fi >&2
	run_pool inspect "$1"
	[ -z "$stopping" ] || exit "${interrupted:-$refusal_status}"
}
