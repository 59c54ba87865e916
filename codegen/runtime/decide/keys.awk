# The steps that concern keys alone.

# choose_key_steps(): for an aim that has only keys. It finishes an earlier upload, but no other change.
function choose_key_steps() {
	add_step("keys", "keys" in has)
	weigh_leftovers(1)
	verdict = steps != "" ? "change" : "unchanged"
	if (verdict == "unchanged" || !("new-keys" in fact || prunes || "keys" in found_owed))
		return
	add_step("health", has_checks(0))
	disturbs = "new-keys" in fact || prunes
	note_owed(0)
}

# weigh_leftovers(may_prune): sets prunes, or warns of the keys that have left the hive.
function weigh_leftovers(may_prune) {
	prunes = add_step("prune-keys", leftovers != "" && may_prune && aim["prunes"])
	if (leftovers != "" && !prunes)
		warning = join(warning, "; ", "the hive no longer has these keys, which stay on the node: " leftovers \
			(aim["prunes"] ? "; they are pruned only once it runs the hive's system" : "; --prune-keys removes them"))
}
