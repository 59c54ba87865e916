# Prints the findings of comparison.sh.

# With no node to ask, every file system of the older system counts as mounted.
$2 == "running.fstab" { mounted[$3] = 1 }

END {
	print "reboot", reboot_reasons()
	print "obstacle", live_obstacles()
	find_changes()
	for (finding = 1; finding <= changes; finding++)
		print "package", change[finding]
	findings = changed_contents(changed_content)
	for (finding = 1; finding <= findings; finding++)
		print "content", changed_content[finding]
}
