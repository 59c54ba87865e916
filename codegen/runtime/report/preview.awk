# Reads "names", and prints the nodes' preview, layer by layer, as plan/text.go does. Like nodes
# share an entry. The lines on waves follow as its input.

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

{ add_node($1, $2, $3, $4) }

END {
	for (at = 1; at <= entries; at++)
		width = widen(width, title_of(names[at] ""))
	for (at = 1; at <= entries; at++) {
		if (layer[at] != layer[at - 1])
			print "Layer " layer[at]
		show_entry(at)
	}
	printf "%s", notes
	for (at = 1; at <= warnings; at++)
		printf "%s", fold("warning: ", roster(warned[warning[at]] "", is_verbose) ": " warning[at], 2)
	show_warnings(are_many())
	for (at = 1; at <= kinds; at++)
		if (kind[at] in count)
			total = total (total == "" ? "" : ", ") count[kind[at]] " " phrase[at]
	print "Plan: " total (held ? "; " held " held back" : "") "."
}

function are_many() {
	return node_count + 0 > most_rows && !is_verbose
}

function add_kind(word, mark, words) {
	kind[++kinds] = word
	mark_of[word] = mark
	phrase[kinds] = words
}

function add_node(number, its_layer, label, rules,    file, decision, word, why, line, details, key) {
	file = work "/" number ".decision"
	getline line < file
	close(file)
	read_record("decision", line, decision)
	count[word = decision["outcome_word"] ""]++
	why = join(plain(decision["reasons"] ""), "; ", rules == "" ? "" : "after " in_users_words(rules))
	sub(/^held /, "", why)
	if (are_many())
		why = without_address(why)
	if ((line = plain(decision["warning"] "")) != "") {
		if (!(line in warned))
			warning[++warnings] = line
		warned[line] = join(warned[line] "", "\t", label)
	}
	if (is_verbose || has_unusual_steps(word, " " decision["steps"] " "))
		details = decision["spelled_steps"] ""
	details = join(details, "\n", plain(decision["protection"] ""))
	details = join(details, "\n", decision["remedy"] == "" ? "" : "hint: " decision["remedy"])
	file = work "/" number ".held"
	if ((getline line < file) > 0 && ++held)
		details = join(details, "\n", "held back: " plain(line))
	close(file)

	if (!((key = its_layer "\n" word "\n" why "\n" details) in entry_of)) {
		entry_of[key] = ++entries
		layer[entries] = its_layer
		outcome[entries] = word
		reason[entries] = why
		detail[entries] = details
	}
	names[entry_of[key]] = join(names[entry_of[key]] "", "\t", label)
}

# in_users_words(rules): the rules that Waggle adds by itself name their node again, which has just been said.
function in_users_words(rules) {
	gsub(/ \(jump host [^()]*\)/, " (its jump host)", rules)
	gsub(/ \(copy via [^()]*\)/, " (its copyVia)", rules)
	gsub(/ \(parts before [^()]*\)/, "", rules)
	return rules
}

# has_unusual_steps(word, steps): whether they are not those that a reader takes the outcome to mean.
function has_unusual_steps(word, steps) {
	return (word ~ /^(switch|boot|test)$/ && steps !~ / activate /) || steps ~ / (hold|old-keys|next-boot|parts|prune-keys) /
}

function show_entry(at,    lines, line, k) {
	printf "%s", fold("  " mark_of[outcome[at]] " " pad(title_of(names[at] ""), width) "  " pad(outcome[at] "", 9) "  ", reason[at] "", width + 17)
	lines = split(join(is_counted(names[at] "") ? roster(names[at] "", is_verbose) : "", "\n", detail[at] ""), line, "\n")
	for (k = 1; k <= lines; k++)
		printf "%s", fold(pad("", width + 6), line[k] "", width + 6)
}
