# Contents: which units and files of /etc differ between the running system and the new one.

function reset_contents() {
	split("", content)
	split("", content_path)
	split("", content_side)
}

# add_content(side, line): notes a line of contents.sh, for the side "running" or "target".
function add_content(side, line,    path) {
	path = substr(line, 1, index(line, " -> ") - 1)
	content[side, path] = substr(line, length(path) + 5)
	content_path[path] = content_side[side] = 1
}

# changed_contents(list): fills list with the units and then the files, each in order of
# name, with + or - before one that only one system has. Returns their number.
function changed_contents(list,    path, name, differs, had, size, at, sorted) {
	if (!("running" in content_side) || !("target" in content_side))
		return 0
	for (path in content_path) {
		name = content_name(path)
		if (path !~ /\.(wants|requires|upholds)\//) {
			had["running", name] += ("running", path) in content
			had["target", name] += ("target", path) in content
		}
		if (!(("running", path) in content) || !(("target", path) in content) || content["running", path] "" != content["target", path] "")
			differs[name] = 1
	}
	for (name in differs)
		sorted[++size] = (name ~ /^\// ? "2" : "1") name
	sort_texts(sorted, size + 0)
	for (at = 1; at <= size; at++) {
		name = substr(sorted[at], 2)
		list[at] = (!had["running", name] == !had["target", name] ? "" : had["target", name] ? "+" : "-") name
	}
	return size + 0
}

# content_name(path): what a person calls it. A drop-in, or the link by which a target wants
# a unit, stands for that unit. NixOS keeps a copied file's mode and owner in files beside it.
function content_name(path,    file) {
	if (!sub(/^unit\//, "", path)) {
		file = path
		return sub(/\.(mode|uid|gid)$/, "", file) && file in content_path ? file : path
	}
	sub(/^[^\/]*\.(wants|requires|upholds)\//, "", path)
	sub(/\.d\/.*/, "", path)
	return path
}
