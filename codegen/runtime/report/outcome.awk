# Reads the journal, and prints the last line of a run: how all of it has ended. It is given the
# exit status, and the id of the failed run if this one is taking that back.

BEGIN { FS = "\t" }

$1 > 0 && ($NF == "run-" ENVIRON["WAGGLE_RUN"] || $NF == failed_run) {
	read_record("result", $0, result)
	if (failed_run == "run-" || $NF == failed_run)
		status[$2] = result["status"] ""
	else if (result["status"] ~ /^(done|unchanged)$/)
		back[$2] = result["status"] ""
	else
		is_not_back[$2] = 1
}

END {
	# A node that has failed with nothing to take back still counts as failed.
	for (node in status)
		count[(node in back && (back[node] == "done" || status[node] == "done")) ? "rolled-back" : status[node]]++
	kinds = split("done unchanged failed unreachable rolled-back unknown skipped", kind, " ")
	for (at = 1; at <= kinds; at++)
		if (kind[at] in count)
			counts = join(counts, ", ", count[kind[at]] " " kind[at])
	print "The run " verdict() (counts != "" ? ": " counts : "") "."
}

function verdict() {
	if (failed_run != "run-")
		return "has failed, and " way_back()
	if (exit_status == 0)
		return "has succeeded"
	if (exit_status == 2)
		return "was refused"
	if (exit_status > 128)
		return "was interrupted"
	return ("failed" in count || "unreachable" in count || "rolled-back" in count || "unknown" in count) ? "has failed" : "is not finished"
}

function way_back(    node, line) {
	for (node in is_not_back)
		return "its rollback is not finished"
	if ((getline line < (ENVIRON["WAGGLE_WORK"] "/unread")) > 0)
		return "its rollback is not finished"
	for (node in back)
		return "was rolled back"
	return "no rollback followed"
}
