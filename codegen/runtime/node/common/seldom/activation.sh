# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Requests about an activation that has not gone as most do.

# request_log NAME LINE: prints an activation's log from that line on.
request_log() {
	tail -n "+$2" "$state/runs/$1/log"
}

# request_revert NAME: has a waiting activation revert, and gives how that ended.
request_revert() {
	choose_run "$1"
	ln -sn revert "$run/verdict" 2>/dev/null
	wake_watcher
	! is_running "$run" || await_process "${owner% *}" 0
	[ ! -e "$run/revert-log" ] || cat "$run/revert-log" >&2
	request_links
	if [ -s "$run/reverted" ]; then tell_facts "$run/reverted"; else fact exit lost; fi
}

# request_await SECONDS: waits that long for activations to end.
request_await() {
	local each
	for each in "$state"/runs/*; do
		! is_running "$each" || await_process "${owner% *}" "$1" || :
	done
}
