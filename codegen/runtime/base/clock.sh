# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Clocks and deadlines.

# set_deadline SECONDS: sets deadline to the end of a period that starts now, and left to
# its length. Periods nest, so each caller keeps its own deadline.
set_deadline() {
	read_seconds
	deadline=$((seconds + $1 + 1)) left=$1
}

# time_left DEADLINE [GRACE]: sets left to the seconds until then. After it, this fails and
# sets left to GRACE, or to 1.
time_left() {
	read_seconds
	left=$(($1 - seconds))
	[ "$left" -le 0 ] || return 0
	left=${2:-1}
	return 1
}

# read_seconds: sets seconds to a count of them. Linux has one that takes no
# process to read, and does not jump when the clock is set.
read_seconds() {
	[ -r /proc/uptime ] && IFS=. read -r seconds _ </proc/uptime && return
	read_clock
	seconds=${now%.*}
}

# read_stopwatch: sets stopwatch to the same, with a fraction. Only the time between two readings means anything.
read_stopwatch() {
	[ -r /proc/uptime ] && read -r stopwatch _ </proc/uptime && return
	read_clock
	stopwatch=$now
}

# stamp_time: sets stamp to the time for a result. That takes a process, so it is zero
# in a run that writes its results to no file.
stamp_time() {
	stamp=0.000
	[ -z "$report$events$joblog" ] || { read_clock && stamp=$now; }
}

# read_clock: sets now to the Unix time with three digits after its point, which are zeros
# unless date offers them.
read_clock() {
	local millis
	now=$(date +%s.%N) || now=$(date +%s.%N)
	millis=${now#*.}
	case $millis in
	[0-9][0-9][0-9]*) millis=${millis%"${millis#???}"} ;;
	*) millis=000 ;;
	esac
	now=${now%.*}.$millis
}
