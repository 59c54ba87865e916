# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Leftovers: keys that the hive no longer has, and that are still on the node.

# wants_leftovers: whether the look has to know them, which takes one more request.
wants_leftovers() {
	[ "$aim_keys" = replace ] && { [ "$run_pool" = survey ] || [ -n "$aim_prunes" ]; }
}

# find_leftovers: leaves their facts in $job.leftovers.
find_leftovers() {
	ask_about_leftovers tell || return
	set_trouble "cannot write to $work"
	cat "$job.answer" >"$job.leftovers"
}

step_prune_keys() {
	note_touch
	ask_about_leftovers remove || fail "$trouble"
}

# ask_about_leftovers tell|remove
ask_about_leftovers() {
	local kept_key
	eval "set -- \"\$1\" $node_other_keys"
	for kept_key in $node_keys; do
		load_key "$kept_key"
		set -- "$@" "$key_path"
	done
	insist 120 root leftovers "$@"
}
