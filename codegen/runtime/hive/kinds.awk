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

function is_extra_part(vertex) {
	return (vertex, "extra") in own
}

# keep_main_parts(): a command or a reboot is for a machine, so a node's main part stands for the others.
function keep_main_parts(    vertex) {
	for (vertex = 1; vertex <= nodes; vertex++)
		if (is_extra_part(vertex) && member_of[own[vertex, "second-name"]] in chosen)
			delete chosen[vertex]
}

# find_turns(): sets turn_of the chosen nodes that share a machine, and lists the exact names.
function find_turns(    vertex) {
	for (vertex = 1; vertex <= nodes; vertex++) {
		if ((vertex, "has-extras") in own)
			print label[vertex] "\n" own[vertex, "second-name"] > (work "/exact-names")
		if ((vertex, "machine") in own && vertex in may_disturb) {
			turn_of[vertex] = " t" member_of[own[vertex, "machine"]]
			save(work "/" substr(turn_of[vertex], 2) ".limit", "1\n\n")
		}
	}
}
