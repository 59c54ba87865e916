# Reads the journal, and prints the closing summary of the nodes in "names".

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
		width = widen(width, $3)
	}
	print "\nSummary" (is_taking_back ? " of the rollback" : "")
	for (at = 1; at <= total; at++)
		show_row(at)
	for (at = 1; at <= total; at++)
		if (status[at] !~ /^(done|unchanged|skipped)$/)
			show_failure(at)
	print ""
	while ((getline line < (work "/warnings")) > 0)
		if (!warned[line]++)
			print "warning: " plain(line)
	for (at = 1; at <= total; at++) {
		if (moves[at] != "" && status[at] != "rolled-back")
			moved = join(moved, ",", rule_for(label[at] ""))
		if (owes[at] != "")
			print "warning: " label[at] ": its after hooks are owed; the next apply or rollback that finds it healthy runs them"
		if (status[at] == "skipped" && hint[at] != "")
			print "hint: " label[at] ": " hint[at]
	}
	if ((line = ENVIRON["WAGGLE_HINT"]) != "" && moved != "")
		print "hint: " ((at = index(line, " --on")) ? substr(line, 1, at - 1) on_flag(moved) substr(line, at + 5) : line)
	show_copies()
	while ((getline line < (work "/unread")) > 0)
		rest = join(rest, ",", rule_for(line))
	if (rest != "" && ENVIRON["WAGGLE_RETRY"] != "")
		print ENVIRON["WAGGLE_RETRY_LEAD"] "\n  " ENVIRON["WAGGLE_RETRY"] \
			(ENVIRON["WAGGLE_RETRY_WHOLE"] == "" ? on_flag(rest) : "") ENVIRON["WAGGLE_RETRY_END"]
}

function show_row(at,    line) {
	line = "  " pad(label[at] "", width) "  " pad(is_taking_back && status[at] == "done" ? "rolled-back" : status[at] "", 11) "  "
	printf "%s", ended(line (status[at] ~ /^(done|unchanged|skipped)$/ ? cause[at] : "at step " step[at]))
	if (status[at] !~ /^(done|unchanged)$/ || ENVIRON["WAGGLE_RETRIES"] == "all")
		rest = join(rest, ",", rule_for(label[at] ""))
	if (blocker[at] != "")
		blocked[blocker[at]] = join(blocked[blocker[at]] "", "\t", label[at] "")
}

function show_failure(at,    heading, file, copy, lines, line, kept, k) {
	heading = status[at] " at step " step[at]
	print "\n" label[at] ": " heading
	show_detail("cause", without_clauses(cause[at] "", state[at] ""))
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
	# The cause often quotes the log's last lines.
	k = lines > 10 ? lines - 9 : 1
	while (lines >= k && length(line = kept[lines % 10] "") > 20 && index(cause[at], line))
		lines--
	for (; k <= lines; k++)
		print "  | " plain(kept[k % 10] "")
	show_detail("state", state[at] "")
	show_detail("hint", hint[at] "")
	show_detail("blocked", roster(blocked[at] "", 0))
	if (copy != "" && !close(copy))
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
