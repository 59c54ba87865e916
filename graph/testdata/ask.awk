# Drives select.awk for awk_test.go. A line is a letter and a text, in which \036
# stands for a newline. In: selector, name, key, tag. Out: problem, chosen, literal.

{
	text = substr($0, 2)
	gsub("\036", "\n", text)
}
/^s/ { selector = text }
/^n/ {
	name[++nodes] = text
	tags[nodes] = 0
}
/^k/ {
	# Whether it is a fallback, its spelling, a space and its text.
	space = index(text, " ")
	add_selector_key(nodes, substr(text, space + 1), substr(text, 2, space - 2), text ~ /^y/)
}
/^t/ { tag[nodes, ++tags[nodes]] = text }

END {
	answer("p", select_nodes(selector))
	for (node = 1; node <= nodes; node++) {
		if (node in chosen)
			answer("c", name[node])
		answer("l", literal(name[node]))
	}
}

function answer(letter, text) {
	gsub("\n", "\036", text)
	print letter text
}
