# An earlier run: its report, for --resume and --rollback, or what undoing.awk has made of the
# nodes' histories.

function read_earlier_run(    file, whole, vertex) {
	if ((file = ENVIRON["WAGGLE_RESUME"] ENVIRON["WAGGLE_UNDO"]) == "")
		return
	whole = read_json(work "/earlier", earlier_run)
	if (earlier_run["version"] + 0 > 1)
		refuse(file ": the report has version " earlier_run["version"] + 0 ", which is newer than this script reads (1)")
	if (earlier_run["version"] + 0 != 1 || earlier_run["goal"] !~ /^[-a-z]+$/ || "kind" in earlier_run)
		refuse(file ": this is not the report of a run\nhint: a run writes one with --report FILE; a script reads it only as UTF-8")
	if (!whole || earlier_run["reboot"] !~ /^(none|all|if-needed)$/)
		refuse(file ": the report is cut short or damaged")
	if (ENVIRON["WAGGLE_UNDO"] != "")
		set_up_rollback()
	else if (earlier_run["goal"] != goal || earlier_run["reboot"] != (reboot == "" ? "none" : reboot))
		refuse(file ": that run had the goal " earlier_run["goal"] " and the reboots \"" earlier_run["reboot"] \
			"\", which this one has not\nhint: resume it with the same goal and flags")
	for (vertex in chosen)
		if (("nodes", name[vertex], "status") in earlier_run && earlier_run["nodes", name[vertex], "profile"] "" != profile_of(vertex))
			refuse(file ": " label[vertex] " stood for another part of its node in that run\nhint: the command rollback needs no report, and a new apply finishes what is left")
	for (vertex = 1; vertex <= nodes; vertex++)
		if (vertex in chosen && ENVIRON["WAGGLE_UNDO"] != "")
			undo_node(vertex)
		else if (vertex in chosen && !("rollback" in earlier_run))
			resume_node(vertex)
	if (ENVIRON["WAGGLE_RESUME"] != "" && !("rollback" in earlier_run))
		carry_entries()
}

# earlier_value(vertex, member): what the report says of a node. A report may have been
# edited, so a system must be a store path, and the rest plain words.
function earlier_value(vertex, member,    value) {
	value = earlier_run["nodes", name[vertex], member]
	if (value != "" && value !~ (member ~ /^(status|steps|hooksOwed)$/ ? "^[-a-z ]+$" : member == "earlierSystems" ? "^( ?/[-+.?=_A-Za-z0-9]+)+$" : "^(/[-+.?=_A-Za-z0-9]+)+$"))
		refuse(label[vertex] ": the report's \"" member "\" is damaged")
	return value
}

# given_systems(vertex): the systems that the report's runs have given the node, or may
# have. One that is owed its hooks has something to take back too.
function given_systems(vertex,    status, list, last) {
	status = earlier_value(vertex, "status")
	list = earlier_value(vertex, "earlierSystems")
	last = earlier_value(vertex, "system")
	if (goal_has(earlier_run["goal"] "", "changes") && !index(" " list " ", " " last " ") && (status == "unknown" ||
		earlier_value(vertex, "hooksOwed") == "true" || (status != "rolled-back" && earlier_value(vertex, "steps") ~ /profile|activate|reboot/)))
		list = join(list, " ", last)
	return list
}

# resume_node(vertex): hands the node's job what the earlier runs knew, so that the new
# report also serves a rollback.
function resume_node(vertex,    status, systems) {
	status = earlier_value(vertex, "status")
	if (status ~ /^(done|unchanged)$/ && earlier_value(vertex, "system") == own[vertex, "system"])
		node_values[vertex] = node_values[vertex] assign("node_finished", status) assign("node_finished_steps", earlier_value(vertex, "steps"))
	if ((systems = given_systems(vertex)) != "")
		node_values[vertex] = node_values[vertex] assign("node_earlier_systems", systems) \
			assign("node_earlier_system", earlier_value(vertex, "previousSystem")) \
			assign("node_earlier_profile", earlier_value(vertex, "previousProfile"))
	if (earlier_value(vertex, "hooksOwed") == "true")
		node_values[vertex] = node_values[vertex] assign("node_owes", "yes")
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
	count = split("status step cause hint system previousSystem previousProfile rebootPending profile steps earlierSystems blockedBy hooksOwed started ended", list, " ")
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
	new = given_systems(vertex)
	if (old == "" || new == "" || (old == new && earlier_value(vertex, "hooksOwed") != "true")) {
		delete chosen[vertex]
		return
	}
	aim_back(vertex, old, new)
}

# aim_back(vertex, old, known): has the node go back to old, if it has one of the known systems.
function aim_back(vertex, old, known) {
	needed[vertex] = ""
	node_values[vertex] = node_values[vertex] assign("node_system", old) assign("node_undone", known) \
		assign("node_derivation", "") assign("node_platform", "") assign("node_failure", "") assign("node_specialisation", "")
}

# read_undoing(): chooses just the nodes that have a line in "undoing", and turns the order round.
function read_undoing(    line, cell, vertex) {
	if (ENVIRON["WAGGLE_UNDOES"] == "" || ENVIRON["WAGGLE_UNDOES"] == "report")
		return
	reversed = transitive = 1
	split("", chosen)
	while ((getline line < (work "/undoing")) > 0) {
		split(line, cell, "\t")
		chosen[vertex = member_of[cell[5]]] = 1
		aim_back(vertex, cell[1] "", cell[2] "")
		node_values[vertex] = node_values[vertex] assign("node_goal", cell[3] "") assign("node_policy", cell[4] "") assign("node_specialisation", cell[6] "")
	}
}
