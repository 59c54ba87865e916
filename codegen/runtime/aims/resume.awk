# Resuming the run of a report.

function read_resumed_run() {
	read_report()
	if (earlier_run["goal"] != common["goal"] || earlier_run["reboot"] != (common["asked_reboot"] == "" ? "none" : common["asked_reboot"]))
		refuse(report_file ": that run had the goal " earlier_run["goal"] " and the reboots \"" earlier_run["reboot"] \
			"\", which this one has not\nhint: resume it with the same goal and flags")
	check_reported_parts()
	if (!("rollback" in earlier_run))
		carry_entries()
}

# resume_node(vertex): adds to aim[] what the earlier runs have finished, and keeps what they
# found on the node for the new report.
function resume_node(vertex,    status, systems) {
	if ("rollback" in earlier_run)
		return
	status = earlier_value(vertex, "status")
	if (status ~ /^(done|unchanged)$/ && earlier_value(vertex, "system") == own[vertex, "system"]) {
		aim["finished"] = status
		aim["finished_steps"] = earlier_value(vertex, "steps")
	}
	if ((systems = given_systems(vertex)) != "")
		node_values[vertex] = node_values[vertex] assign("node_earlier_systems", systems) assign("node_earlier_state", earlier_state(vertex))
	if (earlier_value(vertex, "hooksOwed") == "true")
		node_values[vertex] = node_values[vertex] assign("node_owes", "yes")
}

# earlier_state(vertex): the members of its entry that say what the first run has found.
function earlier_state(vertex,    count, member, at, text) {
	count = split("previousSystem previousSpecialisation previousProfile previousBoot", member, " ")
	for (at = 1; at <= count; at++)
		text = text json_member(member[at] "", earlier_value(vertex, member[at] ""))
	return text
}

# carry_entries(): starts the journal with the earlier report's entries. They stand for
# the nodes that this run does not select, or does not reach.
function carry_entries(    at, node) {
	for (at = 1; at <= json_objects; at++) {
		node = json_object[at]
		if (("nodes", node, "status") in earlier_run)
			print "0\t" json(node) "\t" earlier_entry(node) "\trun-" ENVIRON["WAGGLE_RUN"] > (work "/journal")
	}
}

function earlier_entry(node,    count, list, at, key, value, text) {
	count = split("status step cause hint system previousSystem previousSpecialisation previousProfile previousBoot rebootPending profile steps earlierSystems blockedBy hooksOwed started ended", list, " ")
	for (at = 1; at <= count; at++) {
		key = list[at]
		if (!(("nodes", node, key) in earlier_run))
			continue
		value = earlier_run["nodes", node, key]
		if (key == "steps" || key == "earlierSystems") {
			value = value == "" ? "" : json(value)
			gsub(/ /, "\",\"", value)
			value = "[" value "]"
		} else if (key !~ /^(hooksOwed|started|ended)$/)
			value = json(value)
		else if (value !~ /^(true|[1-9][0-9]*(\.[0-9]+)?)$/)
			continue
		text = join(text, ",", "\"" key "\":" value)
	}
	return "{" text "}"
}
