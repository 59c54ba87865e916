# The steps that give a node the system which it is to run or to boot.

function choose_system_steps(    is_running, is_profile, needed, obstacles, will_reboot, activates, again, is_due, force) {
	add_step("copy", !("present" in fact))
	is_running = fact["running"] == aimed("runs") && !("unfinished-live" in fact) && (aim["specialisation"] == "" || fact["specialisation"] == next_specialisation)
	if (is_running && "reactivate" in fact && !aim["returns"]) {
		is_running = 0
		again = fact["reactivate"]
	}
	is_profile = fact["profile"] == aimed("profile") && !("unfinished-boot" in fact)
	needed = reboot_reasons()
	obstacles = live_obstacles()
	is_due = !has_rebooted()
	force = is_forced()
	if (is_due && aim["reboot"] == "always")
		will_reboot = !is_running || !is_profile || force || needed != ""
	else if (is_due)
		will_reboot = aim["reboot"] == "all" || (aim["reboot"] == "if-needed" && needed obstacles != "")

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
			reasons = aim["reboot"] == "all" ? "--reboot" : "deployment.reboot is \"always\""
		if (aim["reboot"] != "all" || !aim["switches_first"] || obstacles != "")
			action = "boot"
		# A node that is not running its profile may have a boot loader that points elsewhere.
		activates = !is_profile || fact["running"] != target || (action == "switch" && !is_running)
	} else {
		activates = (action != "test" && !is_profile) || (action != "boot" && !is_running)
		if (action != "boot" && obstacles != "" && !force)
			return refuse("conflict", "the change cannot be made live: " obstacles, live_remedy())
		if (action != "boot" && mode == "plain" && "described" in fact && changed_inhibitors() != "")
			mode = "forced"
		if (needed != "" && action != "test")
			pending = "reboot pending: " needed
		if (fact["running"] == target && fact["profile"] == target && activates)
			reasons = again != "" ? again : aim["specialisation"] != "" && fact["specialisation"] != next_specialisation ? "" : "its last activation did not succeed"
	}
	if (next_specialisation != "" && (will_reboot || action == "boot"))
		return refuse("conflict", "it is to run the specialisation " next_specialisation ", but a node boots its base system",
			"boot that with --no-specialisation, and then deploy again")
	if (aim["installs_loader"] && is_due) {
		activates = 1
		reasons = join(reasons, "; ", "installs the boot loader")
	}
	if (activates && (next_specialisation != "" || (fact["specialisation"] != "" && action != "boot")))
		reasons = join(reasons, "; ", next_specialisation != "" ? "specialisation " next_specialisation : "leaves the specialisation " plain(fact["specialisation"] ""))
	add_system_steps(activates || force, will_reboot)
	if ((activates || force) && !aim["returns"])
		warning = join(warning, "; ", past_warning(target) != "" ? past_warning(target) : earlier_generation())
}

# aimed(place): the system for "runs" or "profile". A reboot sets both, so where the aim
# leaves one open, that is the aim's system.
function aimed(place) {
	return aim[place] != "" ? aim[place] "" : target
}

# is_forced(): --force has been served once the node has had its reboot.
function is_forced() {
	return aim["force"] && !has_rebooted()
}

# is_own_machine(): whether the node is the deployer, which is never rebooted under a run. That
# is a conflict if other nodes wait for it.
function is_own_machine() {
	if (!("deployer" in fact))
		return 0
	if ((own_reboot = aim["awaited"]) != "")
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
	else if (!changes_system && "new-keys" in fact)
		reasons = "a key is replaced"
	if (prunes)
		reasons = join(reasons, "; ", "removes " leftovers)
	disturbs = changes_system || "new-keys" in fact || prunes
	note_owed(changes_system)
	if (unjudged && owed == "")
		owed = "system"

	add_step("before", changes_system && ("before" in has))
	add_step("early-keys", activates && ("early-keys" in has))
	add_step("profile", activates && action != "test" && fact["profile"] != aimed("profile"))
	add_step("activate", activates)
	add_step("reboot", will_reboot)
	add_step("verify", changes_system || unjudged)
	add_step("keys", "keys" in has)
	add_step("health", has_checks(will_reboot || action != "boot"))
	add_step("after", owed ~ /after/)
	verdict = owed != "" ? "change" : "unchanged"
}

function live_remedy() {
	if (aim["never_reboots"])
		return "deploy with the goal boot and reboot it yourself, or try anyway with --force"
	return "deploy with --reboot-if-needed, or try anyway with --force"
}

# has_rebooted(): whether the node has had its reboot for this saved plan, or all
# that it needs from the run that is being resumed.
function has_rebooted(    is_booted) {
	is_booted = fact["booted"] == target || fact["booted"] == ""
	if (aim["finished"] && fact[aim["runs"] == "" && aim["reboot"] == "never" ? "profile" : "running"] == target && (aim["reboot"] != "all" || is_booted))
		return 1
	if (!("verdict" in expected) || fact["running"] != target || !is_booted)
		return 0
	if (expected["state_boot"] != "")
		return expected["state_boot"] != fact["boot-id"]
	return aim["plan"] != "" && aim["plan"] in rebooted_for
}
