# The steps that concern keys alone.

# choose_key_steps(): for the goal keys. It finishes an earlier upload, but no other change.
function choose_key_steps() {
	add_step("keys", "keys" in has)
	weigh_leftovers(1)
	verdict = steps != "" ? "change" : "unchanged"
	if (verdict == "unchanged" || !(new_keys || prunes || "keys" in found_owed))
		return
	add_step("health", has_checks(0))
	disturbs = new_keys || prunes
	note_owed(0)
}

# weigh_leftovers(may_prune): sets prunes, or warns of the keys that have left the hive.
function weigh_leftovers(may_prune) {
	prunes = add_step("prune-keys", leftovers != "" && may_prune && "prune" in has)
	if (leftovers != "" && !prunes)
		warning = join(warning, "; ", "the hive no longer has these keys, which stay on the node: " leftovers \
			("prune" in has ? "; they are pruned only once it runs the hive's system" : "; --prune-keys removes them"))
}
