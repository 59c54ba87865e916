# The steps of the aims that bring no system and no key: reboot, and exec --rolling.

# pending_reboot(): why the node has to boot, after a look at its installed system.
# A change that has not come to run that system leaves it staged, whatever the times of the links say.
function pending_reboot(    is_staged) {
	is_staged = "staged" in fact || ("trial.staged" in fact && fact["trial"] != "running") || ("system" in found_owed && fact["owed-for"] == fact["installed"] && fact["running"] != fact["installed"])
	return join(is_staged ? "another system is staged for its next boot" : "", "; ", reboot_reasons())
}

function choose_reboot_steps(    needed, will_reboot) {
	if (!has_boots())
		return choose_revival_steps()
	if (target == "")
		return refuse("conflict", "it has no system profile to boot", "deploy it first")
	if ("overruled" in fact && aim["reboot"] != "never" && !aim["force"])
		return refuse("conflict", "its boot loader would start " plain(next_boot()) ", not its profile's system: " fact["overruled"],
			fact["overruled-remedy"] "; --force boots what the loader starts")
	if (adopts_trial())
		return add_system_steps(0, 0, 0)
	needed = pending_reboot()
	will_reboot = aim["reboot"] == "all" || (aim["reboot"] != "never" && needed != "")
	if (will_reboot && is_own_machine()) {
		if (verdict == "conflict")
			return
		will_reboot = 0
		needed = join(needed, "; ", "this machine runs the command, so reboot it yourself")
	}
	if (will_reboot && "danger" in fact)
		return refuse("conflict", "its last install of the boot loader did not succeed", "finish that change with apply, or undo it with rollback")
	if (!aim["force"] && ("unfinished-boot" in fact || (!will_reboot && "unfinished-live" in fact)))
		return refuse("conflict", "its last activation did not succeed", "finish that change with apply, or undo it with rollback; --force goes on all the same")
	if (will_reboot) {
		reboots = "yes"
		reasons = needed
		to_running = target
		weigh_trial("trial.staged" in fact ? fact["trial.system"] "" : next_boot())
		if ("trial.staged" in fact && fallback == "")
			return refuse("conflict", describe_trial(), "install that system again with apply, or undo its change with rollback")
	} else if (needed != "")
		pending = "reboot pending: " needed
	else if (aim["asked_reboot"] == "all")
		pending = "not rebooted: deployment.reboot is \"never\""
	add_system_steps(0, will_reboot, 0)
	if (verdict == "unchanged")
		steps = has_checks(0) ? "health" : ""
}

# choose_revival_steps(): a profile is not booted. After its machine's boot, it gets back what that has undone.
# Doing so takes nothing out of service, so it obeys no limit, runs no hook, and leaves those that are owed as they are.
function choose_revival_steps(    activates) {
	verdict = "unchanged"
	# Keys may have been uploaded before any package was. A profile that only goes forward is not activated again.
	if (target == "" || "forward-only" in fact)
		return add_step("keys", "keys" in has && "placed-keys" in fact)
	if (fact["running"] != target)
		return refuse("conflict", "its last activation did not succeed", "finish that change with apply, or undo it with rollback")
	action = "switch"
	mode = "back"
	to_running = to_profile = target
	activates = add_step("activate", "dormant" in fact || "unfinished-live" in fact || "unfinished-boot" in fact)
	add_step("verify", activates)
	add_step("early-keys", activates && "early-keys" in has)
	add_step("keys", "keys" in has)
	add_step("health", has_checks(0))
	if (!activates && !("system" in found_owed))
		return
	verdict = "change"
	reasons = reasons_to_repeat()
	owed = "system" ("after" in found_owed ? " after" : "") ("drained" in found_owed ? " drained" : "")
}

function choose_command_steps() {
	if ("after" in found_owed)
		return refuse("conflict", "its after hooks are owed, and a command runs none", "finish its change with apply, or undo it with rollback; exec without --rolling runs all the same")
	verdict = "change"
	disturbs = add_step("exec", 1)
	add_step("health", has_checks(0))
	note_owed(0)
}
