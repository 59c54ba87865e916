# The steps that give a node the system which it is to run or to boot.

function choose_system_steps(    is_running, is_installed, needed, obstacles, will_reboot, activates, is_due, force) {
	add_step("copy", !("present" in fact))
	is_running = fact["running"] == aimed("runs") && !("unfinished-live" in fact) && is_specialisation_running() && reactivation() == ""
	is_installed = fact["profile"] == aimed("profile") && !("unfinished-boot" in fact) && boots_as_aimed()
	needed = reboot_reasons()
	obstacles = live_obstacles()
	is_due = !has_rebooted()
	force = is_forced()
	# On the way back, only what differs is touched.
	if (aim["returns"] && action == "switch" && has_boots())
		action = is_split() || (is_installed && !is_running) ? "test" : is_running ? "boot" : action
	if (is_due && aim["reboot"] == "always")
		will_reboot = !is_running || !is_installed || force || needed != ""
	else if (is_due)
		will_reboot = aim["reboot"] == "all" || (aim["reboot"] == "if-needed" && needed obstacles != "")
	to_running = aim["runs"] != "" || will_reboot ? target : ""

	if (will_reboot && is_own_machine()) {
		if (verdict == "conflict")
			return
		will_reboot = 0
		if (obstacles != "")
			action = "boot"
		if (action == "boot")
			to_running = ""
		needed = join(join(needed, "; ", obstacles), "; ", "this machine runs the deploy, so reboot it yourself")
	}

	if (adopts_trial())
		will_reboot = force = 0
	else if (will_reboot) {
		reboots = "yes"
		reasons = join(needed, "; ", obstacles)
		if (reasons == "")
			reasons = aim["reboot"] == "all" ? "--reboot" : "deployment.reboot is \"always\""
		if (aim["reboot"] != "all" || !aim["switches_first"] || obstacles != "")
			action = "boot"
		activates = !is_installed || is_split() || fact["running"] != target || (action == "switch" && !is_running)
	} else {
		activates = (action != "test" && !is_installed) || (action != "boot" && !is_running)
		if (action != "boot" && obstacles != "" && !force)
			return refuse("conflict", "the change cannot be made live: " obstacles, live_remedy())
		if (action != "boot" && mode == "plain" && "described" in fact && changed_inhibitors() != "")
			mode = "forced"
		if (needed != "" && (action != "test" || aim["boots"] == target))
			pending = "reboot pending: " needed
		if (fact["running"] == target && fact["profile"] == target && activates)
			reasons = reasons_to_repeat()
	}
	if (next_specialisation != "" && "boots-profile" in fact && (will_reboot || (action == "boot" && !aim["returns"])))
		return refuse("conflict", "it is to boot the specialisation " next_specialisation ", but its boot loader always starts the base system",
			"boot that with --no-specialisation, and then deploy again")
	if (aim["installs_loader"] && is_due && fallback == "") {
		activates = 1
		reasons = join(reasons, "; ", "installs the boot loader")
	}
	if (activates && (next_specialisation != "" || (fact["specialisation"] != "" && to_running != "")))
		reasons = join(reasons, "; ", next_specialisation != "" ? "specialisation " next_specialisation : "leaves the specialisation " plain(fact["specialisation"] ""))
	activates = activates || force
	if (will_reboot)
		weigh_trial(activates ? with_specialisation(target, next_specialisation) : next_boot())
	if (aim["boots"] != "") {
		to_profile = aim["profile"]
		to_boot = activates || !is_installed ? aimed_boot() : fact["next-boot"] ""
	}
	# Only the confirmation of a trial boot sets the profile and the next boot, so a switch before it is a test.
	if (fallback != "") {
		if (action == "switch")
			action = "test"
		add_system_steps(activates && action == "test" && (force || !is_running), will_reboot, 0)
	} else
		add_system_steps(activates, will_reboot, is_split() && (!is_installed || (activates && action == "boot")))
	if ((activates || fallback != "") && !aim["returns"])
		warning = join(warning, "; ", past_warning(target) != "" ? past_warning(target) : earlier_generation())
}

function has_boots() {
	return "booted" in fact
}

function is_specialisation_running() {
	return aim["specialisation"] == "" || fact["specialisation"] == next_specialisation
}

# reactivation(): why what the node has installed must be activated again. The way back is not for the hive's command.
function reactivation() {
	if ("reactivate" in fact && !aim["returns"])
		return fact["reactivate"]
	if (!("dormant" in fact))
		return ""
	return fact["dormant"] == "yes" ? "its machine has booted since its activation" : "its machine may have booted since its activation"
}

# reasons_to_repeat(): why a system that runs, and is in the profile, is activated.
function reasons_to_repeat() {
	if (reactivation() != "")
		return reactivation()
	if ("unfinished-live" in fact || "unfinished-boot" in fact)
		return "its last activation did not succeed"
	return is_specialisation_running() && !boots_as_aimed() ? "it would boot " plain(next_boot()) : ""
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

# add_system_steps(activates, will_reboot, sets_boot): adds those three, all that goes around them, and what
# earlier changes have left unfinished.
function add_system_steps(activates, will_reboot, sets_boot,    changes_system, is_unproven) {
	sets_boot = sets_boot || clears_trial(activates && action != "test")
	changes_system = activates || will_reboot || sets_boot || fallback != ""
	weigh_leftovers(to_running != "" ? to_running : fact["running"] "", aim["boots"] != "" ? target : next_system())
	if ((is_unproven = !changes_system && fact["running"] == target && "on-probation" in fact))
		reasons = "its units have not been seen well since its last change"
	else if ((is_unproven = !changes_system && ("system" in found_owed || "keys" in found_owed || "command" in found_owed || "after" in found_owed)))
		reasons = "after" in found_owed && "after" in has ? "its after hooks are owed" : "its last change is unfinished"
	reasons = join(reasons, "; ", key_reasons())
	disturbs = changes_system || changes_keys()
	add_step("parts", "parts" in has && (will_reboot || "parts" in found_owed))
	note_owed(changes_system)
	if (is_unproven && owed == "")
		owed = "system"

	add_step("before", changes_system && ("before" in has))
	add_step("old-keys", gets_old_keys())
	add_step("early-keys", (activates || (will_reboot && fallback != "")) && ("early-keys" in has))
	add_step("profile", activates && action != "test" && fact["profile"] != target)
	add_step("activate", activates)
	add_step("arm", will_reboot && fallback != "")
	add_step("reboot", will_reboot)
	add_step("confirm", fallback != "")
	add_step("next-boot", sets_boot)
	add_step("verify", changes_system || is_unproven)
	add_step("keys", "keys" in has)
	add_step("health", has_checks(to_running != ""))
	add_step("after", owed ~ /after/ && "after" in has)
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
