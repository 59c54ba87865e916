# The order of events on different nodes, as far as the evidence shows it. No deployer's clock is part of that.
#
# A point is a moment: a line of a history, the look that has read it, or the zero of a run's stopwatch. The evidence
# bounds the time between two points, and the shortest paths over those bounds give all that follows from them:
#
#   a node's history   has its lines in order. Within one boot, its uptime tells how far apart they are
#   a run              ties its nodes' uptimes to its stopwatch. Lines of version 1 have no tie, and count as one moment
#   a node's clock     tells the time across a boot, within a margin. It is asked only if the rest does not decide

BEGIN {
	# Seconds: how far a clock may have been set across a boot.
	boot_margin = 20
	endless = 1e12
	# Most questions are about the last few changes of each node, and a large hive has many more.
	recent_changes = 6
}

function reset_timeline() {
	points = bounds = 0
	split("", point_of)
	split("", first_bound)
	split("", first_point)
	split("", last_point)
	split("", is_solved)
	split("", farthest)
}

# order_of(point, other): -1 if the first came before the other, 1 if after, and 0 if that is not known.
function order_of(point, other) {
	return order_within(point, 0, 0, other, 1)
}

# order_within(point, least, most, other, first_try): the same for a moment that came between so many seconds after the point.
# The tries are: recent evidence without clocks, all of that, recent evidence with clocks, and all.
function order_within(point, least, most, other, first_try,    try, latest, earliest) {
	for (try = first_try; try <= 4; try++) {
		if (!solve(try, other, 1) || !solve(try, other, -1))
			continue
		latest = distance(try, other, 1, point) + most
		earliest = least - distance(try, other, -1, point)
		if (latest <= 0 && earliest < 0)
			return -1
		if (earliest >= 0 && latest > 0)
			return 1
	}
	return 0
}

function distance(try, source, sense, point) {
	return (try, source, sense, point) in farthest ? farthest[try, source, sense, point] : endless
}

# solve(try, source, sense): finds how much later, or with the sense -1 earlier, each point can be than the source.
# Fails if the evidence contradicts itself, as when a clock has been set by more than the margin.
function solve(try, source, sense,    head, tail, queue, is_queued, far, hops, point, bound, next_point) {
	if ((try, source, sense) in is_solved)
		return is_solved[try, source, sense]
	far[queue[tail = 1] = source] = 0
	while (head < tail) {
		is_queued[point = queue[++head]] = 0
		delete queue[head]
		for (bound = first_bound[sense, point]; bound; bound = next_bound[bound]) {
			next_point = bound_end[bound]
			if ((try < 3 && by_clock[bound]) || (try % 2 && is_old[bound]) || (next_point in far && far[next_point] <= far[point] + bound_length[bound] + 0.001))
				continue
			if (next_point == source || (hops[next_point] = hops[point] + 1) > points)
				return is_solved[try, source, sense] = 0
			far[next_point] = far[point] + bound_length[bound]
			if (!is_queued[next_point]++)
				queue[++tail] = next_point
		}
	}
	for (point in far)
		farthest[try, source, sense, point] = far[point]
	return is_solved[try, source, sense] = 1
}

# bind(early, late, least, most, uses_clock): the second point came so many seconds after the first.
function bind(early, late, least, most, uses_clock) {
	if (most < endless) {
		add_bound(1, early, late, most, uses_clock)
		add_bound(-1, late, early, most, uses_clock)
	}
	if (least > -endless) {
		add_bound(1, late, early, -least, uses_clock)
		add_bound(-1, early, late, -least, uses_clock)
	}
}

function add_bound(sense, from, to, most, uses_clock) {
	next_bound[++bounds] = first_bound[sense, from]
	first_bound[sense, from] = bounds
	bound_end[bounds] = to
	bound_length[bounds] = most
	by_clock[bounds] = uses_clock
	is_old[bounds] = binds_old
}

# draw_timeline(): sets point_of[vertex, at, "change"], "result" and "end", which is the later of those, and
# point_of[vertex, "look"]. Sets first_point and last_point of each run.
function draw_timeline(    vertex, at, earlier) {
	if (points)
		return
	find_spread()
	for (vertex = 1; vertex <= nodes; vertex++) {
		if (vertex in problem)
			continue
		earlier = 0
		for (at = 1; at <= entries[vertex]; at++) {
			binds_old = at <= entries[vertex] - recent_changes
			earlier = point_of[vertex, at, "change"] = add_line(vertex, at, "", earlier)
			if (past[vertex, at, "result"] != "" && past[vertex, at, "uptime"] != "")
				earlier = point_of[vertex, at, "result"] = add_line(vertex, at, "result" SUBSEP, earlier)
			point_of[vertex, at, "end"] = earlier
		}
		binds_old = 0
		add_look(vertex, earlier)
	}
}

# find_spread(): a clock that differs from the other nodes' now may have been set since a line was written. Clocks that agree
# are kept right by something, and the others may drift as a quartz does.
function find_spread(    vertex, asked, offset, least, most, seen) {
	for (vertex = 1; vertex <= nodes; vertex++)
		if (!(vertex in problem) && split(now[vertex, "asked-between"], asked, " ") == 2) {
			offset = now[vertex, "clock"] - asked[2]
			if (!seen++ || offset < least)
				least = offset
			if (seen == 1 || offset > most)
				most = offset
		}
	clock_margin = boot_margin + most - least
	drift = most - least <= 2 ? 0.000001 : 0.0001
}

