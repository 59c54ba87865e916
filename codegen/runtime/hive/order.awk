# Orders the chosen nodes, and writes the graph that the scheduler walks.
#
# Vertices are the nodes, then the relays (unselected nodes that --transitive
# keeps the order through), then the groups. The files number them afresh: the
# chosen nodes first, layer by layer.

function order_nodes() {
	# On the way back, nodes keep their order through those that stay as they are.
	if (ENVIRON["WAGGLE_REVERSED"] != "")
		reversed = transitive = 1
	link_vertices()
	find_depths()
	number_vertices()
	find_waves()
	write_edges()
	write_layers()
	if (ENVIRON["WAGGLE_ORDER"] != "none" && !transitive)
		warn_of_gaps()
}

# link_vertices(): fills before[v, k] and behind[v, k] with the edges of the whole
# hive, and sets live for the vertices that take part in this run.
function link_vertices(    at, k, group_of) {
	for (at = 1; at <= nodes; at++)
		vertex_of[label[at]] = at
	for (at = 1; at <= relays; at++)
		vertex_of[relay_label[at]] = nodes + at
	vertices = nodes + relays + groups
	for (at = 1; at <= groups; at++) {
		group_of[group_title[at]] = nodes + relays + at
		for (k = 1; k <= members[at]; k++)
			link(vertex_of[member_label[at, k]] + 0, nodes + relays + at)
	}
	for (at = 1; at <= nodes; at++)
		for (k = 1; k <= node_afters[at]; k++)
			link(group_of[node_after[at, k]] + 0, at)
	for (at = 1; at <= relays; at++)
		for (k = 1; k <= relay_afters[at]; k++)
			link(group_of[relay_after[at, k]] + 0, nodes + at)
	for (at = 1; at <= vertices; at++)
		if (at > nodes || at in chosen || at in is_covered || transitive)
			live[at] = 1
}

function link(first, second,    other) {
	if (ENVIRON["WAGGLE_ORDER"] == "none")
		return
	if (reversed) {
		other = first
		first = second
		second = other
	}
	behind[first, ++behinds[first]] = second
	before[second, ++befores[second]] = first
}

# find_depths(): sets awaited, the number of live vertices that each waits for, and
# depth and chain: the most chosen nodes on a path that ends, or starts, there. Sets
# may_lag for the optional nodes and all that wait for them: no layer waits for those.
function find_depths(    at, k, head, tail, queue, left, vertex, waiter) {
	for (at = 1; at <= vertices; at++) {
		if (!(at in live))
			continue
		awaited[at] = depth[at] = 0
		for (k = 1; k <= befores[at]; k++)
			awaited[at] += before[at, k] in live
		if (!(left[at] = awaited[at]))
			queue[++tail] = at
	}
	while (head < tail) {
		vertex = queue[++head]
		if (vertex in chosen && ++depth[vertex] > layers)
			layers = depth[vertex]
		if (vertex in chosen && vertex in is_optional)
			may_lag[vertex] = 1
		for (k = 1; k <= behinds[vertex]; k++) {
			waiter = behind[vertex, k]
			if (!(waiter in live))
				continue
			if (may_lag[vertex])
				may_lag[waiter] = 1
			if (depth[vertex] > depth[waiter])
				depth[waiter] = depth[vertex]
			if (!--left[waiter])
				queue[++tail] = waiter
		}
	}
	for (at in live)
		if (left[at])
			refuse("the nodes of this script wait for each other in a cycle")
	for (; tail > 0; tail--) {
		vertex = queue[tail]
		chain[vertex] += vertex in chosen
		for (k = 1; k <= befores[vertex]; k++)
			if (chain[vertex] > chain[before[vertex, k]])
				chain[before[vertex, k]] = chain[vertex]
	}
}

function number_vertices(    at, layer, k) {
	for (at = 1; at <= nodes; at++)
		if (at in chosen)
			in_layer[depth[at], ++layer_size[depth[at]]] = at
	for (layer = 1; layer <= layers; layer++)
		for (k = 1; k <= layer_size[layer]; k++)
			number_of[in_layer[layer, k]] = ++numbered
	selected = numbered
	for (at = 1; at <= vertices; at++)
		if (at in live && !(at in chosen))
			number_of[at] = ++numbered
}

# write_edges(): writes V.edges for each vertex, and "first", which lists those that wait
# for nothing. A stage is the nodes of one layer in one wave, and the barrier after stage N is
# vertex numbered + N. A stage whose nodes may all lag has none, nor has a wave's last.
function write_edges(    at, k, file, stage, rank, first) {
	find_stages()
	for (at = 1; at <= vertices; at++) {
		if (!(at in live))
			continue
		file = work "/" number_of[at] ".edges"
		stage = at in chosen ? stage_of[at] : 0
		if (at in chosen)
			awaited[at] += has_barrier(stage - 1) + (wave_of[at] > 1)
		rank = ENVIRON["WAGGLE_ORDER"] == "eager" ? chain[at] - (at in chosen) : 0
		print (at in chosen ? "node" : "group"), awaited[at], rank + 0 (at in chosen ? limits_of[at] turn_of[at] : "") > file
		for (k = 1; k <= behinds[at]; k++)
			if (behind[at, k] in live)
				printf " %d", number_of[behind[at, k]] > file
		print (has_barrier(stage) && !may_lag[at] ? " " numbered + stage : "") > file
		close(file)
		if (!awaited[at])
			first[rank + 0] = first[rank + 0] number_of[at] "\n"
		if (at in chosen)
			for (k = 1; k <= befores[at]; k++)
				waits_of[at] = waits_of[at] " " number_of[before[at, k]]
	}
	for (rank = layers; rank >= 0; rank--)
		printf "%s", first[rank + 0] > (work "/first")
	for (stage = 1; stage < stages; stage++)
		if (has_barrier(stage))
			write_barrier(numbered + stage, stage_awaits[stage] + 0, stage_nodes[stage + 1] "", has_barrier(stage + 1) ? numbered + stage + 1 : "")
	write_waves(numbered + stages)
}

