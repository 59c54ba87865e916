# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Requests that read the history, for status, history and a rollback.

# tell_releases COUNT: the runs and releases of the last changes that have one. A release names every node, so it is long.
tell_releases() {
	[ ! -e "$history" ] || LC_ALL=C sed -n 's/^change	run=\([0-9a-f]*\)	.*	release=\([^	][^	]*\)	.*end$/\1 \2/p' "$history" | tail -n "$1" | fact_for_each release
}

# request_history: all of it, the profile's generations, and the node's state.
request_history() {
	request_links
	tell_generations
	find_next_boot
	fact next-boot "$next_boot"
	! has_kept_keys "$replaced_keys" || fact kept-keys yes
	fact activated "$(print_activation_time)"
	[ ! -e "$history" ] || fact written "$(modified_at "$history")"
	tell_past_holds
	tell_history . && tell_releases 5
}

request_release() {
	tell_releases 1
}

# request_clock: the time, by both of the machine's clocks.
request_clock() {
	read_uptime
	fact uptime "$uptime"
	fact clock "$(date +%s)"
}

# tell_generations: the number of each, when it was made, and its system.
tell_generations() {
	local link
	for link in "$profile"-*-link; do
		if is_generation "$link"; then set -- "$@" "$link"; fi
	done
	[ $# -eq 0 ] || describe_links "$@" | sed -n "s/^.*-\([0-9][0-9]*\)-link \([0-9][0-9]* \)/\1 \2/p" | fact_for_each made
}
