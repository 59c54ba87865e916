# Objections: why the steps that compare.awk has chosen must not be taken.

# check_change(): turns a change that must not be made into a conflict.
function check_change(    foreign) {
	if (!moves_systems() && !aim["rehearses"])
		return
	if ("unfit" in fact)
		refuse("conflict", fact["unfit"] "", fact["unfit-remedy"] "")
	else if ((foreign = foreign_platform()) != "" && !is_forced())
		refuse("conflict", foreign, "set nixpkgs.hostPlatform for this node, or check its deployment.targetHost")
	else if ("undescribed" in fact && next_specialisation != "")
		refuse("conflict", "its system has no specialisation " next_specialisation, "define specialisation." next_specialisation " for this node, or leave the node out")
	else if ("unswitchable" in fact && steps ~ /activate|arm/)
		refuse("conflict", "its system has no bin/switch-to-configuration", "set system.switch.enable = true for this node")
	else if (aim["replaces"] != "" && !aim["force"] && has_moved_on(" " aim["replaces"] " " target " " aim["profile"] " "))
		refuse("conflict", "it has been given another system since that run", aim["replaces_hint"] "")
	else if ("unknown-profile" in fact && fact["profile"] != target && moves_systems())
		refuse("conflict", "its profile " fact["profile"] " is not in this machine's store, and deployment.replaceUnknownProfiles is false",
			"someone else may have deployed it; replace it with --force-replace-unknown-profiles")
}

# has_moved_on(known): whether the node has a system that the aim may not replace.
function has_moved_on(known) {
	if (to_running != "" && !index(known, " " fact["running"] " "))
		return 1
	return to_profile != "" && fact["profile"] != "" && !index(known, " " fact["profile"] " ")
}

# check_expected(): holds the node to what a plan saw, and to the steps it showed. Those
# that only look may be added, and those that protect a reboot.
function check_expected(    count, list, at, link, seen) {
	count = split("running booted profile", list, " ")
	for (at = 1; at <= count; at++) {
		link = list[at]
		seen = expected["state_" link] ""
		if (expected["has_state"] && fact[link] != seen && fact[link] != target)
			return stale("expected its " link " system to be " shown(seen) " or " target ", found " shown(fact[link] ""))
	}
	if (reboots == "yes" && expected["reboots"] == "no")
		return stale("expected no reboot, found that it needs one (" reasons ")")
	if (expected["verdict"] == "undecided")
		return
	if (unexpected_key() != "")
		return stale("it has not shown that the key " plain(unexpected_key()) " is replaced")
	if (expected["steps"] ~ /arm/ && reboots == "yes" && steps !~ /arm/)
		return stale("expected a trial boot, found that its reboot is " protection)
	count = split(steps, list, " ")
	for (at = 1; at <= count; at++)
		if (list[at] !~ (expected["reboots"] == "yes" ? "^(verify|health|parts|early-keys|arm|confirm)$" : "^(verify|health|parts)$") && !index(" " expected["steps"] " ", " " list[at] " "))
			return stale("expected the steps [" expected["steps"] "], found that it needs [" steps "]")
	if (steps ~ /activate/ && action != expected["action"] && !(fallback != "" && expected["action"] == "switch"))
		stale("expected to activate for " expected["action"] ", found that it needs " action)
}

function shown(path) {
	return path == "" ? "none" : path
}

function stale(what) {
	refuse("stale", "the plan is stale: " what, "make a new plan")
}

# foreign_platform(): why the node cannot run the system, where that is certain. The fact is "KERNEL MACHINE".
function foreign_platform(    platform, found, wanted, family, pair) {
	platform = fact["target.platform"] != "" ? fact["target.platform"] : aim["platform"]
	split(fact["machine"], found, " ")
	if ((platform ~ /-darwin$/ && found[1] == "Linux") || (platform ~ /-linux$/ && found[1] == "Darwin"))
		return "the system is built for " platform ", but the node runs " found[1]
	wanted = family_of(platform)
	family = family_of(found[2] "")
	if (wanted == "" || family == "" || wanted == family)
		return ""
	pair = wanted " " family
	if (pair == "x86 x86_64" || pair == "arm aarch64" || (pair == "x86_64 aarch64" && found[1] == "Darwin"))
		return ""
	return "the system is built for " platform ", but the node is " found[2]
}

function family_of(machine) {
	if (machine ~ /^i.86/)
		return "x86"
	if (machine == "arm64")
		return "aarch64"
	if (machine ~ /^armv/)
		return "arm"
	return match(machine, /^(x86_64|aarch64|riscv64|loongarch64|s390x)/) ? substr(machine, 1, RLENGTH) : ""
}

# earlier_generation(): a warning, when the node has had the system before.
function earlier_generation(    current) {
	current = generation_of(fact["generation"] "")
	if (!held_by || held_by >= current || fact["profile"] == target)
		return ""
	return "the system is this node's earlier generation " held_by " (it is on " current "); is the script or plan an old one?"
}
