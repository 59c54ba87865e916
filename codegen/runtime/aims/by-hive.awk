# Aims from the hive: each selected node is to have what the hive says of it.

END {
	choose()
	if (ENVIRON["WAGGLE_REPORT"] != "")
		read_resumed_run()
	if (common["command"] || common["boots"] == "installed")
		keep_main_parts()
	refuse_lacking_kinds()
	for (vertex = 1; vertex <= nodes; vertex++)
		if (vertex in chosen)
			aim_by_hive(vertex)
	write_run(common["goal"] "", common["asked_reboot"] "")
}

function aim_by_hive(vertex) {
	begin_aim()
	# A hold that has not been stored is no success, even on a node that may be offline.
	if (aim["holds"] != "")
		delete is_optional[vertex]
	else if (aim["boots"] != "installed" && aim["command"] != "locked")
		take_hives_system(vertex)
	if (ENVIRON["WAGGLE_REPORT"] != "")
		resume_node(vertex)
	give_aim(vertex)
}

# take_hives_system(vertex): a node whose build has failed has none, and keeps the word "hive".
function take_hives_system(vertex,    at, place) {
	aim["system"] = own[vertex, "system"]
	aim["builds"] = own[vertex, "derivation"]
	aim["platform"] = own[vertex, "platform"]
	if (aim["specialisation"] == "")
		aim["specialisation"] = decode(own[vertex, "specialisation"] "")
	for (at = split("runs boots profile", place, " "); at > 0; at--)
		if (aim[place[at]] == "hive" && aim["system"] != "")
			aim[place[at]] = aim["system"]
}

# refuse_lacking_kinds(): refuses an aim that a chosen node's kind cannot reach.
function refuse_lacking_kinds(    vertex, lacked, left_out, problem) {
	for (vertex = 1; vertex <= nodes; vertex++) {
		if (!(vertex in chosen) || (lacked = lacked_by(vertex)) == "")
			continue
		if (problem == "")
			problem = label[vertex] " is " kind_noun[kind_of(vertex)] ", which has no " lacked
		left_out = join(left_out, ",", "!" literal(exact_name(vertex)))
	}
	if (problem != "")
		refuse(problem "\nhint: no node was changed; to leave out all such nodes, add --on " quote(left_out))
}

function lacked_by(vertex,    lacks, only_reboots) {
	lacks = kind_lacks[kind_of(vertex)]
	only_reboots = common["boots"] == "installed"
	# Under --reboot, a node that never reboots gets a switch.
	if (only_reboots && has_chosen_system(vertex))
		return ""
	if (common["asked_reboot"] == "all")
		return (own[vertex, "reboot"] != "never" || (only_reboots && is_extra_part(vertex))) && index(lacks, " reboot ") ? "reboot" : ""
	return !only_reboots && index(lacks, " " common["goal"] " ") ? "goal " common["goal"] : ""
}

# has_chosen_system(vertex): whether the system of its machine is chosen too.
function has_chosen_system(vertex,    at, mate) {
	for (at = list_mates(vertex, mate); at > 0; at--)
		if (mate[at] in chosen && kind_of(mate[at] "") == "nixos")
			return 1
	return 0
}