function write_barrier(number, count, waiters, later) {
	save(work "/" number ".edges", "barrier " count " 0 " later "\n" waiters "\n")
}

function find_stages(    wave, layer, k, vertex, is_new) {
	for (wave = 1; wave <= waves; wave++)
		for (layer = 1; layer <= layers; layer++) {
			is_new = 1
			for (k = 1; k <= layer_size[layer]; k++) {
				if (wave_of[vertex = in_layer[layer, k]] != wave)
					continue
				stages += is_new
				is_new = 0
				stage_wave[stage_of[vertex] = stages] = wave
				stage_awaits[stages] += !may_lag[vertex]
				stage_nodes[stages] = stage_nodes[stages] " " number_of[vertex]
			}
		}
}

function has_barrier(stage) {
	return ENVIRON["WAGGLE_ORDER"] == "layers" && stage > 0 && stage < stages && stage_awaits[stage] > 0 && stage_wave[stage] == stage_wave[stage + 1]
}

# write_layers(): writes the layers for people and as JSON, and for each chosen
# node a line of "selected" and of "names": number, layer, name, and rules.
function write_layers(    layer, k, vertex, shown, data) {
	data = work "/layers.json"
	for (layer = 1; layer <= layers; layer++) {
		shown = ""
		printf "%s", (layer > 1 ? ",[" : "[[") > data
		for (k = 1; k <= layer_size[layer]; k++) {
			vertex = in_layer[layer, k]
			shown = join(shown, "\t", label[vertex] "")
			printf "%s", (k > 1 ? "," : "") json(name[vertex] "") > data
			print number_of[vertex] > (work "/selected")
			print number_of[vertex] "\t" layer "\t" label[vertex] "\t" describe_waits(vertex) > (work "/names")
		}
		printf "%s", list_nodes("Layer " layer ": ", shown) > (work "/layers")
		printf "]" > data
	}
	print "]" waves_json > data
}

function list_nodes(lead, labels) {
	return fold(lead, roster(labels, ENVIRON["WAGGLE_VERBOSE"] != ""), 2)
}

function describe_waits(vertex,    at, rules, named) {
	split("", named)
	for (at = 1; at <= befores[vertex]; at++)
		if (depth[before[vertex, at]])
			rules = join(rules, ", ", describe_group(before[vertex, at] + 0, named))
	return rules
}

# describe_group(group, named): its first few chosen members, and its rule, which on the way back would mislead. Of a small
# group it leaves out those that have been named, as a tag and a jump host often name the same, and gives nothing if that leaves none.
function describe_group(group, named,    k, count, text, rule) {
	if (!(group in chosen_count))
		for (k = 1; k <= befores[group]; k++)
			if (before[group, k] in chosen && ++chosen_count[group] <= 3)
				first_chosen[group, chosen_count[group]] = before[group, k]
	count = chosen_count[group] += 0
	for (k = 1; k <= count && k <= 3; k++)
		if (count > 3 || !named[first_chosen[group, k]]++)
			text = join(text, ", ", label[first_chosen[group, k]] "")
	if (count && text == "")
		return ""
	if (count > 3)
		text = text " and " count - 3 " more"
	rule = group_title[group - nodes - relays]
	return text == "" || text == rule ? rule : text (reversed ? "" : " (" rule ")")
}

# warn_of_gaps(): warns of chosen nodes that are ordered only through a node that
# is not chosen. Nodes with the same rules share one search, and the work is
# capped, since a large hive has a great many pairs.
function warn_of_gaps(    at, searched, warnings) {
	if (selected == nodes)
		return
	for (at = 1; at <= nodes && warnings < 5 && steps_searched < 2000000; at++) {
		if (!(at in chosen) || waits_of[at] in searched)
			continue
		searched[waits_of[at]] = 1
		warnings += warn_of_gap(at)
	}
}

function warn_of_gap(last,    pass, head, tail, queue, through, vertex, earlier, k) {
	queue[tail = 1] = last
	# The first pass finds what precedes last in this run; the second goes on
	# through the nodes that are not chosen.
	for (pass = 1; pass <= 2; pass++)
		for (head = 1; head <= tail; head++) {
			vertex = queue[head]
			for (k = 1; k <= befores[vertex]; k++) {
				earlier = before[vertex, k]
				steps_searched++
				if (earlier in through || (pass == 1 && !(earlier in live)))
					continue
				if (pass == 2 && earlier in chosen) {
					print "warning: " label[earlier] " and " label[last] " are not ordered, because " label[through[vertex]] \
						" between them is not selected\nhint: select it too, or compile with --transitive"
					return 1
				}
				through[earlier] = earlier in live ? through[vertex] : earlier
				queue[++tail] = earlier
			}
		}
	return 0
}
