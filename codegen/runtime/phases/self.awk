# Reads the vertex that is this machine, then "names", and prints the two commands
# that deploy around its reboot.

BEGIN { FS = "\t" }

FILENAME == ARGV[1] {
	self = $1
	mark_dependents(self)
	next
}

$1 == self { own_label = $3 }
$1 in depends { later = join(later, ",", rule_for($3)) }
!($1 in depends) { first = join(first, ",", rule_for($3)) }

END {
	print "error: " own_label " is this machine, which is never rebooted under a run, but selected nodes wait for its reboot"
	print "hint: run the first command, reboot this machine, then run the second"
	print "  " ENVIRON["WAGGLE_RETRY"] on_flag(first)
	print "  " ENVIRON["WAGGLE_RETRY"] on_flag(later)
}

function mark_dependents(start,    queue, head, tail, file, kind, line, count, waiter) {
	for (queue[tail = 1] = start; head < tail; close(file)) {
		file = ENVIRON["WAGGLE_WORK"] "/" queue[++head] ".edges"
		getline kind < file
		getline line < file
		for (count = kind ~ /^barrier/ ? 0 : split(line, waiter, " "); count > 0; count--)
			if (!depends[waiter[count]]++)
				queue[++tail] = waiter[count]
	}
}
