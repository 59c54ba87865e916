# The report of an earlier run, for --resume and --rollback.

function read_earlier_run(    file, whole, vertex) {
	if ((file = ENVIRON["WAGGLE_RESUME"] ENVIRON["WAGGLE_UNDO"]) == "")
		return
	whole = read_json(work "/earlier", earlier_run)
	if (earlier_run["version"] + 0 > 1)
		refuse(file ": the report has version " earlier_run["version"] + 0 ", which is newer than this script reads (1)")
	if (earlier_run["version"] + 0 != 1 || earlier_run["goal"] !~ /^[-a-z]+$/ || "kind" in earlier_run)
		refuse(file ": this is not the report of a run\nhint: a run writes one with --report FILE")
	if (!whole || earlier_run["reboot"] !~ /^(none|all|if-needed)$/)
		refuse(file ": the report is cut short or damaged")
	if (ENVIRON["WAGGLE_UNDO"] != "")
		set_up_rollback()
	else if (earlier_run["goal"] != goal || earlier_run["reboot"] != (reboot == "" ? "none" : reboot))
		refuse(file ": that run had the goal " earlier_run["goal"] " and the reboots \"" earlier_run["reboot"] \
			"\", which this one has not\nhint: resume it with the same goal and flags")
	for (vertex = 1; vertex <= nodes; vertex++)
		if (vertex in chosen && ENVIRON["WAGGLE_UNDO"] != "")
			undo_node(vertex)
		else if (vertex in chosen)
			resume_node(vertex)
}

# earlier_value(vertex, member): what the report says of a node. A report may have been
# edited, so a system must be a store path, and the rest plain words.
function earlier_value(vertex, member,    value) {
	value = earlier_run["nodes", name[vertex], member]
	if (value != "" && value !~ (member ~ /^(status|steps)$/ ? "^[-a-z ]+$" : "^(/[-+.?=_A-Za-z0-9]+)+$"))
		refuse(label[vertex] ": the report's \"" member "\" is damaged")
	return value
}

# resume_node(vertex): gives a finished node its result again, so that the new report
# also serves a rollback.
function resume_node(vertex,    status) {
	status = earlier_value(vertex, "status")
	if (status ~ /^(done|unchanged)$/ && earlier_value(vertex, "system") == own[vertex, "system"])
		resumed[vertex] = status "\n\nin the earlier run\n\n\n\n" earlier_value(vertex, "previousSystem") "\n" \
			earlier_value(vertex, "previousProfile") "\n" earlier_value(vertex, "steps") "\n\n"
}

# set_up_rollback(): turns the order round, and undoes the run in the way it was done.
function set_up_rollback() {
	reversed = transitive = 1
	if (earlier_run["goal"] == "test" || (earlier_run["goal"] == "boot" && earlier_run["reboot"] == "none")) {
		goal = earlier_run["goal"]
		reboot = ""
	} else if (reboot == "" && earlier_run["reboot"] != "none")
		reboot = "if-needed"
}

# undo_node(vertex): aims a node at its earlier system, or leaves it out.
function undo_node(vertex,    old, new) {
	old = earlier_value(vertex, goal == "boot" && reboot == "" ? "previousProfile" : "previousSystem")
	new = earlier_value(vertex, "system")
	if (earlier_run["goal"] == "dry-activate" || earlier_value(vertex, "steps") !~ /profile|activate|reboot/ || \
		earlier_value(vertex, "status") == "rolled-back" || old == "" || old == new) {
		delete chosen[vertex]
		return
	}
	needed[vertex] = ""
	node_values[vertex] = node_values[vertex] assign("node_system", old) assign("node_undone", new) \
		assign("node_derivation", "") assign("node_platform", "") assign("node_failure", "")
}
