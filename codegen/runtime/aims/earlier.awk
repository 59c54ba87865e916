# An earlier run, by its report. The shell has copied that to "earlier".

BEGIN { report_file = ENVIRON["WAGGLE_REPORT"] }

function read_report(    whole) {
	whole = read_json(work "/earlier", earlier_run)
	if (earlier_run["version"] + 0 > 1)
		refuse(report_file ": the report has version " earlier_run["version"] + 0 ", which is newer than this script reads (1)")
	if (earlier_run["version"] + 0 != 1 || earlier_run["goal"] !~ /^[-a-z]+$/ || "kind" in earlier_run)
		refuse(report_file ": this is not the report of a run\nhint: a run writes one with --report FILE; a script reads it only as UTF-8")
	if (!whole || earlier_run["reboot"] !~ /^(none|all|if-needed)$/)
		refuse(report_file ": the report is cut short or damaged")
}

function check_reported_parts(    vertex) {
	for (vertex in chosen)
		if (("nodes", name[vertex], "status") in earlier_run && earlier_run["nodes", name[vertex], "profile"] "" != profile_of(vertex))
			refuse(report_file ": " label[vertex] " stood for another part of its node in that run\nhint: the command rollback needs no report, and a new apply finishes what is left")
}

# earlier_value(vertex, member): what the report says of a node. A report may have been
# edited, so a system must be a store path, and the rest plain words.
function earlier_value(vertex, member,    value) {
	value = earlier_run["nodes", name[vertex], member]
	if (value != "" && !fits_member(member, value ""))
		refuse(label[vertex] ": the report's \"" member "\" is damaged")
	return value
}

function fits_member(member, value) {
	if (member ~ /^(status|steps|hooksOwed)$/)
		return value ~ /^[-a-z ]+$/
	if (member == "earlierSystems")
		return value ~ /^( ?\/[-+.?=_A-Za-z0-9]+)+$/
	if (member == "previousSpecialisation")
		return is_variant(value)
	return is_system_path(base_of(value)) && is_variant(specialisation_of(value)) && (member == "previousBoot" || value == base_of(value))
}

# given_systems(vertex): the systems that the report's runs have given the node, or may
# have. One that is owed its hooks has something to take back too.
function given_systems(vertex,    status, list, last) {
	status = earlier_value(vertex, "status")
	list = earlier_value(vertex, "earlierSystems")
	last = earlier_value(vertex, "system")
	if (goal_has(earlier_run["goal"] "", "changes") && !index(" " list " ", " " last " ") && (status == "unknown" ||
		earlier_value(vertex, "hooksOwed") == "true" || (status != "rolled-back" && earlier_value(vertex, "steps") ~ /profile|activate|reboot|confirm/)))
		list = join(list, " ", last)
	return list
}
