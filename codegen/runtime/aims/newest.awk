# The newest run, which a bare rollback undoes.

# counts(vertex, at): a reboot, a command, or a run that only judged the node again leaves nothing to undo.
function counts(vertex, at) {
	return gives_system(vertex, at) || past[vertex, at, "undoes"] != "" || past[vertex, at, "keys"] != ""
}

function last_change(vertex,    at) {
	for (at = entries[vertex]; at > 0 && !counts(vertex, at); )
		at--
	return at + 0
}

# find_newest(): gives its id, or nothing if no node has a run. Where the evidence leaves several, they are put in doubts.
function find_newest(    candidate, count) {
	count = list_candidates(candidate)
	return newest_of(candidate, count)
}

function newest_of(candidate, count,    k, best) {
	best = candidate[1] ""
	# The deployers' clocks only give a first guess, which saves work.
	for (k = 2; k <= count; k++)
		if (field_of(candidate[k] "", "time") > field_of(best, "time"))
			best = candidate[k] ""
	for (k = 1; k <= count; k++)
		if (candidate[k] != best && order_of_runs(candidate[k] "", best) > 0)
			best = candidate[k] ""
	for (k = 1; k <= count; k++)
		if (candidate[k] != best && order_of_runs(candidate[k] "", best) >= 0)
			doubt(candidate[k] "", best)
	return best
}

# list_candidates(candidate): fills it with the runs that are the last on some node, but for those that lead up to another. Returns
# their number. Runs that have overtaken each other follow one another, and lead up to nothing.
function list_candidates(candidate,    vertex, at, last, id, is_followed, before, is_earlier, queue, head, tail, count, list, k) {
	for (vertex = 1; vertex <= nodes; vertex++) {
		last = ""
		for (at = 1; at <= entries[vertex] && !is_witness[vertex]; at++)
			if (counts(vertex, at)) {
				id = past[vertex, at, "run"] ""
				if (last != "" && !is_followed[last, id]++)
					before[id] = before[id] " " last
				is_followed[last] = 1
				last = id
			}
		if (last != "" && !is_followed[last, ""]++)
			candidate[++count] = last
	}
	for (k = 1; k <= count; k++)
		if (!(candidate[k] in is_followed))
			queue[++tail] = candidate[k]
	while (head < tail)
		for (k = split(before[queue[++head]], list, " "); k > 0; k--)
			if (!is_earlier[list[k]]++)
				queue[++tail] = list[k] ""
	for (k = at = 1; k <= count; k++)
		if (!(candidate[k] in is_earlier))
			candidate[at++] = candidate[k] ""
	return at - 1
}
