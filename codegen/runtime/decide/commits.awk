# Commits: a deploy replaces no system whose commit the checkout lacks. job/commits.sh compares the two.

# origin_of(given): the number of the node's last change that has deployed that system, or 0.
function origin_of(given,    at) {
	for (at = entries[""]; at > 0; at--)
		if (past["", at, "system"] == given && past["", at, "undoes"] == "" && gives_system("", at))
			break
	return at + 0
}

function commit_of(given) {
	return given == "" ? "" : past["", origin_of(given), "revision"] ""
}

# check_commits(): a plan that has seen the node has done this.
function check_commits() {
	if (aim["revision"] == "" || expected["has_state"])
		return
	if (to_running != "")
		check_commit(fact["running"] "", "runs")
	if (to_profile != "" && verdict != "conflict" && (to_running == "" || fact["profile"] != fact["running"]))
		check_commit(fact["profile"] "", "has installed")
}

function check_commit(replaced, verb,    at, commit, text) {
	if (replaced == target || (commit = commit_of(replaced)) == "" || commit "-dirty" == aim["revision"] || (commit == aim["revision"] && commit !~ /-dirty$/))
		return
	at = origin_of(replaced)
	if (commit !~ /^[0-9a-f]+$/)
		commit = commit ~ /-dirty$/ ? "dirty" : "unnamed"
	if (!(commit in judgement))
		unjudged = commit " " past["", at, "lineage"]
	if (!(commit in judgement) || judgement[commit] ~ /^(seen|unsure)$/)
		return
	text = plain("it " verb " the commit " substr(commit, 1, 8) ", which " past["", at, "by"] " deployed at " spell_time(past["", at, "time"] "") ", and which this checkout lacks")
	if (judgement[commit] == "known" && past["", at, "by"] == aim["author"])
		warning = join(warning, "; ", text "; as that was you, it is replaced")
	else
		refuse("conflict", text, "fetch and merge that commit, or replace it with --overwrite")
}
