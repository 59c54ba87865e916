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
	versions[side, package] = join(versions[side, package] "", " ", version)
}

# sort_words(words): the same words, in order.
function sort_words(words,    count, word, at) {
	count = split(words, word, " ")
	sort_texts(word, count)
	words = ""
	for (at = 1; at <= count; at++)
		words = join(words, " ", word[at] "")
	return words
}

# find_changes(): fills change[1..changes]: new versions first, then packages
# added and removed, each in order of name.
function find_changes(    at, old, new, name, count, keyed) {
	for (at = 1; at <= package_count; at++) {
		name = packages[at] ""
		old = sort_words(versions["old", name] "")
		new = sort_words(versions["new", name] "")
		if (old "" != new "")
			keyed[++count] = old == "" ? "2+" name " " new : new == "" ? "3-" name " " old : "1" name " " old " -> " new
	}
	sort_texts(keyed, count + 0)
	for (at = 1; at <= count; at++)
		change[++changes] = substr(keyed[at], 2)
}
