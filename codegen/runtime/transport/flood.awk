# Reads a session's output up to the end of an answer, for read_flood. Facts are added to
# $job.answer. Of the log, $job.said gets the last lines, and the fact "unkept" counts the others.
# Lines that come slowly are printed. The others go to files, with the node's label before
# each, and for each file "MARK batch NUMBER KIB" is printed. The mark is read from descriptor 5.

BEGIN {
	if (("cat <&5" | getline mark) < 1)
		exit
	close("cat <&5")
	tick = "tick of " mark
	label = ENVIRON["WAGGLE_LABEL"] "\t"
	unhurried = 100
}

# Most lines of a flood need no more than this. Ticks and facts both hold the mark.
is_batching && !index($0, mark) && (is_raw != "" || !/[\001-\010\013-\037\177]|^copying path/) {
	print label $0 > batch
	last[++lines % 128] = $0
	if ((bytes += length($0)) > 4194304)
		hand_on()
	next
}

# A tick may land in the middle of a line.
(at = index($0, tick)) {
	unfinished = unfinished substr($0, 1, at - 1)
	hand_on()
	unhurried = 100
	next
}

{
	line = unfinished == "" ? $0 : unfinished $0
	unfinished = ""
	if (!(at = index(line, mark " "))) {
		take_line(line)
		next
	}
	if (at > 1)
		take_line(substr(line, 1, at - 1))
	line = substr(line, at + length(mark) + 1)
	if (line ~ /^progress /)
		print mark " " line
	else
		print "waggle " line >> (job ".answer")
	if (has_ended = (line ~ /^end /))
		exit
}

END {
	# A line that was cut short is shown, but counts as unseen.
	if (unfinished != "") {
		take_line(unfinished)
		lines--
	}
	hand_on()
	for (at = lines > 100 ? lines - 99 : 1; at <= lines; at++)
		print substr(last[at % 128], 1, 1000) >> (job ".said")
	print "waggle unkept " (lines > 100 ? lines - 100 : 0) >> (job ".answer")
	exit (close(job ".answer") ? 2 : !has_ended)
}

function take_line(line) {
	last[++lines % 128] = line
	if (is_shown == "" || (verbose == "" && index(line, "copying path '") == 1))
		return
	if (unhurried-- > 0 && length(line) < 500) {
		print line
		fflush()
		return
	}
	unhurried = 0
	if (is_raw == "" && line ~ /[\001-\010\013-\037\177]/) {
		sub(/\r$/, "", line)
		gsub(/\033\[[0-9;?]*[A-Za-z]?/, "", line)
		gsub(/[\001-\010\013-\037\177]/, "?", line)
	}
	if (!is_batching++)
		batch = job ".batch" flood "." (++batches)
	print label line > batch
	if ((bytes += length(line) + 1) > 4194304)
		hand_on()
}

# hand_on(): waits until the scheduler has printed the batch before, so that a slow
# reader holds the node back, and the workspace does not fill.
function hand_on() {
	if (!is_batching)
		return
	close(batch)
	print mark " batch " flood "." batches " " int(bytes / 1024)
	fflush()
	is_batching = bytes = 0
	system("while [ -e " job ".batch" flood "." (batches - 1) " ] && [ ! -e " work "/abandoned ] && kill -0 " script "; do sleep " pause "; done 2>/dev/null")
}
