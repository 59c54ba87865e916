# Aims from the nodes' histories. Reads those of the nodes whose vertices are its input, and chooses what a rollback does.
#
#   undoes    "run ID" or "to ID"
#   aims      an aim for each node that goes back
#   unread    the nodes that did not answer, and had to
#   unseen    why the run that was chosen may not be the newest

BEGIN {
	work = ENVIRON["WAGGLE_WORK"]
	while ((getline line < (work "/names")) > 0) {
		split(line, cell, "\t")
		label[cell[1]] = cell[3]
	}
}

{ read_node(node[++nodes] = $1) }

END {
	split(ENVIRON["WAGGLE_CHOICE"], choice, " ")
	if ((way = choice[1]) != "")
		run = complete(choice[2] "")
	else
		choose_newest()
	print (way == "to" ? "Going back to how " name_run(run) " left the nodes" : "Undoing " name_run(run))
	for (at = 1; at <= nodes; at++)
		if (!(node[at] in problem))
			aim_node(node[at] "")
	for (at = 1; at <= nodes; at++)
		if (node[at] in problem) {
			warn(node[at] "", "it cannot be looked at, so it may still have to go back: " problem[node[at]])
			unread = unread (node[at] in excused ? "" : label[node[at]] "\n")
		}
	save(work "/undoes", way " " run "\n")
	save(work "/aims", aims)
	save(work "/unread", unread)
	save(work "/unseen", unseen == "" ? "" : "a newer run may have changed only nodes that are offline: " unseen "\n")
	save(work "/warnings", warnings)
}

function read_node(vertex,    file, line, word, at) {
	file = work "/" vertex ".facts"
	while ((getline line < file) > 0) {
		split(line, word, " ")
		if (word[2] == "entry")
			add_entry(vertex, after(line, 2))
		else if (word[2] == "unreachable" || word[2] == "broken")
			problem[vertex] = plain(after(line, 2))
		else if (word[2] == "excused")
			excused[vertex] = 1
		else
			now[vertex, word[2]] = word[3] ""
	}
	close(file)
	if (!(vertex in problem) && now[vertex, "end"] != "0")
		problem[vertex] = "the look at it was cut short"
	for (at = 1; at <= entries[vertex]; at++) {
		holder_of[past[vertex, at, "run"]] = vertex
		if (past[vertex, at, "undoes"] != "")
			is_named[after(past[vertex, at, "undoes"] "", 1)] = 1
	}
}

function stop(text, hint) {
	print "error: " text "\nhint: " hint
	exit 2
}

function warn(vertex, text) {
	warnings = warnings label[vertex] ": " text "\n"
}

function field_of(id, field) {
	return past[holder_of[id], entry_of[holder_of[id], id], field]
}

function name_run(id) {
	return id in holder_of ? describe_run(holder_of[id] "", entry_of[holder_of[id], id] + 0) : "run " substr(id, 1, 8)
}

# complete(start): the whole id of the run. A whole one need not be known, as its nodes may be offline.
function complete(start,    id, found, count) {
	for (id in holder_of)
		if (index(id, start) == 1 && ++count)
			found = id
	if (count > 1)
		stop("the ids of " count " runs start with " start, "give more of the id")
	if (!count && way == "run" && length(start) == 16 && (start in is_named || has_problems()))
		return start
	if (!count)
		stop("no selected node that answers has the run " start " in its history", "history lists the runs; select a node that this run has changed too")
	return found
}

function has_problems(    vertex) {
	for (vertex in problem)
		return 1
	return 0
}

# counts(vertex, at): a reboot, a command, or a run that only judged the node again leaves nothing to undo.
function counts(vertex, at) {
	return gives_system(vertex, at) || past[vertex, at, "undoes"] != "" || past[vertex, at, "keys"] != ""
}

# choose_newest(): sets way and run. The order on each node counts before the deployers' clocks.
function choose_newest(    k, vertex, at, last, is_followed, is_last, id, rank, best) {
	for (k = 1; k <= nodes; k++) {
		last = ""
		for (at = 1; at <= entries[vertex = node[k]]; at++)
			if (counts(vertex, at)) {
				is_followed[last] = 1
				last = past[vertex, at, "run"]
			}
		if (last != "")
			is_last[last] = 1
	}
	for (id in is_last)
		if ((rank = (id in is_followed ? "a" : "b") field_of(id, "time") id) > best) {
			best = rank
			run = id
		}
	for (k = 1; k <= nodes; k++)
		if (node[k] in problem && node[k] in excused)
			unseen = join(unseen, ", ", label[node[k]] "")
		else if (node[k] in problem)
			stop(label[node[k]] " cannot be looked at, so the newest run is not known: " problem[node[k]],
				(run == "" ? "" : "of the other nodes' runs, the newest is " name_run(run) "; ") "name a run with --run, or leave the node out with --on")
	if (run == "")
		stop("no selected node has a run in its history that a rollback could undo", "deploy an earlier commit of the hive")
	way = "run"
	if (field_of(run, "undoes") == "report")
		stop("the newest is " name_run(run) ", which is a rollback by a report", "finish it with apply --rollback and that report, or go elsewhere with --to")
	else if (field_of(run, "undoes") != "")
		continue_rollback()
	else if (!gives_any_system(run) && field_of(run, "keys") == "command")
		stop("the newest is " name_run(run) ", which changed only an activate command, and a rollback cannot bring that back",
			"deploy an earlier commit of the hive; to undo a run before it, name that with --run")
	else if (!gives_any_system(run))
		stop("the newest is " name_run(run) ", which changed only keys, and a rollback cannot bring those back",
			"upload the earlier keys; to undo a run before it, name that with --run")
}

