# Room: whether a change fits into the store and into /boot. job/room.sh gathers the figures, in KiB, if it may not.

# shortage(place): the figures, if "store", "boot" or "trial" lacks room. The last is /boot during a trial boot.
function shortage(place,    room) {
	room = fact[(place == "store" ? place : "boot") "-free"] + fact[place "-freed"]
	if (fact[place "-needs"] + 0 <= room)
		return ""
	return "it needs " spell_size(fact[place "-needs"] * 1024) ", and has " spell_size(room * 1024)
}

function describe_shortage(place) {
	return shortage(place) == "" ? "" : (place == "store" ? "the system" : "its kernel") (fact[place "-gives"] != "" ? " may" : " does") \
		" not fit into " (place == "store" ? "/nix: " : "/boot: ") shortage(place)
}

# check_room(): refuses a change that is sure not to fit, and warns of one that may not.
function check_room() {
	if (steps ~ /copy/)
		weigh_shortage("store", fact["store-remedy"] "; --force tries all the same", aim["force"] "")
	if (steps ~ /arm|next-boot/ || (steps ~ /activate/ && action ~ /^(switch|boot)$/))
		weigh_shortage("boot", "make room in /boot: delete old generations, or lower the boot loader's configurationLimit", "")
}

function weigh_shortage(place, fix, is_overruled) {
	if (shortage(place) == "")
		return
	if (fact[place "-gives"] != "" || is_overruled != "")
		warning = join(warning, "; ", join(describe_shortage(place), ", but ", fact[place "-gives"] ""))
	else {
		refuse("conflict", describe_shortage(place), fix)
		lacks_room = "yes"
	}
}

function spell_size(bytes,    units, unit) {
	split("B KiB MiB GiB", units, " ")
	for (unit = 1; bytes >= 1024 && unit < 4; unit++)
		bytes /= 1024
	return sprintf(unit > 1 && bytes < 10 ? "%.1f %s" : "%.0f %s", bytes, units[unit])
}
