# Reads the journal, and prints the closing summary of the nodes in "names". If they are more than a
# screen holds, like nodes share a row, and like failures are told once.

BEGIN {
	FS = "\t"
	work = ENVIRON["WAGGLE_WORK"]
}

$1 > 0 && $NF == "run-" ENVIRON["WAGGLE_RUN"] {
	read_record("result", $0, result)
	status[$1] = result["status"] ""
	step[$1] = result["step"] ""
	blocker[$1] = result["blocker"] ""
	moves[$1] = result["moves"] ""
	owes[$1] = result["owes"] ""
	hint[$1] = plain(result["hint"] "")
	cause[$1] = plain(result["cause"] "")
	state[$1] = plain(result["state"] "")
}

END {
	while ((getline < (work "/names")) > 0) {
		label[$1] = $3
		total++
	}
	for (at = 1; at <= total; at++)
		add_node(at)
	for (at = 1; at <= rows; at++)
		width = widen(width, title_of(row_names[at] ""))
	print "\nSummary" (is_taking_back ? " of the rollback" : "")
	for (at = 1; at <= rows; at++)
		show_row(at)
	for (at = 1; at <= total; at++)
		if (has_failed(at))
			tell_failure(at)
	print ""
	show_warnings(total > most_rows)
	if (owing != "")
		printf "%s", fold("warning: ", roster(owing, 1) ": its after hooks are owed; the next apply or rollback that finds it healthy runs them", 2)
	printf "%s", hints
	if ((line = ENVIRON["WAGGLE_HINT"]) != "" && moved != "")
		print "hint: " ((at = index(line, " --on")) ? substr(line, 1, at - 1) on_flag(moved) substr(line, at + 5) : line)
	show_copies()
	while ((getline line < (work "/unread")) > 0)
		rest = join(rest, ",", rule_for(line))
	if (rest != "" && ENVIRON["WAGGLE_RETRY"] != "")
		print ENVIRON["WAGGLE_RETRY_LEAD"] "\n  " ENVIRON["WAGGLE_RETRY"] \
			(ENVIRON["WAGGLE_RETRY_WHOLE"] == "" ? on_flag(rest) : "") ENVIRON["WAGGLE_RETRY_END"]
}

function has_failed(at) {
	return status[at] !~ /^(done|unchanged|skipped)$/
}

function add_node(at,    key) {
	if (status[at] !~ /^(done|unchanged)$/ || ENVIRON["WAGGLE_RETRIES"] == "all")
		rest = join(rest, ",", rule_for(label[at] ""))
	if (moves[at] != "" && status[at] != "rolled-back")
		moved = join(moved, ",", rule_for(label[at] ""))
	if (owes[at] != "")
		owing = join(owing "", "\t", label[at] "")
	if (status[at] == "skipped" && hint[at] != "")
		hints = hints "hint: " label[at] ": " hint[at] "\n"
	if (blocker[at] != "")
		blocked[blocker[at]] = join(blocked[blocker[at]] "", "\t", label[at] "")

	if (!((key = total > most_rows ? status[at] "\n" remark_on(at) : at) in row_of))
		row_node[row_of[key] = ++rows] = at
	row_names[row_of[key]] = join(row_names[row_of[key]] "", "\t", label[at] "")
	if (total <= most_rows || !has_failed(at) || cause[at] ~ /^do not reboot/)
		return
	if ((key = likeness_of(at)) in told_with) {
		is_told[at] = 1
		alike[told_with[key]] = join(alike[told_with[key]] "", "\t", label[at] "")
	} else
		told_with[key] = at
}

function remark_on(at) {
	return has_failed(at) ? "at step " step[at] : cause[at] ""
}

# likeness_of(at): a failure, without what differs from node to node anyway.
function likeness_of(at,    text, place) {
	text = status[at] "\n" step[at] "\n" cause[at] "\n" state[at] "\n" hint[at]
	while ((place = index(text, label[at])) > 0)
		text = substr(text, 1, place - 1) substr(text, place + length(label[at]))
	gsub(/\/nix\/store\/[^ ,;]*|[0-9]+/, "", text)
	return text
}

function show_row(row,    at, word) {
	at = row_node[row]
	word = is_taking_back && status[at] == "done" ? "rolled-back" : status[at] ""
	printf "%s", fold("  " pad(title_of(row_names[row] ""), width) "  " pad(word, 11) "  ", remark_on(at), width + 17)
	if (is_counted(row_names[row] ""))
		printf "%s", fold("    ", roster(row_names[row] "", has_failed(at)), 4)
}

# tell_failure(at): keeps its log, and shows it unless that of a like node stands for it.
function tell_failure(at,    heading, file, copy, lines, line, kept, k) {
	heading = status[at] " at step " step[at]
	file = work "/" at ".log"
	if ((copy = ENVIRON["WAGGLE_LOGS"]) != "") {
		line = substr(label[at], 1, 100)
		gsub(/[^-A-Za-z0-9_.]/, "_", line)
		copy = copy "/" at "-" line ".log"
		printf "" > copy
	}
	while ((getline line < file) > 0) {
		# The lines of a flood are logged as they were shown.
		if (index(line, label[at] "\t") == 1)
			line = substr(line, length(label[at]) + 2)
		if (line == heading || index(line, heading ": ") == 1)
			continue
		if (copy != "")
			print line > copy
		kept[++lines % 10] = substr(line, 1, 1000)
	}
	if (copy != "")
		print heading ": " cause[at] > copy
	close(file)
	if (copy != "" && close(copy))
		copy = ""
	if (at in is_told)
		return
	print "\n" label[at] ": " heading
	show_detail("cause", without_clauses(cause[at] "", state[at] ""))
	# The cause often quotes the log's last lines.
	k = lines > 10 ? lines - 9 : 1
	while (lines >= k && length(line = kept[lines % 10] "") > 20 && index(cause[at], line))
		lines--
	for (; k <= lines; k++)
		print "  | " plain(kept[k % 10] "")
	show_detail("state", state[at] "")
	show_detail("alike", roster(alike[at] "", 0))
	show_detail("hint", hint[at] "")
	show_detail("blocked", roster(blocked[at] "", 0))
	if (copy != "")
		print "  log: " copy
}

function show_detail(title, text) {
	if (text != "")
		printf "%s", fold("  " title ": ", text, length(title) + 4)
}

# without_clauses(text, others): the clauses of text that are not among those of others.
function without_clauses(text, others,    size, clause, k, kept) {
	size = split(text, clause, "; ")
	for (k = 1; k <= size; k++)
		if (!index("; " others "; ", "; " clause[k] "; "))
			kept = join(kept, "; ", clause[k] "")
	return kept ""
}

# show_copies(): what all copies have sent, unless that is next to nothing.
function show_copies(    at, file, line, part, size, sent, saved) {
	for (at = 1; at <= total; at++) {
		file = work "/" at ".sent"
		while ((getline line < file) > 0)
			if (split(line, part, " ") == 3) {
				size += part[1]
				sent += part[2]
				saved += part[3]
			}
		close(file)
	}
	if (size >= 262144)
		print "Sent " in_mebibytes(sent) " for " in_mebibytes(size) " of store paths" (saved ? "; deltas saved " in_mebibytes(saved) : "") "."
}

function in_mebibytes(bytes) {
	return sprintf(bytes < 1048576 ? "%.2f MiB" : "%.1f MiB", bytes / 1048576)
}
