# Reads the list of the systems that are kept for deltas, and prints it with this run's.
# A line is "DAY SYSTEM NODE at HOST". Each node has one, for 60 days, and the newest 500 are
# kept. Fails if nothing changes.

{ earlier[++earlier_count] = $0 }

END {
	work = ENVIRON["WAGGLE_WORK"]
	while ((getline < (work "/hosts")) > 0)
		owner[$1] = join(owner[$1] "", " at ", after($0, 1))
	while ((getline < (work "/deployed")) > 0)
		keep(today " " $2 " " owner[$1])
	for (at = 1; at <= earlier_count; at++) {
		if (earlier[at] + 60 >= today)
			keep(earlier[at] "")
		if (earlier[at] in is_kept)
			same++
	}
	exit (same == earlier_count && same == kept)
}

function keep(line) {
	if (kept >= 500 || has_line[after(line, 2)]++)
		return
	is_kept[line]
	kept++
	print line
}
