# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Requests about who is deploying the node. The lock's file holds the holder's change
# (RUN.NODE) and process on one line, and its description on the next.

silence=40 watchdog='' change=''

# request_lock CHANGE HOLDER LOOK SYSTEM REACH [CLOSING]: takes the lock for the session's shell, which holds it for as long as
# beats keep coming. For a reboot, REACH is "machine". If LOOK is set, the answer is a whole look towards SYSTEM.
# CLOSING may be the quoted arguments of request_close, which then follows. The fact "closed" tells if that has succeeded.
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
	if ! { printf '%s %s\n%s\n' "$1" "$$" "$2" >"$lock" && claim_machine "$1" "$2" "$5"; }; then
		drop_lock
		return 1
	fi
	trap 'kill -ALRM "$watchdog"' EXIT
	beat "$silence"
	note_lock_held
	change=$1
	read_uptime
	fact uptime "$uptime"
	# It changes folder, which later requests must not inherit.
	if [ -n "$3" ]; then
		(request_look "$4" "${1%.*}")
	else
		(
			request_links && tell_activations "${1%.*}" && read_record || exit
			fact change "$recorded_change"
			[ -z "${6-}" ] || [ "$recorded_change" != "$1" ] || eval "request_close $6" || :
		)
	fi </dev/null 3<&- 9<&-
}

# claim_machine CHANGE HOLDER REACH: profiles have locks of their own, but none may change while the machine is to reboot.
claim_machine() {
	if [ "$3" = machine ]; then
		seize_machine 20 && printf '%s\n' "$1" "$2" >"$boot_folder/waggle.reboot" && return
		fact holder "a deploy of a profile on its machine"
	else
		{ [ -z "$subfolder" ] || share_machine; } && return
		tell_rebooter ''
	fi
	return 1
}

# tell_rebooter RUN: names another run that holds the whole machine. Fails if there is none.
tell_rebooter() {
	local rebooting_change rebooter
	[ -r "$boot_folder/waggle.reboot" ] && { read -r rebooting_change && read -r rebooter; } <"$boot_folder/waggle.reboot" || return
	[ "${rebooting_change%.*}" != "$1" ] && ! (share_machine) && fact holder "$rebooter, for a reboot"
}

# beat [SECONDS]: ends the session unless the next beat comes within that time.
beat() {
	[ -z "$watchdog" ] || kill -ALRM "$watchdog"
	(
		exec >/dev/null 2>&1 3<&- 9<&-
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
	elif [ -z "$subfolder" ] || ! tell_rebooter "$1"; then
		tell_activations "$1"
	fi
}
