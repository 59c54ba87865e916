# The parts of one node, and of one machine. Their names come derived, from hive/part.go.

# read_name_field(vertex, field, value): keeps the value if it is one of a node's names, and says so.
function read_name_field(vertex, field, value,    spelling) {
	if (field ~ /^known-(if|else)$/) {
		spelling = substr(value, 1, index(value, " ") - 1)
		value = after(value, 1)
	}
	if (field == "known-as" || field == "known-if") {
		add_selector_key(vertex, decode(value), spelling "", 0)
		own_names[vertex] = own_names[vertex] value "\n"
	} else if (field == "known-else")
		add_selector_key(vertex, decode(value), spelling, 1)
	else if (field == "main-part")
		own[vertex, field] = value
	else if (field == "exact-name") {
		own[vertex, field] = value
		print label[vertex] "\n" value > (work "/exact-names")
	} else
		return 0
	return 1
}

# add_usual_name(field, value): such a line has only the ending that follows a node's own name.
function add_usual_name(field, value) {
	usual_field[++usual_names] = field
	usual_start[usual_names] = substr(value, 1, index(value, " "))
	usual_ending[usual_names] = substr(value, index(value, " ") + 1)
}

# give_usual_names(): for the nodes that list none.
function give_usual_names(    vertex, at) {
	for (vertex = 1; vertex <= nodes; vertex++)
		if (!(vertex in own_names))
			for (at = 1; at <= usual_names; at++)
				read_name_field(vertex, usual_field[at] "", usual_start[at] label[vertex] usual_ending[at])
}

# exact_name(vertex): a name that selects no other part of the same node.
function exact_name(vertex) {
	return (vertex, "exact-name") in own ? decode(own[vertex, "exact-name"] "") : name[vertex]
}

function is_extra_part(vertex) {
	return (vertex, "main-part") in own
}

# keep_main_parts(): a command or a reboot is for a machine, so a node's main part stands for the others.
# Those that wait for one of these wait for it.
function keep_main_parts(    vertex) {
	for (vertex = 1; vertex <= nodes; vertex++)
		if (vertex in chosen && is_extra_part(vertex) && member_of[own[vertex, "main-part"]] in chosen) {
			delete chosen[vertex]
			is_covered[vertex] = 1
		}
}

# machine_of(vertex): the vertex that stands for its machine.
function machine_of(vertex) {
	return (vertex, "machine") in own ? member_of[own[vertex, "machine"]] "" : vertex ""
}

# list_mates(vertex, mate): fills mate[1..] with the other parts on its machine. Returns their number.
function list_mates(vertex, mate,    count, at, part, mates) {
	count = (vertex, "machine") in own ? split(parts_on[own[vertex, "machine"]], part, " ") : 0
	for (at = 1; at <= count; at++)
		if (part[at] "" != vertex "")
			mate[++mates] = part[at] ""
	return mates + 0
}

# find_turns(): sets turn_of the chosen nodes that share a machine.
function find_turns(    vertex) {
	for (vertex = 1; vertex <= nodes; vertex++)
		if ((vertex, "machine") in own && vertex in may_disturb) {
			turn_of[vertex] = " t" machine_of(vertex)
			save(work "/" substr(turn_of[vertex], 2) ".limit", "1\n\n")
		}
}
