# What the producers of aims share. One fills aim[] for a node, between begin_aim and give_aim.

BEGIN { read_record("aim", ENVIRON["WAGGLE_AIM"] "", common) }

# begin_aim(): starts from what the command has said of every node.
function begin_aim(    field) {
	split("", aim)
	for (field in common)
		aim[field] = common[field]
}

# give_aim(vertex): applies the node's own options, and keeps the aim for its job.
function give_aim(vertex,    own_reboot) {
	own_reboot = own[vertex, "reboot"] ""
	aim["reboot"] = aim["never_reboots"] ? "never" : reboot_policy(aim["goal"] "", aim["asked_reboot"] "", own_reboot)
	if (own_reboot == "never") {
		aim["never_reboots"] = "yes"
		# Under --reboot, such a node gets its system by a switch.
		if (aim["asked_reboot"] == "all" && aim["copies"] && aim["runs"] == "")
			place_system(aim, "switch", aim["system"] != "" ? aim["system"] "" : "hive")
	}
	if (kind_family[kind_of(vertex)] != "nixos")
		drop_boots()
	else if (!aim["returns"])
		aim["boot_specialisation"] = aim["specialisation"]
	if (!aim["returns"] && aim["system"] != "" && aim["runs"] aim["boots"] != "")
		aim["mark"] = mark_of(label[vertex] "\t" aim["system"] "\t" aim["specialisation"] "\t" \
			(aim["runs"] != "" || aim["reboot"] == "all") (aim["boots"] != ""))
	aim["keeps_unknown"] = aim["replaces_unknown"] ? "" : own[vertex, "keep-unknown"]
	if (aim["skips_hooks"])
		drop_hooks(vertex)
	aim["extras"] = list_extras(vertex, aim["skips_hooks"] "")
	aim["jump_host"] = own[vertex, "jump-host"]
	aim["trial"] = trial_seconds(vertex)
	keep_aim(vertex, aim)
}

# trial_seconds(vertex): the time for a boot, for the keys, for its units and for its checks. Without magicRollback, a node of
# deploy-rs may be out of reach after a good change.
function trial_seconds(vertex) {
	if (own[vertex, "rollback-timeout"] == "" || own[vertex, "rolls-back-on"] == "failure")
		return ""
	return sprintf("%.0f", own[vertex, "reboot-timeout"] + own[vertex, "rollback-timeout"] + \
		own[vertex, "health-timeout"] * (1 + (checks[vertex] > 0) + (aim["extras"] ~ /parts/)))
}

# drop_boots(): without a next boot, a profile that differs from what runs is only a failed try.
function drop_boots() {
	aim["specialisation"] = aim["boot_specialisation"] = aim["installs_loader"] = ""
	if (aim["returns"])
		place_system(aim, aim["goal"] = "switch", aim["system"] "")
}

# drop_hooks(vertex): without its duringReboot hooks, a node might never come back.
function drop_hooks(vertex,    count, list, at) {
	count = split(parts_of[vertex, "hook"], list, " ")
	parts_of[vertex, "hook"] = ""
	for (at = 1; at <= count; at++)
		if (moment_of[list[at] ".hook"] == "duringReboot")
			parts_of[vertex, "hook"] = parts_of[vertex, "hook"] " " list[at]
	if (parts_of[vertex, "hook"] == "")
		delete hive_files[vertex]
}

function list_extras(vertex, skips_hooks,    list, mate) {
	list = join((vertex, "before") in hook_at && !skips_hooks ? "before" : "", " ", (vertex, "after") in hook_at ? (skips_hooks ? "put-off" : "after") : "")
	if (aim["keys"] ~ /^(replace|restore)$/ && parts_of[vertex, "key"] != "")
		list = join(list, " ", (vertex, "pre-activation") in key_at ? "early-keys keys" : "keys")
	if (aim["reboot"] != "never" && kind_of(vertex) == "nixos" && list_mates(vertex, mate))
		list = join(list, " ", "parts")
	return join(list, " ", checks[vertex] ? "health" : "")
}
