# The paths of a system's specialisations.

# with_specialisation(path, name): the names "" and "/" stand for the system itself.
function with_specialisation(path, name) {
	return name == "" || name == "/" ? path : path "/specialisation/" name
}

function base_of(path) {
	sub(/\/specialisation\/.*/, "", path)
	return path
}

function specialisation_of(path) {
	return substr(path, length(base_of(path) "/specialisation/") + 1)
}

# is_system_path(text), is_variant(text): whether what a node or a file has said can be those two parts.
function is_system_path(text) {
	return text ~ /^(\/[-+.?=_A-Za-z0-9]+)+$/
}

function is_variant(text) {
	return !index(text, "/") && text != "." && text != ".." && !index(text, "\t") && !index(text, "\n")
}
