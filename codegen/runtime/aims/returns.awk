# The aim of one node in a rollback, once by-history.awk has chosen the way and the run.

# aim_node(vertex, wants_keys): a run that is taken back before it ends also gets its keys back.
function aim_node(vertex, wants_keys,    at, state) {
	if (now[vertex, "forward-only"] != "")
		return leave_alone(vertex)
	at = last_change(vertex)
	if (at && past[vertex, at, "undoes"] == way " " run) {
		# What this rollback has begun, it finishes as it began.
		state_aimed_at(vertex, at, state)
		return add_aim(vertex, state, systems_of(vertex, at), past[vertex, at, "goal"] "", past[vertex, at, "policy"] != "")
	}
	if (way == "run")
		return undo_release(vertex, wants_keys && now[vertex, "kept-keys"] != "")
	if (!(run in holder_of))
		stop("no node that answers has the run " substr(run, 1, 8) " in its history", "history lists the runs")
	else if ((at = find_state_at(vertex, run, state)))
		go_back_over(vertex, at, state, now[vertex, "running"] " " now[vertex, "profile"], 0)
	else
		stop(label[vertex] ": " uncertainty, "leave the node out with --on, and give it one of its own runs with --to; history lists them")
}

# leave_alone(vertex): says so of a profile that only goes forward, unless it is known to have nothing to undo.
function leave_alone(vertex,    at, state, differs) {
	for (at = 1; at <= entries[vertex] && way == "run"; at++)
		differs += past[vertex, at, "run"] in in_release && gives_system(vertex, at)
	if (way == "to")
		differs = !(run in holder_of) || !find_state_at(vertex, run, state) || state["running"] != now[vertex, "running"]
	if (differs)
		warn(vertex, "it is forwardOnly, so it stays as it is")
	scope = scope " " mark_of(label[vertex] "")
}

function undo_release(vertex, gets_keys,    at, first, own, known, state) {
	for (at = 1; at <= entries[vertex]; at++)
		if (past[vertex, at, "run"] in in_release) {
			own = own ? own : at
			first = first || !(gives_system(vertex, at) || gets_keys) ? first : at
			known = known " " systems_of(vertex, at)
		}
	if (first) {
		state_before(vertex, first, state)
		go_back_over(vertex, first, state, known, gets_keys)
	} else if (own) {
		if (past[vertex, own, "keys"] == "command" && past[vertex, own, "result"] != "rolled-back")
			warn(vertex, "that run changed only its activate command, which stays as it is")
		warn_of_keys(vertex, own)
	} else if (vertex in is_cut && !reaches_back(vertex))
		stop(label[vertex] ": its history does not reach back that far", "leave the node out with --on")
}

# reaches_back(vertex): whether its history reaches back to each run of the release.
function reaches_back(vertex,    id) {
	draw_timeline()
	for (id in in_release)
		if (id in holder_of && !reaches_back_to(vertex, id))
			return 0
	return 1
}

function systems_of(vertex, at) {
	return past[vertex, at, "system"] " " past[vertex, at, "to_profile"] " " past[vertex, at, "from"] " " past[vertex, at, "from_profile"]
}

# go_back_over(vertex, first, state, known, gets_keys): has the node return to that state, over its changes from the first on.
function go_back_over(vertex, first, state, known, gets_keys,    at, present, has_rebooted, is_live, is_installed) {
	if (state["running"] == "")
		return warn(vertex, "it ran no system then, so it stays as it is")
	state_found(vertex, entries[vertex] + 1, present)
	is_live = !runs_alike(state, present)
	is_installed = !boots_alike(state, present)
	# With an aim, a node that has nothing to do could still fail, and hold back those that have.
	if (first > entries[vertex] && !is_live && !is_installed)
		return
	for (at = first; at <= entries[vertex]; at++) {
		has_rebooted += past[vertex, at, "steps"] ~ /reboot|confirm/
		is_live += past[vertex, at, "steps"] ~ /activate/ && past[vertex, at, "action"] != "boot"
		is_installed += past[vertex, at, "steps"] ~ /activate/ && past[vertex, at, "action"] != "test"
	}
	if (!gets_keys)
		warn_of_keys(vertex, first)
	if (state["profile"] != state["running"] && state["profile"] == present["running"])
		warn(vertex, "the system that it leaves was staged before, and so still boots next; --to RUN goes further back")
	add_aim(vertex, state, known, has_rebooted || (is_live && is_installed) ? "switch" : is_live ? "test" : "boot", has_rebooted)
}

# warn_of_keys(vertex, first): names the keys that the changes from the first on have replaced or removed for good.
function warn_of_keys(vertex, first,    at, paths) {
	for (at = first; at <= entries[vertex]; at++)
		if (!index(", " paths ", ", ", " past[vertex, at, "replaced_keys"] ", ") && !(at < entries[vertex] && past[vertex, at + 1, "steps"] ~ /old-keys/))
			paths = join(paths, ", ", past[vertex, at, "replaced_keys"] "")
	if (paths != "")
		warn(vertex, "these keys differ from those that it had then, and a rollback brings none back: " plain(paths))
}

function add_aim(vertex, state, known, goal, has_rebooted,    at, aim) {
	for (at = entries[vertex]; at > 0 && !(past[vertex, at, "system"] == state["running"] && gives_system(vertex, at) && past[vertex, at, "undoes"] != way " " run); )
		at--
	if (at && past[vertex, at, "result"] ~ /^(failed|rolled-back)$/ && state["running"] != now[vertex, "running"])
		warn(vertex, "the system that it goes back to has failed in " describe_run(vertex, at) "; --to RUN goes further back")
	place_state(aim, state)
	if (!is_system_path(aim["runs"] "") || !is_system_path(aim["profile"] "") || !is_system_path(aim["boots"] "") ||
		!is_variant(state["specialisation"] "") || !is_variant(specialisation_of(state["boot"] "")) || goal !~ /^(switch|boot|test)$/)
		stop(label[vertex] ": its history is damaged", "leave the node out with --on, and deploy an earlier commit of the hive to it")
	aim["node"] = label[vertex]
	aim["goal"] = goal
	aim["asked_reboot"] = has_rebooted && may_reboot ? "if-needed" : ""
	aim["replaces"] = known
	aim["replaces_hint"] = "history shows what has happened since; choose a run with --to, or add --force to undo this one all the same"
	findings = findings record_line("aim", aim) "\n"
	scope = scope " " mark_of(label[vertex] "")
}
