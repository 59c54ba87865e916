# Prints a decision for each case in its input, and reads nothing else. A case is a node's facts,
# any earlier decision that the node is held to, and last its aim.

BEGIN { split("", expected) }

$1 == "decision" { read_record("decision", $0, expected) }

$1 == "aim" {
	read_record("aim", $0, aim)
	compare()
	find_changes()
	print_decision()
	reset_facts()
	reset_entries()
	split("", expected)
}

function print_decision(    decision) {
	decision["verdict"] = verdict
	decision["steps"] = steps
	decision["action"] = action
	decision["mode"] = mode
	decision["next_specialisation"] = aim["copies"] ? next_specialisation : ""
	decision["to_running"] = to_running
	decision["to_profile"] = to_profile
	decision["to_boot"] = to_boot
	decision["to_try"] = to_try
	decision["fallback"] = fallback
	decision["has_timer"] = yes_if(has_timer)
	decision["protection"] = protection
	decision["rescue"] = rescue
	decision["lacks_room"] = lacks_room
	decision["unjudged"] = unjudged
	decision["pruned"] = quote_list(pruned, prunes)
	decision["keys"] = quote_list(replaced_key, replaced_keys) quote_list(unread_key, unread_keys)
	decision["reboots"] = reboots
	decision["owed"] = owed
	decision["disturbs"] = yes_if(disturbs)
	decision["problem"] = problem
	decision["remedy"] = remedy
	decision["own_reboot"] = own_reboot
	decision["headline"] = spell_steps() (reasons == "" ? "" : " (" reasons ")")
	decision["achievement"] = achievement()
	decision["pending"] = pending
	decision["warning"] = warning
	decision["outcome_word"] = verdict != "change" ? verdict : reboots == "yes" ? "reboot" : action
	decision["reasons"] = why()
	decision["spelled_steps"] = verdict == "undecided" ? "" : spell_steps()
	if ("boot-id" in fact) {
		decision["has_state"] = decision["has_keys"] = "yes"
		decision["state_boot"] = fact["boot-id"]
		decision["state_running"] = fact["running"]
		decision["state_booted"] = fact["booted"]
		decision["state_profile"] = fact["profile"]
	}
	decision["look"] = look(decision)
	print record_line("decision", decision)
}

function achievement(    text) {
	if (steps == "hold")
		return join(aim["holds"] == "set" ? "held" : "released", "; ", "hold" in fact ? "it was " describe_hold(fact["hold"] "") : "")
	if (!moves_systems())
		return join(goal_achievement[action] "", ", ", prunes ? "keys pruned" : "")
	if (steps ~ /activate/)
		text = goal_achievement[fallback != "" ? "switch" : action]
	text = join(text, ", ", reboots == "yes" ? "rebooted" : "")
	text = join(text, ", ", "confirm" in is_chosen && reboots != "yes" ? "trial boot confirmed" : "")
	text = join(text, ", ", "next-boot" in is_chosen ? "next boot restored" : "")
	text = join(text != "" ? text : "new-keys" in fact || gets_old_keys() ? "keys replaced" : "", ", ", prunes ? "keys pruned" : "")
	return join(text != "" ? text : "verified", ", ", "hold" in is_chosen ? "held" : "")
}

function spell_steps(    count, list, at, text) {
	count = split(steps, list, " ")
	for (at = 1; at <= count; at++)
		text = join(text, ", ", spell_step(list[at] ""))
	return text
}

function spell_step(step) {
	if (step == "hold" && aim["holds"] == "end")
		return "release"
	if (step == "copy" && lacking)
		return "copy " lacking (lacking == 1 ? " path (" : " paths (") spell_size(lacking_bytes) ")"
	if (step == "activate")
		return moves_systems() ? step_words[step] " for " action : action
	return step_words[step]
}

# why(): the reasons for the verdict, with the first few packages that change. A new package
# changes the units that run it too, so units and files are named only when no package changes.
function why(    text, part, parts, at) {
	if (verdict == "undecided")
		return ("excused" in fact ? "may be offline; " : "") "decided when reached" (reboots == "maybe" ? ", may reboot: " : ": ") unknown
	if (problem != "")
		return problem
	parts = changes ? 0 : changed_contents(part)
	for (at = 1; at <= changes; at++)
		if (!is_told_kernel(change[at] ""))
			part[++parts] = change[at]
	text = first_few(part, parts)
	return join(join(reasons, "; ", verdict == "change" ? text : ""), "; ", pending)
}

# is_told_kernel(package): whether a package's change is that of the kernel, which the reasons for a reboot have given.
function is_told_kernel(package) {
	return package ~ /^[^ ]*linux/ && index(reasons "; " pending "; ", "kernel " after(package, 1) "; ")
}

function first_few(list, size,    at, text) {
	for (at = 1; at <= size && at <= 6; at++)
		text = join(text, ", ", list[at] "")
	return size > 6 ? text " and " size - 6 " more" : text
}

function look(decision,    count, list, text) {
	text = "\"verdict\":" json(verdict) json_member("action", action) json_member("reboots", reboots) json_member("reason", decision["reasons"] "") \
		json_member("hint", remedy) json_member("warning", warning) json_member("outline", decision["spelled_steps"] "") json_member("protection", protection)
	count = split(steps, list, " ")
	text = text json_list("steps", list, count) (replaced_keys ? json_list("replacedKeys", replaced_key, replaced_keys) : "") \
		(unread_keys ? json_list("unreadKeys", unread_key, unread_keys) : "") (prunes ? json_list("prunedKeys", pruned, prunes) : "")
	text = text json_list("packages", change, changes) sprintf(",\"copyPaths\":%d,\"copyBytes\":%.0f", lacking, lacking_bytes)
	if ("excused" in fact)
		text = text ",\"offline\":true"
	if ("boot-id" in fact)
		text = text ",\"state\":{\"bootId\":" json(fact["boot-id"] "") json_member("running", fact["running"] "") \
			json_member("booted", fact["booted"] "") json_member("profile", fact["profile"] "") "}"
	return "{" text "}"
}

function json_list(key, list, size,    at, items) {
	for (at = 1; at <= size; at++)
		items = join(items, ",", json(list[at] ""))
	return ",\"" key "\":[" items "]"
}
