# Packages: the names and versions in store paths, and how two closures differ.

function reset_packages() {
	split("", has_version)
	split("", is_package)
	split("", versions)
	package_count = changes = 0
}

# split_path(path): sets package and version, as Nix does: the version starts at
# the first dash that a digit follows.
function split_path(path) {
	package = version = ""
	if (!match(path, /\/[0-9a-z]+-[^\/]+/))
		return
	package = substr(path, RSTART, RLENGTH)
	package = substr(package, index(package, "-") + 1)
	if (match(package, /-[0-9]/)) {
		version = substr(package, RSTART + 1)
		package = substr(package, 1, RSTART - 1)
		sub(/-(bin|dev|doc|info|lib|man|out|debug|modules|modules-shrunk|getent)$/, "", version)
	}
}

function version_of(path) {
	split_path(path)
	return version
}

# add_package(side, path): notes a path of the old or the new closure.
function add_package(side, path) {
	split_path(path)
	if (version == "" || package ~ /^nixos-system-/ || (side, package, version) in has_version)
		return
	has_version[side, package, version] = 1
	if (!(package in is_package))
		packages[++package_count] = package
	is_package[package] = 1
	versions[side, package] = insert_word(versions[side, package] "", version)
}

# insert_word(list, word): a sorted list of words, with one more.
function insert_word(list, word,    count, old, at, placed) {
	count = split(list, old, " ")
	list = ""
	for (at = 1; at <= count; at++) {
		if (!placed && word "" < old[at] "")
			list = join(list, " ", placed = word)
		list = join(list, " ", old[at] "")
	}
	return placed ? list : join(list, " ", word)
}

# find_changes(): fills change[1..changes]: new versions first, then packages
# added and removed, each in order of name.
function find_changes(    at, old, new, kind, names, count, sorted) {
	for (at = 1; at <= package_count; at++) {
		old = versions["old", packages[at]]
		new = versions["new", packages[at]]
		if (old "" != new "") {
			kind = old == "" ? 2 : new == "" ? 3 : 1
			names[kind] = insert_word(names[kind] "", packages[at] "")
		}
	}
	for (kind = 1; kind <= 3; kind++) {
		count = split(names[kind], sorted, " ")
		for (at = 1; at <= count; at++) {
			old = versions["old", sorted[at]]
			new = versions["new", sorted[at]]
			change[++changes] = kind == 1 ? sorted[at] " " old " -> " new : (kind == 2 ? "+" : "-") sorted[at] " " old new
		}
	}
}
