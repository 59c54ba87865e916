# Trial boots: whether a reboot is one, and what becomes of one that a run finds.

BEGIN {
	# The bytes of kernel parameters that a trial boot and the loader add, and those that it adds for keys.
	trial_parameters = 900
	key_parameters = 650
}

function running_variant() {
	return with_specialisation(fact["running"] "", fact["specialisation"] "")
}

# adopts_trial(): whether the node is in a trial boot of the very system that it is to boot. Then it needs only judging.
function adopts_trial() {
	if (fact["trial"] != "running" || aim["boots"] == "" || fact["running"] != target || running_variant() != fact["trial.system"] || !is_specialisation_running())
		return 0
	to_running = target
	to_try = fact["trial.system"]
	fallback = fact["trial.fallback"]
	reasons = "its trial boot is still to be confirmed"
	rescue = "a power cycle boots its earlier system"
	has_timer = timer_obstacle() == ""
	action = "boot"
	return 1
}

# weigh_trial(boot): for a reboot into that system, sets protection and rescue. Sets to_try and fallback if it is to be a trial boot.
function weigh_trial(boot,    at, entry, obstacle) {
	for (at = 1; at <= fallbacks && fallback_system[at] == boot; )
		at++
	if (at > fallbacks || (boot == running_variant() && boot == next_boot() && reboot_reasons() == "")) {
		protection = "no trial boot: it has " (at > fallbacks ? "booted this system before" : "this system and its kernel running")
		rescue = "a power cycle boots the same system again; see what its console shows"
		return
	}
	entry = fallback_generation[at] ? "generation " fallback_generation[at] : "its earlier system"
	if ((obstacle = trial_obstacle()) != "") {
		protection = "not protected" (aim["jump_host"] ? ", though it is a jump host: " : ": ") obstacle
		rescue = "a power cycle boots the new system again; at its console, choose " entry " in the boot menu, and then roll back"
		if (aim["trial"] != "")
			warning = join(warning, "; ", "its reboot is not protected: " obstacle)
		return
	}
	to_try = boot
	fallback = fallback_system[at]
	rescue = "a power cycle boots " entry ", and so does a watchdog if it has one; at its console, choose the default entry"
	if ((has_timer = (obstacle = timer_obstacle()) == ""))
		protection = "protected: unless confirmed within " aim["trial"] " s, it returns to " entry
	else {
		protection = "partly protected: it returns to " entry " after a crash or a power cycle; there is no timer " obstacle
		warning = join(warning, "; ", "its trial boot has no timer " obstacle ", so only a power cycle brings it back if it starts and cannot be reached")
	}
}

function trial_obstacle() {
	if (aim["trial"] == "")
		return "deployment.rollback.enable is off"
	if ("unprotected" in fact)
		return fact["unprotected"]
	if (aim["installs_loader"])
		return "its boot loader is installed anew"
	return shortage("trial") == "" ? "" : "/boot has no room for both systems: " shortage("trial")
}

function timer_obstacle(    room) {
	if ("secure-boot" in fact)
		return "under Secure Boot"
	if (!match(fact["target.systemd"], /-[0-9][0-9][0-9][^\/]*$/) || substr(fact["target.systemd"], RSTART + 1, 3) + 0 < 256)
		return "before systemd 256"
	room = fact["machine"] ~ /(86|86_64|aarch64)$/ ? 2048 : 1024
	return length(fact["target.kernel-params"]) + trial_parameters + ("keys" in has) * key_parameters > room ? "for lack of room among its kernel parameters" : ""
}

# clears_trial(runs_installer): whether it takes a step of its own to remove what an earlier trial boot has left. Sets what that step leaves.
function clears_trial(runs_installer) {
	if (fact["trial"] == "" || runs_installer || fallback != "")
		return 0
	if (to_boot == "" || aim["boots"] == "installed") {
		to_profile = fact["trial.profile"]
		to_boot = fact["trial.boot"]
	}
	reasons = join(reasons, "; ", "clears an earlier trial boot")
	return 1
}

# describe_trial(): what has become of one that has left traces.
function describe_trial(    text) {
	if (fact["trial"] == "")
		return ""
	text = fact["trial"] == "armed" ? "has not begun" : fact["trial"] == "running" ? "is not confirmed, so the node falls back at its deadline or its next boot" : \
		"was not confirmed" (fact["trial"] == "failed" ? ", and the node has fallen back" : "")
	return plain("the trial boot of " fact["trial.system"] ", by " fact["trial.holder"] ", " text)
}
