# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Reading the nodes, for a command that shows what it finds or chooses by it.

# inspect_nodes status|history FILE: gathers the facts of the nodes that it lists.
inspect_nodes() {
	if [ "$1" = history ]; then say "Reading the nodes' histories"; else say "Looking at the nodes"; fi >&2
	run_pool "$1" "$2"
	[ -z "$stopping" ] || exit "${interrupted:-$refusal_status}"
}
