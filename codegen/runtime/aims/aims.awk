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
		if (aim["asked_reboot"] == "all" && aim["copies"])
			place_system(aim, "switch", aim["system"] != "" ? aim["system"] "" : "hive")
	}
	if (kind_family[kind_of(vertex)] != "nixos")
		aim["specialisation"] = aim["installs_loader"] = ""
	aim["keeps_unknown"] = aim["replaces_unknown"] ? "" : own[vertex, "keep-unknown"]
	aim["extras"] = list_extras(vertex)
	keep_aim(vertex, aim)
}

function list_extras(vertex,    list) {
	list = join((vertex, "before") in hook_at ? "before" : "", " ", (vertex, "after") in hook_at ? "after" : "")
	if (aim["keys"] ~ /^(replace|restore)$/ && parts_of[vertex, "key"] != "")
		list = join(list, " ", (vertex, "pre-activation") in key_at ? "early-keys keys" : "keys")
	return join(list, " ", checks[vertex] ? "health" : "")
}
