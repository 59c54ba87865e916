# Compares what a node is with its aim, and chooses its steps. This is the only place that
# does, for a plan, a dry run and a real run alike.
#
# It reads aim[], fact[] and expected[], and sets the variables that reset_choice lists.

$1 == "waggle" && $2 == "entry" { add_entry("", after($0, 2)) }

function reset_choice() {
	verdict = steps = action = mode = next_specialisation = reboots = owed = disturbs = to_running = to_profile = to_boot = ""
	problem = remedy = own_reboot = reasons = pending = warning = unknown = ""
	to_try = fallback = has_timer = protection = rescue = lacks_room = unjudged = ""
	prunes = 0
	split("", is_chosen)
	split("", has)
	add_words(has, aim["extras"] "")
	target = aim["boots"] == "installed" ? fact["installed"] "" : aim["system"] ""
}

function compare() {
	reset_choice()
	reboots = "no"
	action = first_action()
	mode = aim["returns"] ? "back" : "plain"
	next_specialisation = aim["specialisation"] == "/" ? "" : aim["specialisation"] ""
	if ("broken" in fact)
		refuse("conflict", fact["broken"] "", fact["advice"] "")
	else if ("unreachable" in fact)
		defer(fact["unreachable"] "", "")
	else if (is_another_nodes())
		refuse("conflict", "this machine is the node " fact["name"] " of the hive",
			"check deployment.targetHost; if the machine is to become this node, add --take-over")
	else if ("holder" in fact && (moves_systems() || aim["command"]))
		refuse("conflict", ("busy" in fact ? "an activation is still under way for " : "another deploy holds this node: ") fact["holder"], "wait until it has ended")
	else {
		choose_steps()
		heed_hold()
	}
	if (verdict == "change" || steps == "build")
		check_change()
	if (verdict == "change")
		check_commits()
	if (verdict == "change")
		check_room()
	if (aim["holds"] != "" && aim["returns"] && verdict != "conflict" && verdict != "undecided" && add_step("hold", 1))
		verdict = "change"
	if (verdict != "conflict" && !("confirm" in is_chosen && !("arm" in is_chosen)))
		warning = join(warning, "; ", describe_trial())
	if ("verdict" in expected && !("unreachable" in fact) && !("broken" in fact) && !("holder" in fact))
		check_expected()
}

function choose_steps() {
	if (aim["holds"] != "" && !aim["returns"])
		choose_hold_steps()
	else if (aim["command"])
		choose_command_steps()
	else if (!aim["copies"] && !moves_systems())
		choose_key_steps()
	else if (aim["boots"] == "installed")
		choose_reboot_steps()
	else if (aim["returns"] && (!("present" in fact) || "gone" in fact))
		refuse("conflict", "its earlier system " ("present" in fact ? fact["gone"] : target) " is gone from the node", "deploy an earlier commit of the hive")
	else if (!aim["returns"] && "unwrapped" in fact)
		refuse("conflict", "its path " target " has no deploy-rs-activate", "wrap it with one of deploy-rs.lib.PLATFORM.activate, such as activate.nixos")
	else if (aim["builds"] && !("present" in fact))
		defer("it builds its own system", "build")
	else if (moves_systems())
		choose_system_steps()
	else
		choose_store_steps()
}

# moves_systems(): whether the aim says what the node is to run or to boot.
function moves_systems() {
	return aim["runs"] aim["boots"] != ""
}

# first_action(): the activation that reaches the aim without a reboot.
function first_action() {
	if (aim["runs"] != "")
		return aim["boots"] != "" ? "switch" : "test"
	return aim["boots"] != "" ? "boot" : aim["rehearses"] ? "dry-activate" : aim["goal"] ""
}

# is_another_nodes(): whether the machine's record names another node of the hive. A
# name that the hive no longer has is a rename. What another node was owed is not this one's.
function is_another_nodes(    is_in_hive) {
	if (!("other-name" in fact) || !(moves_systems() || aim["command"] || "keys" in has || aim["prunes"] || aim["holds"] != ""))
		return 0
	is_in_hive = fact["other-name"] == "in-hive"
	if (is_in_hive && !aim["takes_over"])
		return 1
	warning = is_in_hive ? "it takes over the machine of " fact["name"] : "its machine was deployed as " fact["name"] ", which is not in the hive; that is taken as a rename"
	if (is_in_hive)
		split("", found_owed)
	return 0
}

# has_checks(runs_target): whether there may be checks for the system that will run.
function has_checks(runs_target) {
	return "health" in has || (runs_target ? aim["checks"] != "hive" && "target.check" in fact : "check" in fact)
}

# note_owed(changes_system): sets owed, to what this change and earlier ones have to finish.
function note_owed(changes_system,    hooks) {
	hooks = (changes_system && "after" in has) || ("after" in found_owed && (!moves_systems() || "after" in has || ("put-off" in has && "drained" in found_owed)))
	owed = changes_system || "system" in found_owed ? "system" : ""
	owed = join(owed, " ", changes_keys() || "keys" in found_owed ? "keys" : "")
	owed = join(owed, " ", "parts" in is_chosen || ("parts" in found_owed && !moves_systems()) ? "parts" : "")
	owed = join(owed, " ", aim["command"] || ("command" in found_owed && !moves_systems()) ? "command" : "")
	owed = join(owed, " ", hooks ? "after" : "")
	owed = join(owed, " ", hooks && ("drained" in found_owed || (changes_system && "before" in has)) ? "drained" : "")
}

function defer(why, first_step) {
	verdict = "undecided"
	unknown = why
	steps = first_step
	reboots = aim["reboot"] == "never" ? "no" : "maybe"
}

function refuse(kind, what, fix) {
	verdict = kind
	problem = what
	remedy = fix
	steps = owed = disturbs = protection = ""
	reboots = "no"
}

# add_step(step, wanted): the steps stand in the order of their table.
function add_step(step, wanted,    at) {
	if (!wanted)
		return 0
	is_chosen[step] = 1
	steps = ""
	for (at = 1; at <= step_count; at++)
		if (step_name[at] in is_chosen)
			steps = join(steps, " ", step_name[at] "")
	return 1
}

# choose_store_steps(): for an aim that only puts a system into the store.
function choose_store_steps() {
	add_step("copy", !("present" in fact))
	add_step("activate", aim["rehearses"] != "")
	verdict = steps == "" ? "unchanged" : "change"
}
