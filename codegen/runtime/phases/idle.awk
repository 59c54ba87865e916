# Reads "names" after a survey, and prints the nodes that the sizes of waves do not count: those that the run leaves alone.
# One that already has this release counts, so that a retry has the waves of the first try. If nothing changes, all count.

BEGIN {
	FS = "\t"
	work = ENVIRON["WAGGLE_WORK"]
}

{
	label[++nodes] = $3
	read_node(work "/" $1)
}

END {
	for (at = 1; at <= nodes && changing; at++)
		if (at in last_release && !is_part_of_release(last_release[at] ""))
			print label[at]
}

function read_node(stem,    line, decision, aim, is_new, release) {
	getline line < (stem ".decision")
	read_record("decision", line, decision)
	getline line < (stem ".aim")
	read_record("aim", line, aim)
	is_new = 1
	while ((getline line < (stem ".facts")) > 0)
		if (line ~ /^waggle release /)
			release = after(line, 3)
		else if (line ~ /^waggle held-by /)
			is_new = 0
	close(stem ".decision")
	close(stem ".aim")
	close(stem ".facts")
	if (decision["verdict"] == "held")
		last_release[nodes] = ""
	else if (decision["verdict"] == "unchanged" && decision["keys"] == "")
		last_release[nodes] = release ""
	else if (++changing && is_new && aim["mark"] != "")
		is_awaited[aim["mark"]] = 1
}

# is_part_of_release(marks): whether a node's last change was also to bring a system that another has never had.
function is_part_of_release(marks,    mark, k) {
	if (!(marks in is_shared))
		for (k = split(marks, mark, " "); k > 0; k--)
			is_shared[marks] += mark[k] in is_awaited
	return is_shared[marks]
}
