# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Requests about who is deploying the node. The lock's file holds the holder's change
# (RUN.NODE) and process on one line, and its description on the next.

silence=40 watchdog='' change=''

# request_lock CHANGE HOLDER LOOK SYSTEM: takes the lock for the session's shell, which holds
# it for as long as beats keep coming. If LOOK is set, the answer is a whole look towards SYSTEM.
request_lock() {
	local process
	[ -e "$lock" ] || (umask 077 && need_folder "${lock%/*}" && : >>"$lock") || return
	if ! seize_lock 0; then
		# After a silent link, the job's own earlier session may not have noticed yet.
		if read -r held_by process <"$lock" && [ "$held_by" = "$1" ]; then
			kill -KILL "$process"
		fi
		if ! seize_lock 2; then
			fact holder "$(sed -n 2p "$lock")"
			return 1
		fi
	fi
	printf '%s %s\n%s\n' "$1" "$$" "$2" >"$lock" || {
		drop_lock; return 1
	}
	trap 'kill -ALRM "$watchdog"' EXIT
	beat "$silence"
	note_lock_held
	change=$1
	# It changes folder, which later requests must not inherit.
	if [ -n "$3" ]; then
		(request_look "$4" "${1%.*}")
	else
		(request_links && tell_activations "${1%.*}" && read_record && fact change "$recorded_change")
	fi </dev/null 9<&-
}

# beat [SECONDS]: ends the session unless the next beat comes within that time.
beat() {
	[ -z "$watchdog" ] || kill -ALRM "$watchdog"
	(
		exec >/dev/null 2>&1 9<&-
		dismissed=''
		trap 'dismissed=yes' ALRM
		sleep "${1:-$silence}" &
		trap 'kill -KILL "$!"; exit' ALRM
		[ -z "$dismissed" ] || kill -KILL "$!"
		# If the shell was killed, its process id may be another's by now.
		wait "$!" && find_own_id && is_child "$own_id" "$$" && kill -KILL "$$"
	) &
	watchdog=$!
}

# tell_holder RUN: names another run that holds the lock, or whose activation
# is still under way. A holder that has just ended gets a moment to let go.
tell_holder() {
	if [ -r "$lock" ] && read -r held_by _ <"$lock" && [ "${held_by%.*}" != "$1" ] && ! await_free_lock 2; then
		fact holder "$(sed -n 2p "$lock")"
	else
		tell_activations "$1"
	fi
}
