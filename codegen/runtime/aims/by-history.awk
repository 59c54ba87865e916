# Aims from the nodes' histories: chooses what a rollback does. It reads nothing but its input, which has cases of these lines:
#
#   node NAME, witness NAME   a selected node, or one that only helps to place a run. Its facts follow
#   choose WAY ID [reboots]   ends the case. WAY is "newest", "run", "to", or "just" for a run without the rest of its release.
#                             For "to", ID may be a commit. The way "retries" only prints "finishes RUN DEPLOY" for each run that does
#
# For each case it prints these, and then "end":
#
#   say, error, hint TEXT     for the user. After an error, "choice FLAGS" gives each rollback to choose from
#   unknown                   no node has the run
#   undoes WAY ID             what it comes to
#   aim ...                   an aim for each node that goes back
#   scope MARKS               the nodes that it is about
#   unread NAME               a node that did not answer, and had to
#   unseen TEXT               why the run that was chosen may not be the newest
#   warning TEXT

BEGIN { reset_case() }

$1 == "node" || $1 == "witness" {
	label[++nodes] = after($0, 1)
	is_witness[nodes] = $1 == "witness"
}

$1 == "waggle" { read_fact(nodes, $2 "", after($0, 2)) }

$1 == "choose" {
	may_reboot = $4 != ""
	if ($2 == "retries")
		list_retries()
	else
		choose($2 "", $3 "")
	printf "%s%s", said, (refused ? "" : findings)
	print "end"
	reset_case()
}

function reset_case() {
	nodes = refused = is_narrowed = 0
	said = findings = scope = ""
	split("", now)
	split("", problem)
	split("", holder_of)
	split("", is_named)
	split("", made_at)
	split("", made_of)
	split("", top_generation)
	reset_entries()
	reset_timeline()
	reset_releases()
}

function read_fact(vertex, name, value) {
	if (name == "entry")
		add_entry(vertex, value)
	else if (name == "unreachable" || name == "broken")
		problem[vertex] = plain(value)
	else if (name == "release")
		marks_of[$3] = after(value, 1)
	else if (name == "made") {
		made_at[vertex, $3 + 0] = $4
		made_of[vertex, $3 + 0] = $5 ""
		if ($3 + 0 > top_generation[vertex] + 0)
			top_generation[vertex] = $3 + 0
	} else
		now[vertex, name] = value ""
}

function choose(asked_way, asked_run,    vertex) {
	index_runs()
	way = asked_way == "to" ? "to" : "run"
	if (asked_way == "newest")
		choose_newest()
	else
		run = complete(asked_run)
	if (way == "run" && asked_way != "just" && !refused)
		find_release(run)
	in_release[run] = 1
	refuse_doubts("it is not known whether these runs are one release", "run ")
	if (refused)
		return
	said = said "say " (way == "to" ? "Going back to how " name_run(run) " left the nodes" : "Undoing " name_release()) "\n"
	for (vertex = 1; vertex <= nodes; vertex++)
		if (is_witness[vertex] || (is_narrowed && !index(" " asked_scope " ", " " mark_of(label[vertex] "") " ")))
			continue
		else if (vertex in problem)
			pass_over(vertex)
		else
			aim_node(vertex, asked_way == "just")
	findings = findings "undoes " way " " run "\nscope" scope "\n"
}

function list_retries(    k) {
	index_runs()
	list_deploys()
	for (k = 1; k <= deploys; k++)
		if (run_finished_by(deploy[k] "") != "")
			findings = findings "finishes " deploy[k] " " run_finished_by(deploy[k] "") "\n"
}

function index_runs(    vertex, at) {
	for (vertex = 1; vertex <= nodes; vertex++) {
		if (!(vertex in problem) && now[vertex, "end"] != "0")
			problem[vertex] = "the look at it was cut short"
		if (vertex in problem)
			entries[vertex] = 0
		for (at = 1; at <= entries[vertex]; at++) {
			holder_of[past[vertex, at, "run"]] = vertex
			if (past[vertex, at, "undoes"] != "")
				is_named[after(past[vertex, at, "undoes"] "", 1)] = 1
		}
	}
}

# stop(text, hint): only the first refusal of a case is printed.
function stop(text, hint) {
	if (!refused++)
		said = said "error " text "\nhint " hint "\n"
}

function warn(vertex, text) {
	findings = findings "warning " label[vertex] ": " text "\n"
}

function field_of(id, field) {
	return id in holder_of ? past[holder_of[id], entry_of[holder_of[id], id], field] : ""
}

function name_run(id) {
	return id in holder_of ? describe_run(holder_of[id] + 0, entry_of[holder_of[id], id] + 0) : "run " substr(id, 1, 8)
}

function name_release(    k, text) {
	for (k = 1; k <= deploys; k++)
		if (deploy[k] != run && deploy[k] in in_release)
			text = join(text, ", ", name_run(deploy[k] ""))
	return name_run(run) (text == "" ? "" : ", which is one release with " text)
}

