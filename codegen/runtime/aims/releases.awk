# Releases: a deploy, and the runs that finish it.
#
# A run finishes a deploy if all that it has changed is what that deploy was still to change, and nothing else has
# changed the nodes of either in between. Each change has the mark of its aim, and those of all the run's aims.

function reset_releases() {
	split("", movers)
	split("", mover)
	split("", marks_of)
	split("", finished_run)
	split("", in_release)
	split("", is_doubted)
	split("", doubts)
	deploys = 0
}

# list_deploys(): fills deploy[1..deploys], and for each mover[RUN, 1..movers[RUN]] with the nodes to which it gave a system.
function list_deploys(    vertex, at, id) {
	for (vertex = 1; vertex <= nodes; vertex++)
		for (at = 1; at <= entries[vertex]; at++)
			if (gives_system(vertex, at) && past[vertex, at, "undoes"] == "") {
				id = past[vertex, at, "run"] ""
				if (!movers[id])
					deploy[++deploys] = id
				mover[id, ++movers[id]] = vertex
			}
}

# find_release(id): fills in_release. Where the order of two runs decides and is not known, both are put in doubts.
function find_release(id,    head, tail, queue, member, k) {
	list_deploys()
	in_release[queue[tail = 1] = id] = 1
	while (head < tail) {
		member = queue[++head] ""
		for (k = 1; k <= deploys && movers[member]; k++)
			if (!(deploy[k] in in_release) && (are_linked(member, deploy[k] "") || are_linked(deploy[k] "", member)))
				in_release[queue[++tail] = deploy[k]] = 1
	}
}

function are_linked(later, earlier) {
	return finishes(later, earlier) && run_finished_by(later) == earlier
}

# run_finished_by(later): several deploys may have left the same undone. The last of them counts.
function run_finished_by(later,    k, best, order) {
	if (later in finished_run)
		return finished_run[later]
	for (k = 1; k <= deploys; k++)
		if (deploy[k] != later && finishes(later, deploy[k] "")) {
			if (best != "" && !(order = order_of_runs(deploy[k] "", best)))
				doubt(deploy[k] "", best)
			if (best == "" || order > 0)
				best = deploy[k] ""
		}
	return finished_run[later] = best
}

function doubt(one, other) {
	doubts[one] = doubts[other] = 1
}

function finishes(later, earlier,    k, answer) {
	is_doubted[later, earlier] = 0
	for (k = 1; k <= movers[later]; k++)
		if (!was_to_bring(earlier, mover[later, k] + 0, entry_of[mover[later, k], later] + 0))
			return 0
	draw_timeline()
	for (k = 1; k <= movers[later]; k++)
		if (!was_left_undone(later, earlier, mover[later, k] + 0))
			return 0
	for (k = 1; k <= movers[earlier]; k++)
		if (!has_stood(later, earlier, mover[earlier, k] + 0))
			return 0
	if (is_doubted[later, earlier])
		doubt(later, earlier)
	return !is_doubted[later, earlier]
}

# may_precede(later, earlier, order): takes the order of two points, of which the first has to come first.
function may_precede(later, earlier, order) {
	is_doubted[later, earlier] += !order
	return order <= 0
}

# was_to_bring(id, vertex, at): whether that run had the aim of that change. Without its marks, its own change of the node tells.
function was_to_bring(id, vertex, at) {
	if (id in marks_of && past[vertex, at, "mark"] != "")
		return index(" " marks_of[id] " ", " " past[vertex, at, "mark"] " ")
	return (vertex, id) in entry_of && has_same_aim(vertex, entry_of[vertex, id] + 0, at)
}

function has_same_aim(vertex, at, other) {
	return past[vertex, at, "system"] == past[vertex, other, "system"] && past[vertex, at, "mark"] == past[vertex, other, "mark"] &&
		(past[vertex, at, "mark"] != "" || past[vertex, at, "goal"] == past[vertex, other, "goal"]) && past[vertex, at, "undoes"] == ""
}

# was_left_undone(later, earlier, vertex): whether only failed tries at the later run's aim have changed the node since the earlier run began.
function was_left_undone(later, earlier, vertex,    own, first, at, order) {
	first = own = entry_of[vertex, later] + 0
	for (at = move_before(vertex, own); at && has_same_aim(vertex, at, own) && past[vertex, at, "result"] != "done"; at = move_before(vertex, at)) {
		if (past[vertex, at, "run"] == earlier)
			return 1
		first = at
	}
	if ((vertex, earlier) in entry_of && gives_system(vertex, entry_of[vertex, earlier] + 0))
		return 0
	if (!may_precede(later, earlier, -order_of(point_of[vertex, own, "end"] + 0, first_point[earlier] + 0)))
		return 0
	if (at && !may_precede(later, earlier, order_of(point_of[vertex, at, "change"] + 0, start_of(earlier))))
		return 0
	if (!may_have_had(vertex, at, first))
		return 1
	order = order_of_meddling(vertex, first, earlier)
	# Where the history is cut, what looks like another tool's activation may be the earlier run's own.
	return may_precede(later, earlier, order > 0 && !at && vertex in is_cut ? 0 : order)
}

function move_before(vertex, at) {
	for (at--; at > 0 && !gives_system(vertex, at); )
		at--
	return at
}

# may_have_had(vertex, last, at): whether another tool may have taken that change's system from the node since its last
# change. If that came after the earlier run, the run has found nothing to do there.
function may_have_had(vertex, last, at,    k, wanted, left, found) {
	wanted = past[vertex, at, "system"]
	if (last && past[vertex, last, "result"] != "") {
		state_after(vertex, last, left)
		state_before(vertex, at, found)
		if (runs_alike(left, found) && boots_alike(left, found))
			return 0
		if (left["running"] == wanted || left["profile"] == wanted)
			return 1
	}
	if (past[vertex, at, "from_profile"] == wanted || (last && past[vertex, last, "system"] == wanted))
		return 1
	for (k = past[vertex, last, "last_generation"] + 1; k <= past[vertex, at, "generation"] + 0; k++)
		if ((vertex, k) in made_of && made_of[vertex, k] == wanted)
			return 1
	return !last && (vertex in is_cut || !((vertex, 1) in made_of)) && past[vertex, at, "generation"] > 1
}

# order_of_meddling(vertex, at, id): as order_of, for the activation that a change has found, and that run's start.
function order_of_meddling(vertex, at, id,    earlier) {
	if (past[vertex, at, "activated"] == "")
		return 0
	earlier = at > 1 ? point_of[vertex, at - 1, "end"] + 0 : 0
	return order_by_clock(past[vertex, at, "activated"] + 0, earlier, point_of[vertex, at, "change"] + 0, start_of(id))
}

# has_stood(later, earlier, vertex): whether no other run has changed one of the earlier run's nodes before the later run.
function has_stood(later, earlier, vertex,    own, at) {
	own = entry_of[vertex, earlier] + 0
	for (at = own + 1; at <= entries[vertex] && (!gives_system(vertex, at) || has_same_aim(vertex, at, own)); )
		at++
	if (at > entries[vertex] || past[vertex, at, "undoes"] == "run " later)
		return 1
	if ((vertex, later) in entry_of)
		return entry_of[vertex, later] < at
	return may_precede(later, earlier, -order_of(point_of[vertex, at, "end"] + 0, first_point[later] + 0))
}

function order_of_runs(id, other) {
	draw_timeline()
	return order_of(last_point[id] + 0, last_point[other] + 0)
}
