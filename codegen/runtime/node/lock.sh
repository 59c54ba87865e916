# shellcheck shell=sh disable=SC2034,SC2154
# Requests about who is deploying the node. The lock's file holds the holder's run
# and process on one line, and its description on the next.

lock=/run/waggle.lock

# request_lock RUN HOLDER [SYSTEM]: takes the lock, answers, and holds it for as long
# as lines keep coming. It runs in the shell itself, whose process id it records.
# Rooting a SYSTEM that is about to arrive spares a request.
request_lock() {
	(umask 077 && : >>"$lock") || return
	exec 9<"$lock"
	# After a silent link, the run's own earlier session may not have noticed yet.
	if ! flock -n 9 && read -r held_by process <"$lock" && [ "$held_by" = "$1" ]; then
		kill "$process"
	fi
	if ! flock -w 2 9; then
		fact holder "$(sed -n 2p "$lock")"
		return 1
	fi
	printf '%s %s\n%s\n' "$1" "$$" "$2" >"$lock" || return
	[ -z "${3-}" ] || ! request_hold "$3" || fact held yes
	request_links
	fact end 0
	while [ -n "$(exec timeout 40 head -n 1 9<&-)" ]; do :; done
	exit 0
}

# request_holder RUN: names another run that holds the lock, or whose activation
# is still under way. A holder that has just ended gets a moment to let go.
request_holder() {
	if [ -r "$lock" ] && read -r held_by _ <"$lock" && [ "$held_by" != "$1" ] && ! flock -s -w 2 "$lock" true; then
		fact holder "$(sed -n 2p "$lock")"
		return
	fi
	for run in "$state"/runs/*; do
		case $run in "$state/runs/$1".*) continue ;; esac
		is_running "$run" || continue
		fact busy unlocked
		fact holder "$(cat "$run/holder")"
	done
}

# request_await SECONDS: waits that long for activations to end.
request_await() {
	for run in "$state"/runs/*; do
		! is_running "$run" || timeout "$1" tail -f -s 0.1 --pid="${owner% *}" /dev/null || :
	done
}
