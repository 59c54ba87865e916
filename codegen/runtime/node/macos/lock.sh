# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The lock on macOS, where no utility can lock a descriptor. Its holder is the process that the
# link $lock.NUMBER with the highest number names, for as long as that lives. Nobody removes
# that link: the next holder makes the next one, which only one process can do.

# name_process ID: the boot and the start time tell it from a later one with the same id.
name_process() {
	printf '%s %s %s\n' "$1" "$boot_id" "$(LC_ALL=C TZ=UTC ps -o lstart= -p "$1")"
}

# find_ticket: sets ticket to the highest number.
find_ticket() {
	local ticket_link
	ticket=0
	for ticket_link in "$lock".[0-9]*; do
		if [ -h "$ticket_link" ] && [ "${ticket_link##*.}" -gt "$ticket" ]; then
			ticket=${ticket_link##*.}
		fi
	done
}

# is_lock_free: whether no process holds it but this session's. Sets ticket.
is_lock_free() {
	local ticket_holder
	find_ticket
	ticket_holder=$(readlink "$lock.$ticket") || return 0
	[ "${ticket_holder%% *}" = "$$" ] || [ "$ticket_holder" != "$(name_process "${ticket_holder%% *}")" ]
}

await_free_lock() {
	local pauses
	pauses=0
	until is_lock_free; do
		[ "$pauses" -lt $(($1 * 5)) ] || return 1
		sleep 0.2
		pauses=$((pauses + 1))
	done
}

# A slow process may make a link that has been made and removed since, so it looks again.
seize_lock() {
	local own_ticket
	await_free_lock "$1" || return
	own_ticket=$((ticket + 1))
	ln -sn "$(name_process "$$")" "$lock.$own_ticket" 2>/dev/null || return
	find_ticket
	[ "$ticket" = "$own_ticket" ] || return
	rm -f "$lock.$((own_ticket - 1))"
}

drop_lock() {
	find_ticket
	ln -sn "$$ dropped" "$lock.$((ticket + 1))"
}

# Waggle reboots no Mac, so the machine has no lock.

seize_machine() {
	:
}

share_machine() {
	:
}

detach_sharing() {
	detach "$@"
}
