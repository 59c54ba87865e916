# The warnings that jobs have left in the workspace, each a line "NODE: TEXT".

# show_warnings(are_many): prints each once. If the nodes are many, those with a like text share it.
function show_warnings(are_many,    line, at, text, is_shown, place, count, texts, subjects) {
	while ((getline line < (ENVIRON["WAGGLE_WORK"] "/warnings")) > 0) {
		if (is_shown[line = plain(line)]++)
			continue
		at = are_many ? index(line, ": ") : 0
		if (!((text = at ? without_address(substr(line, at)) : line) in place))
			texts[place[text] = ++count] = text
		subjects[place[text]] = join(subjects[place[text]] "", "\t", at ? substr(line, 1, at - 1) : "")
	}
	for (at = 1; at <= count; at++)
		printf "%s", fold("warning: ", roster(subjects[at] "", 1) texts[at], 2)
}
