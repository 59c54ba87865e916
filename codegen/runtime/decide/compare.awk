# Compares what a node is with what it should be, and chooses its steps. This is
# the only place that does, for a plan, a dry run and a real run alike.
#
# It sets verdict (unchanged, change, undecided, conflict or stale), steps, action
# and manner (for the activation), reboots (yes, maybe or no) and the reasons. A change
# also gets what its record will owe, and whether it disturbs the node and so obeys limits.

BEGIN {
	split("", has)
	job = ENVIRON["WAGGLE_JOB"]
	goal = ENVIRON["WAGGLE_GOAL"]
	target = ENVIRON["WAGGLE_SYSTEM"]
	force = ENVIRON["WAGGLE_FORCE"] != ""
	# A specialisation's name, "/" for none, or nothing for whichever the node runs.
	wanted_variant = ENVIRON["WAGGLE_VARIANT"] ""
	variant = wanted_variant == "/" ? "" : wanted_variant
	new_keys = ENVIRON["WAGGLE_NEW_KEYS"] != ""
	add_words(has, ENVIRON["WAGGLE_EXTRAS"] "")
	while ((getline line < (job ".expected")) > 0)
		expected[substr(line, 1, index(line " ", " ") - 1)] = after(line, 1)
}

function compare() {
	choose_policy()
	reboots = "no"
	manner = ENVIRON["WAGGLE_UNDONE"] != "" ? "back" : "plain"
	if ("broken" in fact)
		refuse("conflict", fact["broken"] "", fact["advice"] "")
	else if ("unreachable" in fact)
		defer(fact["unreachable"] "", "")
	else if (is_another_nodes())
		refuse("conflict", "this machine is the node " fact["name"] " of the hive",
			"check deployment.targetHost; if the machine is to become this node, add --take-over")
	else if (goal_has(goal, "rolls"))
		choose_command_steps()
	else if (!goal_has(goal, "systems") && !goal_has(goal, "changes"))
		choose_key_steps()
	else if ("holder" in fact && goal_has(goal, "changes"))
		refuse("conflict", ("busy" in fact ? "an activation is still under way for " : "another deploy holds this node: ") fact["holder"], "wait until it has ended")
	else if (goal_has(goal, "keeps"))
		choose_reboot_steps()
	else if (ENVIRON["WAGGLE_UNDONE"] != "" && !("present" in fact))
		refuse("conflict", "its earlier system " target " is gone from the node", "deploy an earlier commit of the hive")
	else if (ENVIRON["WAGGLE_BUILD"] != "" && !("present" in fact))
		defer("it builds its own system", "build")
	else
		choose_steps()
	if (verdict == "change" || steps == "build")
		check_change()
	if ("verdict" in expected && !("unreachable" in fact) && !("broken" in fact) && !("holder" in fact))
		check_expected()
}

# is_another_nodes(): whether the machine's record names another node of the hive. A
# name that the hive no longer has is a rename. What another node was owed is not this one's.
function is_another_nodes(    line, is_in_hive) {
	if (has_own_name())
		return 0
	if (!goal_has(goal, "changes") && !goal_has(goal, "rolls") && !(goal_has(goal, "keys") && ("keys" in has || "prune" in has)))
		return 0
	while ((getline line < (ENVIRON["WAGGLE_WORK"] "/hive-names")) > 0)
		is_in_hive += line "" == fact["name"]
	if (is_in_hive && ENVIRON["WAGGLE_TAKE_OVER"] == "")
		return 1
	warning = is_in_hive ? "it takes over the machine of " fact["name"] : "its machine was deployed as " fact["name"] ", which is not in the hive; that is taken as a rename"
	if (is_in_hive)
		split("", found_owed)
	return 0
}

# has_own_name(): whether the record has no name, or this node's. A profile's two names change
# places when its node gains or loses a system.
function has_own_name() {
	return fact["name"] == "" || fact["name"] == ENVIRON["WAGGLE_LABEL"] "" || fact["name"] == ENVIRON["WAGGLE_SECOND_NAME"] ""
}