# complete(start): the whole id of the run. A whole one need not be known, as its nodes may be offline.
function complete(start,    id, found, count) {
	for (id in holder_of)
		if (index(id, start) == 1 && ++count)
			found = id
	if (way == "to" && (id = last_deploy_of(start)) != "" && ++count)
		found = id
	if (count > 1)
		stop(count " runs or commits start with " start, "give more of the id")
	if (count)
		return found ""
	said = said "unknown\n"
	if (length(start) != 16 || !(start in is_named || (way == "run" && has_problems())))
		stop("no node that answers has the run " (way == "to" ? "or the commit " : "") start " in its history", "history lists the runs")
	return start
}

# last_deploy_of(start): the newest run that has deployed that commit, as it was committed.
function last_deploy_of(start,    id, commit, candidate, count) {
	for (id in holder_of)
		if (index(field_of(id, "revision"), start) == 1 && field_of(id, "revision") !~ /-dirty$/ && gives_any_system(id)) {
			if (commit != "" && commit != field_of(id, "revision"))
				stop("several commits start with " start, "give more of the commit")
			commit = field_of(id, "revision") ""
			candidate[++count] = id ""
		}
	id = count ? newest_of(candidate, count) : ""
	refuse_doubts("it is not known which deploy of that commit is the newest", "to ")
	return id
}

function has_problems(    vertex) {
	for (vertex in problem)
		if (!is_witness[vertex])
			return 1
	return 0
}

# choose_newest(): sets way and run.
function choose_newest(    vertex, unseen) {
	run = find_newest()
	for (vertex = 1; vertex <= nodes; vertex++)
		if (is_witness[vertex])
			continue
		else if (vertex in problem && now[vertex, "excused"] != "")
			unseen = join(unseen, ", ", label[vertex] "")
		else if (vertex in problem)
			stop(label[vertex] " cannot be looked at, so the newest run is not known: " problem[vertex],
				(run == "" ? "" : "of the other nodes' runs, the newest is " name_run(run) "; ") "name a run with --run, or leave the node out with --on")
	if (unseen != "")
		findings = findings "unseen a newer run may have changed only nodes that are offline: " unseen "\n"
	refuse_doubts("it is not known which of these runs is the newest", "run ")
	if (run == "")
		stop("no selected node has a run in its history that a rollback could undo", "deploy an earlier commit of the hive")
	else if (field_of(run, "undoes") == "report")
		stop("the newest is " name_run(run) ", which is a rollback by a report", "finish it with apply --rollback and that report, or go elsewhere with --to")
	else if (field_of(run, "undoes") != "")
		continue_rollback()
	else if (!gives_any_system(run) && field_of(run, "keys") == "command")
		stop("the newest is " name_run(run) ", which changed only an activate command, and a rollback cannot bring that back",
			"deploy an earlier commit of the hive; to undo a run before it, name that with --run")
	else if (!gives_any_system(run))
		stop("the newest is " name_run(run) ", which changed only keys, and a rollback cannot bring those back",
			"upload the earlier keys; to undo a run before it, name that with --run")
}

# refuse_doubts(text, flag): offers a rollback for each of those runs, with "run " or "to ". On its own nodes alone, it leaves no doubt.
function refuse_doubts(text, flag,    vertex, at, id, is_offered, choices) {
	for (vertex = 1; vertex <= nodes; vertex++)
		for (at = entries[vertex]; at > 0; at--)
			if ((id = past[vertex, at, "run"] "") in doubts && !is_offered[id]++)
				choices = choices "choice --" (field_of(id, "undoes") ~ / / ? field_of(id, "undoes") : flag id) on_flag(rules_for_run(id)) " # " name_run(id) "\n"
	if (choices == "" || refused)
		return
	stop(text, "no node was changed; choose one of these:")
	said = said choices
}

function rules_for_run(id,    vertex, rules) {
	for (vertex = 1; vertex <= nodes; vertex++)
		if ((vertex, id) in entry_of && !is_witness[vertex])
			rules = join(rules, ",", rule_for(label[vertex] ""))
	return rules
}

# continue_rollback(): it goes no further back than that one, and to no other node.
function continue_rollback(    word) {
	said = said "say The newest is " name_run(run) ", a rollback, so this finishes it. --to RUN goes further back.\n"
	if ((is_narrowed = run in marks_of))
		asked_scope = marks_of[run]
	split(field_of(run, "undoes"), word, " ")
	way = word[1]
	if (!((run = word[2] "") in holder_of))
		said = said "unknown\n"
}

function gives_any_system(id,    vertex) {
	for (vertex = 1; vertex <= nodes; vertex++)
		if ((vertex, id) in entry_of && gives_system(vertex, entry_of[vertex, id] + 0))
			return 1
	return 0
}

function pass_over(vertex) {
	warn(vertex, "it cannot be looked at, so it may still have to go back: " problem[vertex])
	scope = scope " " mark_of(label[vertex] "")
	if (now[vertex, "excused"] == "")
		findings = findings "unread " label[vertex] "\n"
}
