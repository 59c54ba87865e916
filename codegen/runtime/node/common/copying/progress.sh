# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The progress of a copy: a fact each second for the live view, and now and then a line for the log.

# begin_progress TOTAL: starts to count towards so many bytes.
begin_progress() {
	read_clock
	copy_began=$clock copy_total=$1 arrived=0 last_fact=0 last_line=0 line_interval=30
}

# tell_progress BYTES: so many more have arrived.
tell_progress() {
	local copy_age
	read_clock
	arrived=$((arrived + $1)) copy_age=$((clock - copy_began))
	[ "$copy_age" -gt "$last_fact" ] || return 0
	last_fact=$copy_age
	fact progress "$arrived $copy_total $copy_age"
	[ $((copy_age - last_line)) -ge "$line_interval" ] || return 0
	last_line=$copy_age
	echo "copied $((arrived / 1048576)) of $((copy_total / 1048576)) MiB, at $((arrived / copy_age / 1024)) KiB/s"
}
