# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Trouble: why something failed, and what the user can do about it. Whoever finds out
# says so here, and whoever ends the job reads it.

reset_trouble() {
	trouble='' advice=''
}

set_trouble() {
	trouble=$1
}

set_advice() {
	advice=$1
}

# when_leaving FUNCTION: has that give the result of a worker that cannot go on. A trap for
# EXIT would not do: BusyBox first undoes the redirections that the worker was started with.
when_leaving() {
	leaving_function=$1
}

# leave_job CAUSE: ends such a worker.
leave_job() {
	"$leaving_function" "$1"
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
	return 0
}
