# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# What NixOS adds to the start of an activation, and to following it.

# prepare_activation: notes what a repair needs, if the boot loader's installer is to run.
prepare_activation() {
	case $asked_action in switch | boot) ;; *) return 0 ;; esac
	find_failed_generations && printf '%s\n' "$(print_next_boot)" "$safe_link" "$failed_links" >"$run/boot-before"
}

# note_origin: the node's own links tell what it runs during a change.
note_origin() {
	:
}

# start_apart WORD...: starts the command as a unit of its own.
start_apart() {
	has_systemd || { detach "$@" && return; }
	systemd-run --quiet --collect --no-ask-password --description="Waggle activation" --property=KillMode=process \
		--setenv=PATH="$PATH" --setenv=LOCALE_ARCHIVE="${LOCALE_ARCHIVE-}" ${NIX_REMOTE:+"--setenv=NIX_REMOTE=$NIX_REMOTE"} "$@" >&2
}

# find_awaited_key SYSTEM KEYS: prints the first key's unit that stays in its start for a
# second after SYSTEM's activation script has run, and has made the key's owner.
find_awaited_key() {
	local starting key_units key_name was_starting
	has_systemd || return
	starting='' key_units=''
	for key_name in $2; do key_units="$key_units $key_name-key.service"; done
	find_base "$1"
	while sleep 1 && is_running "$run" && [ ! -s "$run/status" ]; do
		resolve /run/current-system
		[ "$resolved" = "$base" ] || continue
		was_starting=$starting
		# shellcheck disable=SC2086 # plain names
		starting=$(systemctl list-units --state=activating --plain --no-legend --full -- $key_units)
		if [ -n "$starting" ] && [ "$starting" = "$was_starting" ]; then
			printf '%s\n' "$starting"
			return 0
		fi
	done
	return 1
}
