# Reads a node's history. A line has fields that are parted by tabs, and is whole only if
# the last is "end". A later release may add fields before that one.
#
#   change   a run has begun to change the node
#   result   that change has ended; the last one for a run counts
#   cut      older lines have been dropped
#
# In a change, "undoes" is "run ID", "to ID" or "report" for a rollback, "policy" is the
# reboot flag, and "generation" is the profile's highest before the change.

BEGIN {
	change_fields = split("run system from fromProfile generation time by revision goal undoes action policy steps keys message variant fromVariant", change_field, " ")
	result_fields = split("run result running profile lastGeneration lastVariant", result_field, " ")
}

function reset_entries() {
	split("", entries)
	split("", entry_of)
	split("", past)
	split("", is_cut)
}

# add_entry(owner, line): sets entries[owner], and past[owner, NUMBER, FIELD]. A change that
# was sent again after a lost connection is one entry.
function add_entry(owner, line,    cell, count, at, k) {
	if (line == "cut")
		is_cut[owner] = 1
	count = split(line, cell, "\t")
	if (cell[count] != "end")
		return
	if (cell[1] == "change" && count >= change_fields + 2 && cell[7] ~ /^[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-5][0-9]:[0-5][0-9][.][0-9]+Z$/) {
		if (!((owner, cell[2]) in entry_of))
			entry_of[owner, cell[2]] = ++entries[owner]
		at = entry_of[owner, cell[2]]
		for (k = 1; k <= change_fields; k++)
			past[owner, at, change_field[k]] = cell[k + 1] ""
	} else if (cell[1] == "result" && count >= result_fields + 2 && (owner, cell[2]) in entry_of)
		for (k = 2; k <= result_fields; k++)
			past[owner, entry_of[owner, cell[2]], result_field[k]] = cell[k + 1] ""
}

# gives_system(owner, at): whether that change set out to give the node another system.
function gives_system(owner, at,    given) {
	given = past[owner, at, "system"]
	return goal_has(past[owner, at, "goal"] "", "systems") && (given != past[owner, at, "from"] || given != past[owner, at, "fromProfile"] ||
		past[owner, at, "variant"] != past[owner, at, "fromVariant"])
}

# describe_run(owner, at): names a change's run for people.
function describe_run(owner, at,    time, text) {
	time = past[owner, at, "time"]
	text = past[owner, at, "message"]
	return plain("run " substr(past[owner, at, "run"], 1, 8) " (" past[owner, at, "by"] ", " substr(time, 1, 10) " " substr(time, 12, 5) " UTC" \
		(text == "" ? "" : ", \"" text "\"") ")")
}

# past_warning(wanted): a warning, if someone has taken the node back from that system.
function past_warning(wanted,    at, text) {
	for (at = 1; at <= entries[""]; at++)
		if (past["", at, "system"] == wanted)
			text = past["", at, "result"] == "done" ? "" : text
		else if (past["", at, "undoes"] != "" && (past["", at, "from"] == wanted || past["", at, "fromProfile"] == wanted))
			text = "this very system was rolled back by " describe_run("", at)
	return text
}
