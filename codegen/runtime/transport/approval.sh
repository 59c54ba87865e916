# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Logins that wait for a person: for an address to be visited, as under Tailscale
# SSH, or for a security key to be touched.

# allow_for_login [SECONDS]: how long a login may take after its handshake.
allow_for_login() {
	login_grace=${1:-20}
}

# write_notifier: writes ssh's askpass program. In batch mode that is the only way
# in which ssh tells of a key that waits for a touch. A question still goes to the
# user's own program, where they have one.
write_notifier() {
	cat >"$work/notifier" <<'END-OF-NOTIFIER' && chmod 700 "$work/notifier"
#!/bin/sh
[ "${SSH_ASKPASS_PROMPT-}" != none ] || exec printf '%s\n' "$1" >&2
[ -n "$WAGGLE_ASKPASS" ] && exec "$WAGGLE_ASKPASS" "$@"
END-OF-NOTIFIER
}

# exec_login ARGUMENT...: becomes ssh, with that program.
exec_login() {
	export WAGGLE_ASKPASS=''
	case ${SSH_ASKPASS_REQUIRE-}:${DISPLAY-}${WAYLAND_DISPLAY-} in
	never:*) ;;
	force:* | *:?*) WAGGLE_ASKPASS=${SSH_ASKPASS:-ssh-askpass} ;;
	esac
	export SSH_ASKPASS="$work/notifier" SSH_ASKPASS_REQUIRE=force
	shielded ssh "$@"
}

# watch_login SECONDS HURRIED: while $job.logging-in holds text, shows what the login
# asks of a person. One that takes SECONDS without a word may wait for an agent.
#
# ssh has one limit for a server's silence, during the login and ever after, and it
# has to be short for a lost link to be noticed. So if a HURRIED login names an address
# to visit, it is ended here, and $job.approval has it made again with more patience.
watch_login() {
	local shown waited request_to_user
	shown=0 waited=0
	while [ "$waited" -le "$allowed_for_login" ] && nap "$job.logging-in" "$job.nap"; do
		waited=$((waited + 1))
		list_own_words >"$job.asks"
		if [ -n "$2" ] && grep -Eq 'https?://' "$job.asks"; then
			: >"$job.approval"
			kill_child "$job.child"
			return
		elif grep -Eqi 'https?://|presence|touch|approv' "$job.asks"; then
			awk -v shown="$shown" 'NR > shown { print substr($0, 1, 300) }' "$job.asks" | while IFS= read -r request_to_user; do notify "$request_to_user"; done
			shown=$(grep -c '' "$job.asks")
		elif [ "$waited" = "$1" ] && [ -n "$at_terminal" ]; then
			notify "still logging in to $login_label; your key or your agent may be waiting for a confirmation"
		fi
	done
}

# try_login SECONDS HURRIED ARGUMENT...: runs ssh, whose connection has SECONDS to
# answer, and sets status. At a terminal, only ssh's own limits are short.
try_login() {
	local allowed_for_login watcher
	allowed_for_login=$(($1 + login_grace))
	[ -z "$at_terminal" ] || allowed_for_login=$personal_wait
	say yes >"$job.logging-in"
	: >"$job.said"
	watch_login $(($1 + 2)) "$2" </dev/null >/dev/null 2>&1 7>&- 8<&- &
	watcher=$!
	shift 2
	bounded "$allowed_for_login" exec_login "$@" </dev/null >>"$job.said" 2>&1
	: >"$job.logging-in"
	kill_child "$job.nap"
	wait "$watcher"
	peek_status
}
