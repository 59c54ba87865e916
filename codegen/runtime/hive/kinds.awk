# The kinds of the chosen nodes, by the table that node/README.md describes.

BEGIN {
	while ((getline table_line < (ENVIRON["WAGGLE_WORK"] "/kinds.txt")) > 0) {
		split(table_line, table_cell, "[|]")
		kind_family[table_cell[1]] = substr(table_cell[3], 1, index(table_cell[3] " ", " ") - 1)
		kind_lacks[table_cell[1]] = " " table_cell[4] " "
		kind_noun[table_cell[1]] = table_cell[5]
	}
}

function kind_of(vertex) {
	return (vertex, "kind") in own ? own[vertex, "kind"] : "nixos"
}

# profile_of(vertex): the name of its profile, or nothing for a system.
function profile_of(vertex) {
	return kind_of(vertex) ~ /^(nixos|darwin)$/ ? "" : decode(own[vertex, "profile"] "")
}
