# Writes what compare.awk decided: values for the shell and, in a survey, a
# preview for people, the look for --events, and what the real run is held to.

END {
	compare()
	find_changes()
	word = verdict != "change" ? verdict : reboots == "yes" ? "reboot" : action
	printf "%s", assign("verdict", verdict) assign("steps", steps) assign("action", action) assign("manner", manner) \
		assign("headline", spell_steps() (reasons == "" ? "" : " (" reasons ")")) assign("achievement", achievement()) \
		assign("pending", pending) assign("warning", warning) assign("problem", problem) assign("remedy", remedy) \
		assign("variant", goal_has(goal, "systems") ? variant : "") assign("own_reboot", own_reboot) assign("owed", owed) assign("disturbs", disturbs ? "yes" : "")
	if (ENVIRON["WAGGLE_POOL"] == "survey") {
		save(job ".look", look() "\n")
		if (ENVIRON["WAGGLE_BINDING"] != "" && !("verdict" in expected))
			save(job ".expected", expectation())
		save(job ".preview", word "\n" plain(why()) "\n" (verdict == "undecided" ? "" : spell_steps()) "\n" remedy "\n" plain(warning) "\n")
	}
}

function achievement(    text) {
	if (!goal_has(goal, "changes"))
		return join(goal_achievement[goal] "", ", ", prunes ? "keys pruned" : "")
	if (steps ~ /activate/)
		text = goal_achievement[action]
	text = join(text, ", ", reboots == "yes" ? "rebooted" : "")
	text = join(text != "" ? text : new_keys ? "keys replaced" : "", ", ", prunes ? "keys pruned" : "")
	return text != "" ? text : "verified"
}

function spell_steps(    count, list, at, text) {
	count = split(steps, list, " ")
	for (at = 1; at <= count; at++)
		text = join(text, ", ", spell_step(list[at] ""))
	return text
}

function spell_step(step) {
	if (step == "copy" && lacking)
		return "copy " lacking (lacking == 1 ? " path (" : " paths (") spell_size(lacking_bytes) ")"
	if (step == "activate")
		return goal_has(action, "changes") ? step_words[step] " for " action : action
	return step_words[step]
}

function spell_size(bytes,    units, unit) {
	split("B KiB MiB GiB", units, " ")
	for (unit = 1; bytes >= 1024 && unit < 4; unit++)
		bytes /= 1024
	return sprintf(unit > 1 && bytes < 10 ? "%.1f %s" : "%.0f %s", bytes, units[unit])
}

# why(): the reasons for the verdict, with the first few packages that change. A new package
# changes the units that run it too, so units and files are named only when no package changes.
function why(    text, part) {
	if (verdict == "undecided")
		return ("excused" in fact ? "may be offline; " : "") "decided when reached" (reboots == "maybe" ? ", may reboot: " : ": ") unknown
	if (problem != "")
		return problem
	text = changes ? first_few(change, changes) : first_few(part, changed_contents(part))
	return join(join(reasons, "; ", verdict == "change" ? text : ""), "; ", pending)
}

function first_few(list, size,    at, text) {
	for (at = 1; at <= size && at <= 6; at++)
		text = join(text, ", ", list[at] "")
	return size > 6 ? text " and " size - 6 " more" : text
}

function expectation(    text) {
	text = "verdict " verdict "\nsteps " steps "\naction " action "\nreboots " reboots "\n"
	if ("boot-id" in fact)
		text = text "boot-id " fact["boot-id"] "\nrunning " fact["running"] "\nbooted " fact["booted"] "\nprofile " fact["profile"] "\n"
	return text
}

function look(    count, list, at, text, items) {
	text = "\"verdict\":" json(verdict) json_member("action", action) json_member("reboots", reboots) json_member("reason", why()) \
		json_member("hint", remedy) json_member("warning", warning) json_member("outline", verdict == "undecided" ? "" : spell_steps())
	count = split(steps, list, " ")
	for (at = 1; at <= count; at++)
		items = join(items, ",", json(list[at] ""))
	text = text ",\"steps\":[" items "]"
	items = ""
	for (at = 1; at <= changes; at++)
		items = join(items, ",", json(change[at] ""))
	text = text ",\"packages\":[" items "]" sprintf(",\"copyPaths\":%d,\"copyBytes\":%.0f", lacking, lacking_bytes)
	if ("excused" in fact)
		text = text ",\"offline\":true"
	if ("boot-id" in fact)
		text = text ",\"state\":{\"bootId\":" json(fact["boot-id"] "") json_member("running", fact["running"] "") \
			json_member("booted", fact["booted"] "") json_member("profile", fact["profile"] "") "}"
	return "{" text "}"
}
