# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Layers that give way. A node that a limit holds back would keep the next layer waiting, where the
# repair that it needs may be. So when nothing else can run, that layer starts without it.

# open_next_layer VERTICES: passes the first barrier that one of those nodes holds up, if it waits for the
# repair of a selected member. Fails if there is none.
open_next_layer() {
	local stuck followers barrier barrier_kind later_barrier
	for stuck in $1; do
		recall holders "$stuck"
		case " $recalled" in *" "[0-9]*) ;; *) continue ;; esac
		{ read -r _ && read -r followers; } <"$work/$stuck.edges"
		barrier=${followers##* }
		while [ -n "$barrier" ] && read -r barrier_kind _ _ later_barrier <"$work/$barrier.edges" && [ "$barrier_kind" = barrier ]; do
			pass_barrier "$barrier" && return 0
			barrier=$later_barrier
		done
	done
	return 1
}

# pass_barrier VERTEX: releases the nodes behind it. Fails if it has been passed before.
pass_barrier() {
	recall passed "$1"
	[ "$recalled" != "$run_id" ] || return 1
	remember passed "$1" "$run_id"
	release "$1" ''
	return 0
}
