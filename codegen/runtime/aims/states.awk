# A node's earlier states, from its history. A state has "running", "specialisation", "profile" and "boot".

function state_before(vertex, at, state) {
	set_state(state, past[vertex, at, "from"] "", past[vertex, at, "from_specialisation"] "", past[vertex, at, "from_profile"] "", past[vertex, at, "from_boot"] "")
}

function state_after(vertex, at, state) {
	set_state(state, past[vertex, at, "running"] "", past[vertex, at, "last_specialisation"] "", past[vertex, at, "profile"] "", past[vertex, at, "boot"] "")
}

# state_found(vertex, at, state): as that change found the node, or after the last one as it is now.
function state_found(vertex, at, state) {
	if (at <= entries[vertex])
		return state_before(vertex, at, state)
	set_state(state, now[vertex, "running"] "", now[vertex, "specialisation"] "", now[vertex, "profile"] "", now[vertex, "next-boot"] "")
}

# state_aimed_at(vertex, at, state): version 1 has only the system.
function state_aimed_at(vertex, at, state,    goal) {
	goal = past[vertex, at, "moves"] == "" ? past[vertex, at, "goal"] : ""
	set_state(state, past[vertex, at, goal == "boot" ? "from" : "system"] "", past[vertex, at, "specialisation"] "",
		past[vertex, at, goal == "" ? "to_profile" : goal == "test" ? "from_profile" : "system"] "", past[vertex, at, "to_boot"] "")
}

function set_state(state, running, specialisation, profile, boot) {
	state["running"] = running
	state["specialisation"] = specialisation
	state["profile"] = profile
	state["boot"] = boot
}

function runs_alike(one, other) {
	return one["running"] == other["running"] && one["specialisation"] == other["specialisation"]
}

function boots_alike(one, other) {
	return one["profile"] == other["profile"] && (one["boot"] == "" || other["boot"] == "" || one["boot"] == other["boot"])
}

# find_state_at(vertex, id, state): the state of a node while that run went on. Gives the number of its first change
# since, or 0 if that cannot be known, and then sets uncertainty.
function find_state_at(vertex, id, state,    at) {
	if ((vertex, id) in entry_of && past[vertex, entry_of[vertex, id], "result"] != "") {
		state_after(vertex, entry_of[vertex, id] + 0, state)
		return entry_of[vertex, id] + 1
	}
	draw_timeline()
	if ((vertex, id) in entry_of) {
		state_found(vertex, at = entry_of[vertex, id] + 1, state)
		uncertainty = "that run has not recorded how it left the node"
		return at <= entries[vertex] && past[vertex, at, "continues"] != "" ? 0 : at
	}
	for (at = entries[vertex] + 1; at > 1 && order_of(point_of[vertex, at - 1, "end"] + 0, last_point[id] + 0) >= 0; at--)
		if (order_of(point_of[vertex, at - 1, "end"] + 0, first_point[id] + 0) <= 0 && has_changed_state(vertex, at - 1)) {
			uncertainty = "it is not known whether " describe_run(vertex, at - 1) " came before that run"
			return 0
		}
	uncertainty = "its history does not reach back that far"
	return reaches_back_to(vertex, id) && find_state_between(vertex, at, id, state) ? at : 0
}

# reaches_back_to(vertex, id): whether the node's history is whole, or what is left of it begins before that run began.
function reaches_back_to(vertex, id) {
	return !(vertex in is_cut) || (entries[vertex] && order_of(point_of[vertex, 1, "change"] + 0, start_of(id)) < 0)
}

function has_changed_state(vertex, at) {
	return gives_system(vertex, at) || past[vertex, at, "moves"] == "boots" || past[vertex, at, "system"] != past[vertex, at, "from"]
}

# find_state_between(vertex, at, id, state): for a run that came before that change, and after the one before it. Another
# tool may have changed the node too, and then the times of its generations and of its last activation have to tell. Fails if they do not.
function find_state_between(vertex, at, id, state,    left, is_known, earlier, later, low, high, activated, first_change) {
	state_found(vertex, at, state)
	if ((is_known = at > 1 && past[vertex, at - 1, "result"] != ""))
		state_after(vertex, at - 1, left)
	if (at > 1 && at <= entries[vertex] && past[vertex, at, "continues"] != "") {
		uncertainty = "a change of it was unfinished then"
		return is_known && copy_state(left, state)
	}
	earlier = at > 1 ? point_of[vertex, at - 1, "end"] + 0 : 0
	later = at > entries[vertex] ? point_of[vertex, "look"] + 0 : point_of[vertex, at, "change"] + 0
	high = at > entries[vertex] ? top_generation[vertex] + 0 : past[vertex, at, "generation"] + 0
	low = at == 1 ? 1 : is_known ? past[vertex, at - 1, "last_generation"] + 1 : past[vertex, at - 1, "generation"] + 2
	uncertainty = "another tool or a reboot has changed it, and it is not known whether that was before that run"
	if (high < low && (!is_known || (runs_alike(left, state) && boots_alike(left, state))))
		return 1
	if (order_of(later, last_point[id] + 0) < 0)
		return 1
	activated = at > entries[vertex] ? now[vertex, "activated"] "" : past[vertex, at, "activated"] ""
	if ((high < low ? boots_alike(left, state) : state["running"] == state["profile"]) && activated != "" && order_by_clock(activated + 0, earlier, later, last_point[id] + 0) < 0)
		return 1
	if (high >= low && (vertex, high) in made_at && made_of[vertex, high] == state["running"] && state["running"] == state["profile"] &&
		order_by_clock(made_at[vertex, high] + 0, earlier, later, last_point[id] + 0) < 0)
		return 1
	first_change = high >= low ? ((vertex, low) in made_at ? made_at[vertex, low] "" : "") : boots_alike(left, state) ? activated : ""
	# A boot changes a node that was left to boot another system, and only the last boot has a time.
	if (!is_known || first_change == "" || (boot_at[earlier] != boot_at[later] && !boots_what_it_runs(left)))
		return 0
	return order_by_clock(first_change + 0, earlier, later, first_point[id] + 0) > 0 && copy_state(left, state)
}

function boots_what_it_runs(state) {
	return with_specialisation(state["running"] "", state["specialisation"] "") == (state["boot"] != "" ? state["boot"] : state["profile"])
}

function copy_state(from, state) {
	set_state(state, from["running"] "", from["specialisation"] "", from["profile"] "", from["boot"] "")
	return 1
}
