# shellcheck shell=sh disable=SC2034,SC2154
# Trouble: why something failed, and what the user can do about it. Whoever finds out
# says so here, and whoever ends the job reads it.

reset_trouble() {
	trouble='' advice='' parting_words=''
}

set_trouble() {
	trouble=$1
}

set_advice() {
	advice=$1
}

# leave_job CAUSE: ends a worker that cannot go on at all. Its trap for EXIT gives the result.
leave_job() {
	parting_words=$1
	exit 0
}

# leave_if_abandoned: ends the worker of a run that is leaving at once.
leave_if_abandoned() {
	[ ! -e "$work/abandoned" ] || leave_job "the run was interrupted"
}

# warn TEXT: logs a warning, and keeps it for the summary.
warn() {
	say "warning: $1"
	say "$node_label: $1" >>"$work/warnings"
}
