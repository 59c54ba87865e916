# Namesakes: the path that a node has from which a new one is likely to differ least.

# add_base(path, size): notes a path that both the node and this machine have.
function add_base(path, size) {
	base_size[path] = size
	bases_named[name_of(path)] = bases_named[name_of(path)] " " path
	bases_like[stem_of(path)] = bases_like[stem_of(path)] " " path
}

# namesake_of(path, size): the base with that name or else with another version of it, and
# of several the nearest in size. One that is far larger costs more to read than it saves.
function namesake_of(path, size,    at, candidate, best) {
	at = split(name_of(path) in bases_named ? bases_named[name_of(path)] : bases_like[stem_of(path)], candidate, " ")
	for (; at > 0; at--)
		if (best == "" || (base_size[candidate[at]] - size) ^ 2 < (base_size[best] - size) ^ 2)
			best = candidate[at]
	return best != "" && base_size[best] <= 4 * size + 65536 ? best : ""
}

# name_of(path): what follows its hash.
function name_of(path) {
	sub(/.*\//, "", path)
	return substr(path, 34)
}

# stem_of(path): its name without versions and revisions, which are the parts that start with a digit.
function stem_of(path,    stem) {
	stem = name_of(path)
	gsub(/-[0-9][^-]*/, "", stem)
	return stem
}
