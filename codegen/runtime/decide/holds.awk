# Holds: a person's word that no deploy is to change a node. The node keeps lines "hold" and "release", with fields of a history's.

function describe_hold(line,    hold) {
	read_record("past", line, hold)
	return plain("held by " hold["by"] " since " spell_time(hold["time"] "") ": " hold["message"])
}

# list_hold(line): the same as JSON, for an event.
function list_hold(line,    hold) {
	read_record("past", line, hold)
	return "{\"run\":" json(hold["run"] "") (is_time(hold["time"] "") ? json_member("time", hold["time"] "") : "") json_member("by", hold["by"] "") \
		json_member("message", hold["message"] "") (line ~ /^release/ ? ",\"released\":true" : "") "}"
}

# choose_hold_steps(): for an aim that only sets or ends a hold. That takes no lock, as it is most needed while a deploy goes wrong.
function choose_hold_steps() {
	verdict = add_step("hold", aim["holds"] == "set" || "hold" in fact) ? "change" : "unchanged"
	if (aim["holds"] == "set" && "holder" in fact)
		warning = "the hold does not stop the change that is under way, by " plain(fact["holder"] "")
}

# heed_hold(): turns any change of a held node into none. One that has its aim is not judged, since it may be out of service on purpose.
function heed_hold(    words) {
	if (aim["passes_holds"] || aim["holds"] != "" || !(moves_systems() || aim["command"] || aim["keys"] != ""))
		return
	if ("hold" in fact)
		words = describe_hold(fact["hold"] "")
	else if ("held-mate" in fact && reboots == "yes")
		words = "its reboot would take down " plain(fact["held-mate"] "") ", which is " describe_hold(fact["mates-hold"] "")
	else
		return
	if (verdict == "unchanged" || (verdict == "change" && owed == "")) {
		sub(/ ?health/, "", steps)
		warning = join(warning, "; ", "it is " words)
	} else {
		refuse("held", words, "once its reason is gone, use hold --release " plain(fact["hold" in fact ? "own-flag" : "mates-flag"] ""))
		warning = pending = ""
		prunes = 0
	}
}
