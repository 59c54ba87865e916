# Aims from a report: each node that its run has changed is to have its earlier system again.

END {
	choose()
	read_report()
	check_reported_parts()
	choose_way_back()
	for (vertex = 1; vertex <= nodes; vertex++)
		if (vertex in chosen)
			aim_by_report(vertex)
	write_run(common["goal"] "", common["asked_reboot"] "")
}

# choose_way_back(): the run is undone in the way it was done.
function choose_way_back() {
	common["goal"] = common["asked_reboot"] == "all" ? "boot" : "switch"
	if (earlier_run["goal"] == "test" || (earlier_run["goal"] == "boot" && earlier_run["reboot"] == "none")) {
		common["goal"] = earlier_run["goal"]
		common["asked_reboot"] = ""
	} else if (common["asked_reboot"] == "" && earlier_run["reboot"] != "none")
		common["asked_reboot"] = "if-needed"
}

function aim_by_report(vertex,    state, new) {
	state["running"] = earlier_value(vertex, "previousSystem")
	state["specialisation"] = earlier_value(vertex, "previousSpecialisation")
	state["profile"] = earlier_value(vertex, "previousProfile")
	state["boot"] = earlier_value(vertex, "previousBoot")
	new = given_systems(vertex)
	if (state["running"] == "" || new == "" || (state["running"] == new && !has_more_to_undo(vertex, state))) {
		delete chosen[vertex]
		return
	}
	if (own[vertex, "forward-only"] != "") {
		print label[vertex] ": it is forwardOnly, so it stays as it is" > (work "/warnings")
		delete chosen[vertex]
		return
	}
	begin_aim()
	place_state(aim, state)
	if (aim["goal"] == "test")
		place_system(aim, "test", aim["system"] "")
	aim["replaces"] = new
	aim["replaces_hint"] = "roll back the later run first, or add --force"
	give_aim(vertex)
}

# has_more_to_undo(vertex, state): for a node that already ran its new system. An activation may have changed the rest of its state.
function has_more_to_undo(vertex, state) {
	return earlier_value(vertex, "hooksOwed") == "true" || earlier_value(vertex, "steps") ~ /activate/ || (common["goal"] != "test" && state["profile"] != state["running"])
}
