# Where an aim puts systems.

# place_system(aim, action, given): has an aim put that system where that action of an activation does.
function place_system(aim, action, given) {
	aim["runs"] = action == "boot" ? "" : given
	aim["boots"] = aim["profile"] = action == "test" ? "" : given
}

# place_state(aim, state): has an aim bring back a state: its "running", "specialisation", "profile" and "boot".
# Where the next boot was not known, the profile's system is installed.
function place_state(aim, state) {
	aim["system"] = aim["runs"] = state["running"]
	aim["specialisation"] = state["specialisation"] != "" ? state["specialisation"] : "/"
	aim["profile"] = state["profile"] != "" ? state["profile"] : state["running"]
	if (state["boot"] != "") {
		aim["boots"] = base_of(state["boot"] "")
		aim["boot_specialisation"] = aim["boots"] == state["boot"] ? "/" : specialisation_of(state["boot"] "")
	} else {
		aim["boots"] = aim["profile"]
		aim["boot_specialisation"] = aim["profile"] == aim["runs"] ? aim["specialisation"] : ""
	}
}

# mark_of(text): seven characters that stand for a text. A release is the marks of its nodes' aims, and the nodes keep it. So this never changes.
function mark_of(text,    at, sum, mark) {
	for (at = 1; at <= length(text); at++)
		sum = (sum * 65599 + text_byte[substr(text, at, 1)]) % 2147483647
	for (at = 1; at <= 6; at++) {
		mark = mark substr("0123456789abcdefghijklmnopqrstuvwxyz", sum % 36 + 1, 1)
		sum = int(sum / 36)
	}
	return "m" mark
}
