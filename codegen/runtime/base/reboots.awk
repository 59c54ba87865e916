# Which nodes a run reboots.

# reboot_policy(goal, flag, own): when a node reboots (all, always, if-needed or never),
# by the run's flag and its own deployment.reboot.
function reboot_policy(goal, flag, own) {
	if (own == "never" || (flag == "" && (goal != "switch" || own == "")))
		return "never"
	return flag == "all" ? "all" : own == "always" ? "always" : "if-needed"
}
