# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Processes on macOS.

# find_own_id: sets own_id to that of this very process, where $$ would give the first shell's.
find_own_id() {
	# shellcheck disable=SC2016
	own_id=$(exec /bin/sh -c 'echo "$PPID"')
}

# is_child PROCESS PARENT
is_child() {
	[ "$(ps -o ppid= -p "$1" | tr -d ' ')" = "$2" ]
}