function continue_rollback(    word) {
	print "The newest is " name_run(run) ", a rollback, so this finishes it. --to RUN goes further back."
	split(field_of(run, "undoes"), word, " ")
	way = word[1]
	run = word[2] ""
}

function gives_any_system(id,    k) {
	for (k = 1; k <= nodes; k++)
		if ((node[k], id) in entry_of && gives_system(node[k] "", entry_of[node[k], id] + 0))
			return 1
	return 0
}

function aim_node(vertex,    at, own) {
	for (at = entries[vertex]; at > 0 && !counts(vertex, at); )
		at--
	own = (vertex, run) in entry_of ? entry_of[vertex, run] : 0
	# What this rollback has begun, it finishes as it began.
	if (at && past[vertex, at, "undoes"] == way " " run)
		add_aim(vertex, past[vertex, at, "system"] "", systems_of(vertex, at), past[vertex, at, "goal"] "", past[vertex, at, "policy"] != "", past[vertex, at, "specialisation"] "")
	else if (way == "to")
		aim_at_end_of_run(vertex, own)
	else if (own && gives_system(vertex, own))
		aim_at(vertex, own, past[vertex, own, "from"] "", past[vertex, own, "from_profile"] "", systems_of(vertex, own), past[vertex, own, "from_specialisation"] "")
	else if (own && past[vertex, own, "keys"] == "command" && past[vertex, own, "result"] != "rolled-back")
		warn(vertex, "that run changed only its activate command, which stays as it is")
}

function systems_of(vertex, at) {
	return past[vertex, at, "system"] " " past[vertex, at, "from"] " " past[vertex, at, "from_profile"]
}

# aim_at_end_of_run(vertex, own): a node that the run did not change was as its next change found it.
function aim_at_end_of_run(vertex, own,    at, present) {
	present = now[vertex, "running"] " " now[vertex, "profile"]
	if (own && past[vertex, own, "result"] != "")
		return aim_at(vertex, own + 1, past[vertex, own, "running"] "", past[vertex, own, "profile"] "", present, past[vertex, own, "last_specialisation"] "")
	if (!own && !(run in holder_of))
		stop("no selected node has the run " substr(run, 1, 8) " in its history", "select a node that this run has changed too")
	for (at = own + 1; !own && at <= entries[vertex] && past[vertex, at, "time"] < field_of(run, "time"); )
		at++
	if (at == 1 && vertex in is_cut)
		stop(label[vertex] ": its history does not reach back to " name_run(run), "leave the node out with --on")
	if (at <= entries[vertex])
		aim_at(vertex, at, past[vertex, at, "from"] "", past[vertex, at, "from_profile"] "", present, past[vertex, at, "from_specialisation"] "")
}

# aim_at(vertex, first, running, profile, known, specialisation): has the node return to those two systems, over its
# changes from the first on. One activation cannot set two, so then the running one wins.
function aim_at(vertex, first, running, profile, known, specialisation,    at, has_rebooted, was_live, was_installed) {
	for (at = first; at <= entries[vertex]; at++) {
		has_rebooted += past[vertex, at, "steps"] ~ /reboot/
		was_live += past[vertex, at, "steps"] ~ /activate/ && past[vertex, at, "action"] != "boot"
		was_installed += past[vertex, at, "steps"] ~ /activate/ && past[vertex, at, "action"] != "test"
	}
	if (profile == "")
		profile = running
	if (running == "")
		return warn(vertex, "it ran no system then, so it stays as it is")
	if (now[vertex, "running"] == running && !was_live && !has_rebooted)
		return add_aim(vertex, profile, known " " running, "boot", 0, "")
	if (now[vertex, "profile"] == profile && !was_installed && !has_rebooted)
		return add_aim(vertex, running, known, "test", 0, specialisation)
	if (running != profile)
		warn(vertex, "it was to boot " profile " next, and will now boot the system that it ran")
	if (has_rebooted && specialisation != "")
		warn(vertex, "it goes back to its base system, and not to the specialisation " plain(specialisation) ", as it may have to reboot")
	add_aim(vertex, running, known, "switch", has_rebooted, has_rebooted ? "" : specialisation)
}

function add_aim(vertex, old, known, action, may_reboot, specialisation,    at, aim) {
	for (at = entries[vertex]; at > 0 && !(past[vertex, at, "system"] == old && gives_system(vertex, at) && past[vertex, at, "undoes"] != way " " run); )
		at--
	if (at && past[vertex, at, "result"] ~ /^(failed|rolled-back)$/ && old != now[vertex, "running"])
		warn(vertex, "the system that it goes back to has failed in " describe_run(vertex, at) "; --to RUN goes further back")
	if (old !~ /^(\/[-+.?=_A-Za-z0-9]+)+$/ || action !~ /^(switch|boot|test)$/)
		stop(label[vertex] ": its history is damaged", "leave the node out with --on, and deploy an earlier commit of the hive to it")
	aim["node"] = label[vertex]
	place_system(aim, aim["goal"] = action, aim["system"] = old)
	aim["specialisation"] = action == "boot" ? "" : specialisation == "" || may_reboot ? "/" : specialisation
	aim["asked_reboot"] = may_reboot && ENVIRON["WAGGLE_MAY_REBOOT"] != "" ? "if-needed" : ""
	aim["replaces"] = known
	aim["replaces_both"] = "yes"
	aim["replaces_hint"] = "history shows what has happened since; choose a run with --to, or add --force to undo this one all the same"
	aims = aims record_line("aim", aim) "\n"
}
