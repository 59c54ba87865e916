# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Alarms: how a request and an activation wait for each other's files without
# polling. The waiter sleeps, and the other ends that sleep.

# await_file ALARM SECONDS FILE...: waits that long for ALARM to be rung, unless one
# of the files is there. Fails if none is there in the end.
await_file() {
	local alarm sleeper
	alarm=$1
	sleep "$2" >/dev/null 2>&1 &
	sleeper=$!
	shift 2
	# An alarm that cannot be set, on a full disk, only makes the wait a whole one.
	find_own_id && echo "$sleeper $own_id $boot_id" >"$alarm"
	! is_any_there "$@" || kill -KILL "$sleeper"
	wait "$sleeper"
	printf '' >"$alarm"
	is_any_there "$@"
} 2>/dev/null

is_any_there() {
	local file
	for file; do
		[ ! -s "$file" ] && [ ! -h "$file" ] || return 0
	done
	return 1
}

# ring ALARM: wakes whoever waits there. Call it after writing the file.
ring() {
	local sleeper waiter set_in
	read -r sleeper waiter set_in 2>/dev/null <"$1" && [ "$set_in" = "$boot_id" ] || return 0
	# A waiter that was killed leaves an id that may be another process's by now.
	is_child "$sleeper" "$waiter" || return 0
	kill -KILL "$sleeper" 2>/dev/null || :
}