# has_checks(runs_target): whether there may be checks for the system that will run.
function has_checks(runs_target) {
	return "health" in has || (runs_target ? (ENVIRON["WAGGLE_UNDONE"] != "" || goal_has(goal, "keeps")) && "target.check" in fact : "check" in fact)
}

# note_owed(changes_system): sets owed, to what this change and earlier ones have to finish.
function note_owed(changes_system,    hooks) {
	hooks = (changes_system && "after" in has) || ("after" in found_owed && (!goal_has(goal, "changes") || "after" in has))
	owed = changes_system || "system" in found_owed ? "system" : ""
	owed = join(owed, " ", new_keys || prunes || "keys" in found_owed ? "keys" : "")
	owed = join(owed, " ", goal_has(goal, "rolls") || ("command" in found_owed && !goal_has(goal, "changes")) ? "command" : "")
	owed = join(owed, " ", hooks ? "after" : "")
	owed = join(owed, " ", hooks && ("drained" in found_owed || (changes_system && "before" in has)) ? "drained" : "")
}

# choose_policy(): sets policy, which is when this node reboots, and action, as it is without a reboot.
function choose_policy(    flag, own) {
	flag = ENVIRON["WAGGLE_REBOOT"]
	own = ENVIRON["WAGGLE_NODE_REBOOT"]
	action = goal
	if (goal_has(goal, "keeps"))
		action = "boot"
	else if (own == "never" && flag == "all")
		action = "switch"
	policy = ENVIRON["WAGGLE_LOCAL"] != "" ? "never" : reboot_policy(goal, flag, own)
}

function defer(why, first_step) {
	verdict = "undecided"
	unknown = why
	steps = first_step
	reboots = policy == "never" ? "no" : "maybe"
}

