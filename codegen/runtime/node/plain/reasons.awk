# Reasons: nothing in a plain target calls for a reboot, or keeps a change from being made live.

function reboot_reasons() {
	return ""
}

function live_obstacles() {
	return ""
}

function changed_inhibitors() {
	return ""
}
