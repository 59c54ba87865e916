# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Leftovers: keys that the hive no longer has, and that are still on the node.

# find_leftovers FILE: adds their facts to it.
find_leftovers() {
	local kept_key
	eval "set -- \"\$1\" leftovers $node_other_keys"
	for kept_key in $node_keys; do
		load_key "$kept_key"
		set -- "$@" "$key_path"
	done
	gather "$@"
}

# step_prune_keys: while the run can still go back, they are only put aside.
step_prune_keys() {
	set -- gone
	if [ -n "$undo_on_failure" ] && may_need_old_keys; then
		set -- kept
		note_old_keys
	fi
	note_touch
	eval "insist 120 root prune $1 $pruned" || fail "$trouble"
}
