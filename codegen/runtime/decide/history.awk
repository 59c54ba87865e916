# Reads a node's history. A line has the fields of the record "past", and is whole only if its
# last word is "end". Its first word is one of these:
#
#   change   a run has begun to change the node
#   result   that change has ended; a later one for the same run only says that it has failed after all
#   cut      older lines have been dropped

function reset_entries() {
	split("", entries)
	split("", entry_of)
	split("", past)
	split("", is_cut)
}

# add_entry(owner, line): sets entries[owner], and past[owner, NUMBER, FIELD]. The fields that both lines
# have are the result's in past[owner, NUMBER, "result", FIELD]. A line that was sent again after a lost connection counts once.
function add_entry(owner, line,    entry, at, key) {
	if (line == "cut")
		is_cut[owner] = 1
	if (line !~ /^(change|result)\t.*\tend$/)
		return
	read_record("past", line, entry)
	at = (owner, entry["run"]) in entry_of ? entry_of[owner, entry["run"]] : 0
	if (line ~ /^change/) {
		if (at || !is_time(entry["time"] ""))
			return
		at = entry_of[owner, entry["run"]] = ++entries[owner]
		for (key in entry)
			past[owner, at, key] = entry[key] ""
	} else if (at && past[owner, at, "result"] != "")
		past[owner, at, "result"] = entry["result"] ""
	else if (at)
		for (key in entry)
			past[owner, at, key ~ /^(boot_id|uptime|clock|tie_.*)$/ ? "result" SUBSEP key : key] = entry[key] ""
}

function is_time(text) {
	return text ~ /^[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-5][0-9]:[0-5][0-9][.][0-9]+Z$/
}

function spell_time(time) {
	return substr(time, 1, 10) " " substr(time, 12, 5) " UTC"
}

# gives_system(owner, at): whether that change set out to give the node another system. Version 1 does not say.
function gives_system(owner, at,    given) {
	if (past[owner, at, "moves"] != "")
		return past[owner, at, "moves"] == "yes"
	given = past[owner, at, "system"]
	return goal_has(past[owner, at, "goal"] "", "systems") && (given != past[owner, at, "from"] || given != past[owner, at, "from_profile"] ||
		past[owner, at, "specialisation"] != past[owner, at, "from_specialisation"])
}

# describe_run(owner, at): names a change's run for people.
function describe_run(owner, at,    text) {
	text = past[owner, at, "message"]
	return plain("run " substr(past[owner, at, "run"], 1, 8) " (" past[owner, at, "by"] ", " spell_time(past[owner, at, "time"] "") \
		(text == "" ? "" : ", \"" text "\"") ")")
}

# past_warning(wanted): a warning, if the node has been taken back from that system, or if its last change was any rollback.
function past_warning(wanted,    at, text) {
	for (at = 1; at <= entries[""]; at++)
		if (past["", at, "system"] == wanted)
			text = past["", at, "result"] == "done" ? "" : past["", at, "result"] == "rolled-back" ? "this very system failed here in " describe_run("", at) : text
		else if (past["", at, "undoes"] != "" && (past["", at, "from"] == wanted || past["", at, "from_profile"] == wanted))
			text = "this very system was rolled back by " describe_run("", at)
	for (at = entries[""]; at > 0 && !gives_system("", at); )
		at--
	return text != "" || past["", at, "undoes"] == "" ? text : "this is its first deploy since it was rolled back by " describe_run("", at) \
		", but not of the system that was undone"
}

# list_entry(at): a change as JSON, for an event.
function list_entry(at,    count, list, k, text) {
	count = split("time by revision goal undoes message system from from_profile result running profile", list, " ")
	for (k = 1; k <= count; k++)
		text = text json_member(list[k] == "from_profile" ? "fromProfile" : list[k] "", past["", at, list[k]] "")
	return "{\"run\":" json(past["", at, "run"] "") text (past["", at, "steps"] ~ /reboot/ ? ",\"reboots\":true" : "") \
		(past["", at, "keys"] == "yes" ? ",\"changesKeys\":true" : "") \
		sprintf(",\"generation\":%.0f,\"lastGeneration\":%.0f}", past["", at, "generation"], past["", at, "last_generation"])
}
