# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Running and following commands on macOS. linux/commands.sh describes the functions.

read_clock() {
	clock=$(date +%s)
}

read_uptime() {
	uptime=$(date +%s)
}

drop_nuls() {
	LC_ALL=C /usr/bin/tr -u -d '\000'
}

# Job control gives the command and its timer a process group each. A timer that has run out
# ignores its dismissal, and so exits 0.
run_for() {
	# shellcheck disable=SC2016
	/bin/sh -c 'set -m; exec 3>&2 2>/dev/null
		(shift; exec "$@" 2>&3 3>&-) & limited=$!
		(sleep "$1"; trap "" TERM; kill -TERM -- "-$limited"; sleep 2; kill -KILL -- "-$limited"; :) </dev/null >/dev/null 3>&- 5>&- & timer=$!
		wait "$limited"; ended=$?
		kill -TERM -- "-$timer"; ! wait "$timer" || ended=124
		exit "$ended"' run_for "$@"
}

# launchd ends the process group of a login, so the command gets its own.
detach() {
	# shellcheck disable=SC2016
	/bin/sh -c 'set -m; trap "" HUP; "$@" &' detach "$@" </dev/null >/dev/null 2>&1
}

has_argument() {
	ps -ww -o command= -p "$1" | grep -qF "$2"
}

exec_follower() {
	local next_line is_alive whole_lines
	next_line=$2 is_alive=yes
	while [ -n "$is_alive" ]; do
		sleep 0.2
		kill -0 "$3" 2>/dev/null || is_alive=''
		whole_lines=$(($(wc -l <"$1")))
		[ "$whole_lines" -lt "$next_line" ] || { LC_ALL=C sed -n "$next_line,${whole_lines}p" "$1" && next_line=$((whole_lines + 1)); }
	done
}

await_process() {
	local tenths
	tenths=0
	while kill -0 "$1" 2>/dev/null && { [ "$2" = 0 ] || [ "$tenths" -lt "${2}0" ]; }; do
		sleep 0.1
		tenths=$((tenths + 1))
	done
}
