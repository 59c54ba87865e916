# The tables of goals and steps, which plan/tables.go describes, and which goals reboot.

BEGIN {
	while ((getline table_line < (ENVIRON["WAGGLE_WORK"] "/goals.txt")) > 0) {
		split(table_line, table_cell, "[|]")
		goal_name[++goal_count] = table_cell[1]
		goal_traits[table_cell[1]] = " " table_cell[2] " "
		goal_phrase[table_cell[1]] = table_cell[3]
		goal_achievement[table_cell[1]] = table_cell[4]
	}
	while ((getline table_line < (ENVIRON["WAGGLE_WORK"] "/steps.txt")) > 0) {
		split(table_line, table_cell, "[|]")
		step_name[++step_count] = table_cell[1]
		step_words[table_cell[1]] = table_cell[2]
	}
}

function goal_has(name, trait) {
	return index(goal_traits[name], " " trait " ") > 0
}

# reboot_policy(goal, flag, own): when a node reboots (all, always, if-needed or never),
# by the run's flag and its own deployment.reboot.
function reboot_policy(goal, flag, own) {
	if (own == "never" || (flag == "" && (goal != "switch" || own == "")))
		return "never"
	return flag == "all" ? "all" : own == "always" ? "always" : "if-needed"
}
