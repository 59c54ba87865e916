# Reads "names", and prints each node's preview, layer by layer. The lines on waves follow as its input.

BEGIN {
	FS = "\t"
	work = ENVIRON["WAGGLE_WORK"]
	add_kind("reboot", "!", "to reboot")
	for (at = 1; at <= goal_count; at++)
		if (!goal_has(goal_name[at] "", "apart"))
			add_kind(goal_name[at] "", "~", goal_phrase[goal_name[at]] "")
	add_kind("unchanged", "=", "unchanged")
	add_kind("undecided", "?", "undecided")
	add_kind("held", "|", "held")
	add_kind("conflict", "x", "in conflict")
}

is_note {
	notes = notes $0 "\n"
	next
}

{
	nodes = NR
	number[NR] = $1
	layer[NR] = $2
	label[NR] = $3
	rules[NR] = $4
	if (length($3) > width && length($3) <= 32)
		width = length($3)
}

END {
	for (at = 1; at <= nodes; at++) {
		if (layer[at] != layer[at - 1])
			print "Layer " layer[at]
		show_node(at)
	}
	printf "%s", notes warnings
	while ((getline line < (work "/warnings")) > 0)
		print "warning: " plain(line)
	for (at = 1; at <= kinds; at++)
		if (kind[at] in count)
			total = total (total == "" ? "" : ", ") count[kind[at]] " " phrase[at]
	print "Plan: " total (held ? "; " held " held back" : "") "."
}

function add_kind(word, mark, words) {
	kind[++kinds] = word
	mark_of[word] = mark
	phrase[kinds] = words
}

function show_node(at,    file, decision, word, why, line, indent) {
	file = work "/" number[at] ".decision"
	getline line < file
	close(file)
	read_record("decision", line, decision)
	word = decision["outcome_word"] ""
	why = plain(decision["reasons"] "")
	if (decision["warning"] != "")
		warnings = warnings "warning: " label[at] ": " plain(decision["warning"] "") "\n"
	count[word]++
	if (rules[at] != "")
		why = why (why == "" ? "" : "; ") "after " rules[at]
	line = sprintf("  %s %-" width + 0 "s  %-9s ", mark_of[word], label[at], word) why
	sub(/ +$/, "", line)
	print line
	indent = sprintf("%" width + 6 "s", "")
	if (decision["spelled_steps"] != "")
		print indent decision["spelled_steps"]
	if (decision["protection"] != "")
		print indent plain(decision["protection"] "")
	if (decision["remedy"] != "")
		print indent "hint: " decision["remedy"]
	file = work "/" number[at] ".held"
	if ((getline line < file) > 0 && ++held)
		print indent "held back: " plain(line)
	close(file)
}
