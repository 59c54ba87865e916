# Reads the absent paths, then what each node needs, and prints the refusal, which names the first few.

FILENAME == ARGV[1] {
	absent[$1] = 1
	next
}

$1 in absent {
	node = after($0, 2)
	if (!is_counted[$1]++ && ++paths <= 3)
		print "error: " node ": its " $2 " " $1 " is not in this machine's store"
	if (!(node in listed))
		rules = join(rules, ",", rule_for(node))
	listed[node] = 1
	on_target += $2 == "derivation"
}

END {
	if (paths > 3)
		print "error: " paths - 3 " more " (paths == 4 ? "path is" : "paths are") " not there either"
	# The command build would build here what a node is to build itself.
	print "hint: in the hive that this script was compiled from, run: waggle " (on_target ? "plan --offline" : "build") on_flag(rules)
}
