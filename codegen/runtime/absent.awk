# Reads the absent paths, then what each node needs, and prints the refusal.

FILENAME == ARGV[1] {
	absent[$1] = 1
	next
}

$1 in absent {
	node = after($0, 2)
	print "error: " node ": its " $2 " " $1 " is not in this machine's store"
	if (!(node in listed))
		rules = join(rules, ",", literal(decode(node)))
	listed[node] = 1
}

END {
	print "hint: in the hive that this script was compiled from, run: waggle build --on " quote(rules)
}