function refuse(kind, what, fix) {
	verdict = kind
	problem = what
	remedy = fix
	steps = owed = disturbs = ""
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

function choose_steps(    is_running, is_profile, needed, obstacles, will_reboot, activates, again) {
	add_step("copy", !("present" in fact))
	if (!goal_has(goal, "changes")) {
		add_step("activate", goal_has(goal, "rehearses"))
		verdict = steps == "" ? "unchanged" : "change"
		return
	}

	is_running = fact["running"] == target && !("unfinished-live" in fact) && (wanted_variant == "" || fact["variant"] == variant)
	if (is_running && "reactivate" in fact && manner != "back") {
		is_running = 0
		again = fact["reactivate"]
	}
	is_profile = fact["profile"] == target && !("unfinished-boot" in fact)
	needed = reboot_reasons()
	obstacles = live_obstacles()
	if (has_rebooted()) {
		force = 0
		delete has["loader"]
	} else if (policy == "always")
		will_reboot = !is_running || !is_profile || force || needed != ""
	else
		will_reboot = policy == "all" || (policy == "if-needed" && needed obstacles != "")

	if (will_reboot && is_own_machine()) {
		if (verdict == "conflict")
			return
		will_reboot = 0
		if (obstacles != "")
			action = "boot"
		needed = join(join(needed, "; ", obstacles), "; ", "this machine runs the deploy, so reboot it yourself")
	}

	if (will_reboot) {
		reboots = "yes"
		reasons = join(needed, "; ", obstacles)
		if (reasons == "")
			reasons = policy == "all" ? "--reboot" : "deployment.reboot is \"always\""
		if (policy != "all" || ENVIRON["WAGGLE_SPELLED_GOAL"] != "switch" || obstacles != "")
			action = "boot"
		# A node that is not running its profile may have a boot loader that points elsewhere.
		activates = !is_profile || fact["running"] != target || (action == "switch" && !is_running)
	} else {
		activates = (action != "test" && !is_profile) || (action != "boot" && !is_running)
		if (action != "boot" && obstacles != "" && !force)
			return refuse("conflict", "the change cannot be made live: " obstacles, live_remedy())
		if (action != "boot" && manner == "plain" && "described" in fact && changed_inhibitors() != "")
			manner = "forced"
		if (needed != "" && action != "test")
			pending = "reboot pending: " needed
		if (fact["running"] == target && fact["profile"] == target && activates)
			reasons = again != "" ? again : wanted_variant != "" && fact["variant"] != variant ? "" : "its last activation did not succeed"
	}
	if (variant != "" && (will_reboot || action == "boot"))
		return refuse("conflict", "it is to run the specialisation " variant ", but a node boots its base system",
			"boot that with --no-specialisation, and then deploy again")
	if ("loader" in has && (activates = 1))
		reasons = join(reasons, "; ", "installs the boot loader")
	if (activates && (variant != "" || (fact["variant"] != "" && action != "boot")))
		reasons = join(reasons, "; ", variant != "" ? "specialisation " variant : "leaves the specialisation " plain(fact["variant"] ""))
	add_system_steps(activates || force, will_reboot)
	if ((activates || force) && ENVIRON["WAGGLE_UNDONE"] == "")
		warning = join(warning, "; ", earlier_rollback(target) != "" ? earlier_rollback(target) : earlier_generation())
}

# is_own_machine(): whether the node is the deployer, which is never rebooted under a run. That
# is a conflict if other nodes wait for it.
function is_own_machine() {
	if (fact["boot-id"] != ENVIRON["WAGGLE_OWN_BOOT"])
		return 0
	if ((own_reboot = ENVIRON["WAGGLE_AWAITED"]) != "")
		refuse("conflict", "it is this machine, which is never rebooted under a run, but other nodes wait for its reboot",
			"deploy it without its dependents, and reboot it yourself")
	return 1
}

# add_system_steps(activates, will_reboot): adds those two, all that goes around them, and what
# earlier changes have left unfinished.
function add_system_steps(activates, will_reboot,    changes_system, unjudged) {
	changes_system = activates || will_reboot
	weigh_leftovers(will_reboot || action != "boot" || fact["running"] == target)
	if ((unjudged = !changes_system && fact["running"] == target && "on-trial" in fact))
		reasons = "its units have not been seen well since its last change"
	else if ((unjudged = !changes_system && ("system" in found_owed || "keys" in found_owed || "command" in found_owed || "after" in found_owed)))
		reasons = "after" in found_owed && "after" in has ? "its after hooks are owed" : "its last change is unfinished"
	else if (!changes_system && new_keys)
		reasons = "a key is replaced"
	if (prunes)
		reasons = join(reasons, "; ", "removes " leftovers)
	disturbs = changes_system || new_keys || prunes
	note_owed(changes_system)
	if (unjudged && owed == "")
		owed = "system"

	add_step("before", changes_system && ("before" in has))
	add_step("early-keys", activates && ("pre-activation" in has))
	add_step("profile", activates && action != "test" && fact["profile"] != target)
	add_step("activate", activates)
	add_step("reboot", will_reboot)
	add_step("verify", changes_system || unjudged)
	add_step("keys", "keys" in has)
	add_step("health", has_checks(will_reboot || action != "boot"))
	add_step("after", owed ~ /after/)
	verdict = owed != "" ? "change" : "unchanged"
}

function live_remedy() {
	if (ENVIRON["WAGGLE_NODE_REBOOT"] == "never" || ENVIRON["WAGGLE_LOCAL"] != "")
		return "deploy with the goal boot and reboot it yourself, or try anyway with --force"
	return "deploy with --reboot-if-needed, or try anyway with --force"
}

# has_rebooted(): whether the node has had its reboot for this saved plan, or all
# that it needs from the run that is being resumed.
function has_rebooted() {
	if (ENVIRON["WAGGLE_FINISHED"] != "" && fact[action == "boot" && policy == "never" ? "profile" : "running"] == target &&
		(policy != "all" || fact["booted"] == target || fact["booted"] == ""))
		return 1
	if (!("verdict" in expected) || fact["running"] != target || (fact["booted"] != target && fact["booted"] != ""))
		return 0
	if (expected["boot-id"] != "")
		return expected["boot-id"] != fact["boot-id"]
	return ENVIRON["WAGGLE_PLAN"] != "" && ENVIRON["WAGGLE_PLAN"] in rebooted_for
}
