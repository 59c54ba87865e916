# place_system(aim, action, given): has an aim put that system where that action of an activation does.
function place_system(aim, action, given) {
	aim["runs"] = action == "boot" ? "" : given
	aim["boots"] = aim["profile"] = action == "test" ? "" : given
}