function add_line(vertex, at, line, earlier,    point, run, tied, stopwatch) {
	point = add_point(earlier, past[vertex, at, line "boot_id"] "", past[vertex, at, line "uptime"] "", past[vertex, at, line "clock"] "")
	run = past[vertex, at, "run"] ""
	tied = past[vertex, at, line "tie_uptime"]
	if (uptime_at[point] == "")
		bind(named_point("moment " run), point, 0, 0, 0)
	else if (tied != "" && past[vertex, at, line "tie_boot"] == boot_at[point]) {
		stopwatch = past[vertex, at, line "tie_to"] + uptime_at[point] - tied
		tie(point, named_point("zero " run), past[vertex, at, line "tie_from"] "", past[vertex, at, line "tie_to"] "", uptime_at[point] - tied)
	}
	if (past[vertex, at, "started"] != "" && stopwatch != "" && !(("start " run) in point_of))
		add_start(run, past[vertex, at, "started"] "")
	if (!(run in first_point) || (stopwatch != "" && (first_time[run] == "" || stopwatch < first_time[run]))) {
		first_point[run] = point
		first_time[run] = stopwatch
	}
	if (!(run in last_point) || (stopwatch != "" && (last_time[run] == "" || stopwatch > last_time[run]))) {
		last_point[run] = point
		last_time[run] = stopwatch
	}
	return point
}

# add_look(vertex, earlier): a last line that has no time was written no later than its file.
function add_look(vertex, earlier,    point, asked) {
	point = point_of[vertex, "look"] = add_point(earlier, now[vertex, "boot-id"] "", now[vertex, "uptime"] "", now[vertex, "clock"] "")
	if (split(now[vertex, "asked-between"], asked, " ") == 2)
		tie(point, named_point("look"), asked[1] "", asked[2] "", 0)
	if (earlier && clock_at[earlier] == "" && now[vertex, "written"] != "" && clock_at[point] != "")
		bind(earlier, point, clock_at[point] - now[vertex, "written"] - clock_margin, endless, 1)
}

function add_start(run, reading,    zero) {
	zero = named_point("zero " run)
	bind(zero, named_point("start " run), reading + 0, reading + tick_of(reading), 0)
}

# start_of(run): the point at which it began, or else that of its first line.
function start_of(run) {
	return ("start " run) in point_of ? point_of["start " run] + 0 : first_point[run] + 0
}

function named_point(name) {
	if (!(name in point_of))
		point_of[name] = ++points
	return point_of[name]
}

# tie(point, zero, from, to, since): the point came so many seconds after a moment between two readings of a stopwatch.
function tie(point, zero, from, to, since,    slack) {
	slack = tick_of(to) + tick_of(uptime_at[point] "") + drift * since
	bind(zero, point, from + since - slack, to + since + slack, 0)
}

# tick_of(reading): a Mac gives whole seconds, and its deployer's stopwatch pads them.
function tick_of(reading) {
	return reading ~ /[.]/ && reading !~ /[.]000$/ ? 0.02 : 1
}

# add_point(earlier, boot, uptime, clock): a node's next point. Its uptime stands still while a virtual machine
# does, so a clock that has gone further widens the bounds.
function add_point(earlier, boot, uptime, clock,    point, gone, slack, shown) {
	boot_at[point = ++points] = boot
	uptime_at[point] = uptime
	clock_at[point] = clock
	if (!earlier)
		return point
	shown = clock - clock_at[earlier]
	if (uptime == "" || uptime_at[earlier] == "")
		bind(earlier, point, 0, endless, 0)
	else if (boot == boot_at[earlier]) {
		gone = uptime - uptime_at[earlier]
		slack = tick_of(uptime) + drift * gone
		bind(earlier, point, gone > slack ? gone - slack : 0, shown > gone + slack + 1 ? shown + 1 : gone + slack, 0)
	} else {
		# A container has its host's uptime, which its own boot does not reset.
		gone = uptime + 0 < uptime_at[earlier] + 0 ? uptime + 0 : uptime - uptime_at[earlier]
		bind(earlier, point, uptime ~ /[.]/ && gone > 1 ? (gone - 1) * (1 - drift) : 0, endless, 0)
		bind(earlier, point, shown - clock_margin, shown + clock_margin, 1)
	}
	return point
}

# order_by_clock(time, earlier, later, other): as order_of, for what a node's clock has stamped between two of its points. The
# earlier may be 0. Whatever that clock has been set by between them adds to the margin.
function order_by_clock(time, earlier, later, other,    ago, margin) {
	if (order_of(later, other) < 0)
		return -1
	if (earlier && order_of(earlier, other) > 0)
		return 1
	if (clock_at[later] == "")
		return 0
	ago = clock_at[later] - time
	margin = 1 + drift * ago
	if (earlier && boot_at[earlier] == boot_at[later])
		margin += magnitude(clock_at[later] - clock_at[earlier] - uptime_at[later] + uptime_at[earlier])
	else if (earlier || ago > uptime_at[later] + 0)
		margin += clock_margin
	return order_within(later, -ago - margin, -ago + margin, other, 3)
}

function magnitude(number) {
	return number < 0 ? -number : number
}
