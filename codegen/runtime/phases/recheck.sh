# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The run's last look at the nodes that it has finished. Another deploy may have changed one
# since, and two deploys that overtake each other can leave a cluster split between versions.

# recheck_nodes: looks at those that ended at least a second or two ago.
recheck_nodes() {
	local finished finished_at
	[ -n "$begun_nodes" ] && [ -z "$breaking_off$local_run" ] || return 0
	read_seconds
	while read -r finished; do
		if read -r finished_at <"$work/$finished.judged" && [ $((seconds - finished_at)) -ge 2 ]; then
			say "$finished"
		fi
	done 2>/dev/null <"$work/selected" >"$work/finished" || return 0
	start_again
	run_pool recheck "$work/finished"
}
