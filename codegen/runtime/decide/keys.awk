# The steps that concern keys alone.

# choose_key_steps(): for an aim that has only keys. It finishes an earlier upload, but no other change.
function choose_key_steps() {
	add_step("keys", "keys" in has)
	weigh_leftovers(fact["running"] "", next_system())
	verdict = steps != "" ? "change" : "unchanged"
	reasons = key_reasons()
	if (verdict == "unchanged" || !(changes_keys() || "keys" in found_owed))
		return
	add_step("health", has_checks(0))
	disturbs = changes_keys()
	note_owed(0)
}

function changes_keys() {
	return "new-keys" in fact || prunes || gets_old_keys()
}

# gets_old_keys(): whether the node has kept the keys that the run which is undone has replaced.
function gets_old_keys() {
	return aim["old_keys"] != "" && "kept-keys" in fact
}

# weigh_leftovers(runs, boots): fills pruned[1..prunes], or warns of the keys that have left the hive. Any system but the
# hive's may need them, so it is given the two that the node will run and boot. A saved plan prunes only what it has shown.
function weigh_leftovers(runs, boots,    at, may_prune, staying) {
	may_prune = aim["prunes"] && target != "" && runs == target && boots == target
	for (at = 1; at <= leftovers; at++)
		if (may_prune && (!expected["has_keys"] || is_listed(leftover[at] "", expected["pruned"] "")))
			pruned[++prunes] = leftover[at]
		else
			staying = join(staying, ", ", plain(leftover[at] ""))
	add_step("prune-keys", prunes)
	if (staying != "")
		warning = join(warning, "; ", "the hive no longer has these keys, which stay on the node: " staying \
			(may_prune ? "; the plan has not shown them" : aim["prunes"] ? "; they are pruned only once it runs and boots the hive's system" : "; --prune-keys removes them"))
}

function key_reasons(    text) {
	text = replaced_keys ? "replaces " name_keys(replaced_key, replaced_keys) : "new-keys" in fact ? "a key is replaced" : ""
	text = join(text, "; ", unread_keys ? name_keys(unread_key, unread_keys) " may be replaced" : "")
	text = join(text, "; ", gets_old_keys() ? "gets its earlier keys" : "")
	return join(text, "; ", prunes ? "removes " spell_list(pruned, prunes) : "")
}

function name_keys(list, size) {
	return (size == 1 ? "the key " : "the keys ") spell_list(list, size)
}

function spell_list(list, size,    at, text) {
	for (at = 1; at <= size; at++)
		text = join(text, ", ", plain(list[at] ""))
	return text
}

# quote_list(list, size): a field that holds several texts has them as words of the shell.
function quote_list(list, size,    at, text) {
	for (at = 1; at <= size; at++)
		text = text " " quote(list[at] "")
	return text
}

function is_listed(text, words) {
	return index(words " ", " " quote(text) " ")
}

# unexpected_key(): one that would be replaced, although the plan has not shown that.
function unexpected_key(    at) {
	for (at = 1; expected["has_keys"] && at <= replaced_keys; at++)
		if (!is_listed(replaced_key[at] "", expected["keys"] ""))
			return replaced_key[at]
	return ""
}
