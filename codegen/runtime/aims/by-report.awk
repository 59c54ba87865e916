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

function aim_by_report(vertex,    old, new) {
	old = earlier_value(vertex, common["goal"] == "boot" && common["asked_reboot"] == "" ? "previousProfile" : "previousSystem")
	new = given_systems(vertex)
	if (old == "" || new == "" || (old == new && earlier_value(vertex, "hooksOwed") != "true")) {
		delete chosen[vertex]
		return
	}
	begin_aim()
	place_system(aim, aim["goal"] "", aim["system"] = old)
	# A report tells only of the link that its run set.
	aim["replaces"] = new
	aim["replaces_hint"] = "roll back the later run first, or add --force"
	give_aim(vertex)
}
