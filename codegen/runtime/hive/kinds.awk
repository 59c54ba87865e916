# The kinds of the chosen nodes, by the table that node/README.md describes, and the parts of one node.

BEGIN {
	while ((getline table_line < (ENVIRON["WAGGLE_WORK"] "/kinds.txt")) > 0) {
		split(table_line, table_cell, "[|]")
		kind_family[table_cell[1]] = substr(table_cell[3], 1, index(table_cell[3] " ", " ") - 1)
		kind_lacks[table_cell[1]] = " " table_cell[4] " "
		kind_noun[table_cell[1]] = table_cell[5]
	}
}

function kind_of(vertex) {
	return (vertex, "kind") in own ? own[vertex, "kind"] : "nixos"
}

# profile_of(vertex): the name of its profile, or nothing for a system.
function profile_of(vertex) {
	return kind_of(vertex) ~ /^(nixos|darwin)$/ ? "" : decode(own[vertex, "profile"] "")
}

# exact_name(vertex): a name that selects no other part of the same node.
function exact_name(vertex) {
	return (vertex, "has-extras") in own ? second_name[vertex] : name[vertex]
}

# weigh_kinds(): refuses a goal that a chosen node does not have, and sets turn_of those that share a machine.
function weigh_kinds(    vertex, lacked, left_out, problem) {
	for (vertex = 1; vertex <= nodes; vertex++) {
		if ((vertex, "has-extras") in own)
			print label[vertex] "\n" own[vertex, "second-name"] > (work "/exact-names")
		# A command or a reboot is for a machine, so a node's main part stands for the others.
		if ((goal_has(goal, "command") || goal_has(goal, "keeps")) && (vertex, "extra") in own && member_of[own[vertex, "second-name"]] in chosen)
			delete chosen[vertex]
		if (!(vertex in chosen))
			continue
		if ((lacked = lacked_goal(vertex)) != "") {
			if (problem == "")
				problem = label[vertex] " is " kind_noun[kind_of(vertex)] ", which has no " lacked
			left_out = join(left_out, ",", "!" literal(exact_name(vertex)))
		}
		if ((vertex, "machine") in own && (goal_has(goal, "keys") || goal_has(goal, "rolls"))) {
			turn_of[vertex] = " t" member_of[own[vertex, "machine"]]
			save(work "/" substr(turn_of[vertex], 2) ".limit", "1\n\n")
		}
	}
	if (problem != "")
		refuse(problem "\nhint: no node was changed; to leave out all such nodes, add --on " quote(left_out))
}

# lacked_goal(vertex): what the run asks of the node that its kind cannot do. A rollback asks only what was done before.
function lacked_goal(vertex,    lacks) {
	lacks = kind_lacks[kind_of(vertex)]
	if (ENVIRON["WAGGLE_UNDOES"] ENVIRON["WAGGLE_UNDO"] != "" && !goal_has(goal, "apart"))
		return ""
	# Under --reboot, a node that never reboots gets a switch.
	if (reboot == "all")
		return (own[vertex, "reboot"] != "never" || (goal_has(goal, "keeps") && (vertex, "extra") in own)) && index(lacks, " reboot ") ? "reboot" : ""
	return !goal_has(goal, "keeps") && index(lacks, " " goal " ") ? "goal " goal : ""
}
