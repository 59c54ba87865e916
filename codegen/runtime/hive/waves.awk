# Parts the chosen nodes into waves, as plan/waves.go does.

# find_waves(): sets waves, and wave_of each chosen node. Sizes count from the start, along the layers, with the nodes that
# may lag last. They leave out those that "idle" lists. The canaries take the place of the first size, unless all of them are idle.
function find_waves(    count, size, at, line, total, placed, wanted, next_in_line) {
	count = split(ENVIRON["WAGGLE_WAVES"], size, ",")
	line_up(line)
	total = count_busy()
	placed = place_canaries()
	if (ENVIRON["WAGGLE_CANARY"] != "" && !placed) {
		if (!count)
			size[++count] = 1
		if (!canaries_placed && total == selected)
			print "warning: --canary names no selected node, so the first wave goes by its size, " size[1]
	}
	waves = placed > 0
	size[++count] = "100%"
	for (at = 1 + (waves && count > 1); at <= count; at++) {
		wanted = size[at] ~ /%/ ? int((substr(size[at], 1, length(size[at]) - 1) * total + 99) / 100) : size[at] + 0
		waves += placed < wanted && placed < total
		while (placed < wanted && placed < total)
			if (!(line[++next_in_line] in wave_of)) {
				wave_of[line[next_in_line]] = waves
				placed += !(line[next_in_line] in is_idle)
			}
	}
	for (at = 1; at <= selected; at++)
		if (!(line[at] in wave_of))
			wave_of[line[at]] = waves
}

# count_busy(): sets is_idle, and gives the number of the other chosen nodes.
function count_busy(    title, total) {
	total = selected
	while ((getline title < (work "/idle")) > 0) {
		is_idle[member_of[title]] = 1
		total--
	}
	return total
}

function line_up(line,    lags, layer, k, count) {
	for (lags = 0; lags <= 1; lags++)
		for (layer = 1; layer <= layers; layer++)
			for (k = 1; k <= layer_size[layer]; k++)
				if (may_lag[in_layer[layer, k]] + 0 == lags)
					line[++count] = in_layer[layer, k]
}

# place_canaries(): puts them, and all that they wait for, into the first wave. Gives how many of them count.
function place_canaries(    at, k, head, tail, queue, is_queued, count) {
	for (at = 1; at <= nodes; at++)
		if (at in chosen && is_canary[at] != "")
			is_queued[queue[++tail] = at] = 1
	while (head < tail) {
		if ((at = queue[++head]) in chosen) {
			wave_of[at] = canaries_placed = 1
			count += !(at in is_idle)
		}
		for (k = 1; k <= befores[at]; k++)
			if (before[at, k] in live && !is_queued[before[at, k]]++)
				queue[++tail] = before[at, k]
	}
	return count + 0
}

# write_waves(last): writes each wave's nodes, its canaries and its nodes that count, and the barrier that opens it, which is vertex last + WAVE.
function write_waves(last,    layer, k, vertex, wave, numbers, canaries, busy, shown, data, list) {
	if (ENVIRON["WAGGLE_WAVES"] ENVIRON["WAGGLE_CANARY"] == "")
		return
	for (layer = 1; layer <= layers; layer++)
		for (k = 1; k <= layer_size[layer]; k++) {
			wave = wave_of[vertex = in_layer[layer, k]]
			numbers[wave] = join(numbers[wave] "", " ", number_of[vertex] "")
			if (is_canary[vertex] != "")
				canaries[wave] = join(canaries[wave] "", " ", number_of[vertex] "")
			if (!(vertex in is_idle))
				busy[wave] = join(busy[wave] "", " ", number_of[vertex] "")
			shown[wave] = join(shown[wave] "", "\t", label[vertex] "")
			data[wave] = join(data[wave] "", ",", json(name[vertex] ""))
		}
	for (wave = 1; wave <= waves; wave++) {
		save(work "/" wave ".wave", numbers[wave] "\n" canaries[wave] "\n" busy[wave] "\n")
		save(work "/" wave ".gate", last + wave "\n")
		write_barrier(last + wave, 1, numbers[wave] "", "")
		printf "%s", list_nodes("Wave " wave ": ", shown[wave] "") > (work "/waves")
		list = join(list, ",", "[" data[wave] "]")
	}
	waves_json = ",\"waves\":[" list "]"
}
