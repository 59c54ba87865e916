# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Output: the nodes' lines. The scheduler alone prints them, so that they stay whole.

# show_line TEXT: prints a node's tagged line.
show_line() {
	show say "$1"
}

# show_batch FILE: prints a file of such lines, and removes it.
show_batch() {
	show print_batch "$1"
	rm -f "$1"
}

print_batch() {
	(ignore_signals && exec cat "$1") || { break_off "the output was closed" && return 1; }
}

# show FUNCTION ARGUMENT: has that print where the nodes' lines belong. What exec prints is
# its result, and once nobody reads that, its commands are left.
show() {
	if [ -n "$run_raw" ]; then
		"$1" "$2" 2>/dev/null || [ -e "$work/abandoned" ] || abandon_jobs
	elif [ "$run_pool" = deploy ] || [ "$run_pool" = push ] || [ -n "$verbose" ]; then
		"$1" "$2" >&2
	fi
}
