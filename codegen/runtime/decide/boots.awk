# The next boot. A system that is to boot is written SYSTEM, or SYSTEM/specialisation/NAME.

# next_boot(): what the node would boot. Where the loader does not tell, that is taken to be its profile's.
function next_boot() {
	if ("next-boot" in fact)
		return fact["next-boot"]
	return with_specialisation(fact["profile"] "", fact["running"] == fact["profile"] && !("boots-profile" in fact) ? fact["specialisation"] "" : "")
}

function next_system() {
	return base_of(next_boot())
}

# aimed_boot(): what it should boot. A reboot needs that even where the aim leaves it open.
function aimed_boot() {
	return with_specialisation(aimed("boots"), aim["boot_specialisation"] "")
}

function boots_as_aimed() {
	if ("boots-profile" in fact)
		return 1
	return (aim["boot_specialisation"] == "" ? next_system() : next_boot()) == aimed_boot()
}

# is_split(): whether one activation cannot reach the aim, as the node is to run one system and to hold or boot another.
function is_split() {
	return aim["runs"] != "" && aim["boots"] != "" && (aim["profile"] != target || aimed_boot() != with_specialisation(target, next_specialisation))
}
