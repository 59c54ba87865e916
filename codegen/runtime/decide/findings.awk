# Prints what status and history have found on a node, as the members of an event.
# docs/formats.md describes them. Only status sets with_state.

$1 == "aim" { read_record("aim", $0, aim) }
$1 != "waggle" { next }
$2 == "failing-unit" { units = join(units, ",", json($3)) }
$2 == "ignored-unit" { ignored_units = join(ignored_units, ",", json($3)) }
$2 == "hold-entry" { holds = join(holds, ",", list_hold(after($0, 2))) }
$2 == "failing-check" { failing = join(failing, ",", json(decode(after($0, 2)))) }
$2 == "leftover" { left_keys = join(left_keys, ",", json(after($0, 2))) }
$2 == "key-fault" { bad_keys = join(bad_keys, ",", "{\"name\":" json(key_name[$3] "") json_member("fault", $4) json_member("reason", after($0, 4)) "}") }
$2 == "made" && $3 $4 ~ /^[0-9]+$/ { made = join(made, ",", sprintf("{\"number\":%.0f,\"made\":%.0f", $3, $4) json_member("system", $5) "}") }

END {
	if ("unreachable" in fact || "broken" in fact)
		print "\"problem\":" json(fact["unreachable"] fact["broken"]) ("excused" in fact ? ",\"offline\":true" : with_state ? attention(1) : "")
	else
		print "\"history\":" list_history() (with_state ? ",\"state\":" list_state() attention(has_finding() || is_off_hive()) : "")
}

# attention(is_needed): the last member of a status, which --exit-code goes by.
function attention(is_needed) {
	return is_needed ? ",\"needsAttention\":true" : ""
}

function has_finding() {
	return "hold" in fact || "other-name" in fact || (aim["specialisation"] != "" && fact["specialisation"] "" != aim["specialisation"] "") ||
		fact["holder"] describe_unfinished() describe_shortages() pending_reboot() bad_keys left_keys failing units != ""
}

# is_off_hive(): whether it runs, or would boot, another system than the hive's.
function is_off_hive(    boots) {
	boots = fact["next-boot"] != "" ? fact["next-boot"] "" : fact["profile"] ""
	sub(/\/specialisation\/.*/, "", boots)
	return aim["system"] != "" && (fact["running"] != aim["system"] || boots != aim["system"])
}

function list_history(    at, runs) {
	for (at = 1; at <= entries[""]; at++)
		runs = join(runs, ",", list_entry(at))
	return "{\"runs\":[" runs "],\"generations\":[" made "]" (holds != "" ? ",\"holds\":[" holds "]" : "") ("" in is_cut ? ",\"cut\":true" : "") "}"
}

function describe_unfinished(    unfinished) {
	if ("after" in found_owed)
		unfinished = "its after hooks are owed"
	if ("unfinished-live" in fact || "unfinished-boot" in fact)
		unfinished = join("its last activation did not succeed", "; ", unfinished)
	else if ("on-probation" in fact || "system" in found_owed || "keys" in found_owed || "command" in found_owed)
		unfinished = join("its last change was not seen to end well", "; ", unfinished)
	else
		unfinished = join(reactivation(), "; ", unfinished)
	unfinished = join(describe_trial(), "; ", unfinished)
	if ("overruled" in fact)
		unfinished = join("its profile would not boot: " fact["overruled"], "; ", unfinished)
	return join(describe_danger(), "; ", unfinished)
}

function describe_danger() {
	return "danger" in fact ? "do not reboot this node: " fact["danger"] : ""
}

function describe_shortages() {
	return join(describe_shortage("store"), "; ", describe_shortage("boot"))
}

function list_state() {
	return "{\"running\":" json(fact["running"] "") json_member("profile", fact["profile"] "") json_member("booted", fact["booted"] "") \
		json_member("nextBoot", fact["next-boot"] "") json_member("system", aim["system"] "") \
		json_member("specialisation", fact["specialisation"] "") json_member("hiveSpecialisation", aim["specialisation"] "") \
		json_member("revision", commit_of(fact["running"] "")) ("hold" in fact ? ",\"hold\":" list_hold(fact["hold"] "") : "") \
		(ignored_units != "" ? ",\"ignoredUnits\":[" ignored_units "]" : "") \
		json_member("recordedAs", "other-name" in fact ? decode(fact["name"] "") : "") \
		json_member("rebootPending", pending_reboot()) json_member("unfinished", describe_unfinished()) json_member("danger", describe_danger()) \
		json_member("lockedBy", fact["holder"] "") \
		json_member("shortage", describe_shortages()) free_member("store") free_member("boot") \
		",\"keys\":[" bad_keys "],\"leftoverKeys\":[" left_keys "],\"failingChecks\":[" failing "],\"failingUnits\":[" units "]}"
}

function free_member(place) {
	return fact[place "-free"] ~ /^[0-9]+$/ ? sprintf(",\"%sFree\":%.0f", place, fact[place "-free"] * 1024) : ""
}
