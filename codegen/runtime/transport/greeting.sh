# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Greetings: the far end speaks first. Whatever takes a login may be a prompt, as for a disk's
# passphrase, and so may whatever becomes root. So a session is sent nothing until a shell has greeted.
#
# A greeting stands in argument lists, and so proves nothing once a user's command may have run.

reset_greeting() {
	shell_patience=''
}

# write_greeting WORD: sets greeting to the command with which a shell says WORD. Its text does
# not hold what it prints, so an echo of the command line is no greeting.
write_greeting() {
	greeting="printf %s-%s $run_id $1; echo"
}

# write_first_command WHO: sets first_command to the command that a session starts with. That becomes root
# too, which saves a round trip, unless fish or csh would misread it in single quotes, or it has to
# wait for its turn with a password. Such a command is left in later_command.
write_first_command() {
	local next_command
	later_command='' escalates='' next_command='exec /bin/sh'
	if [ "$1" = root ] && [ -n "$escalation" ]; then
		escalates=yes
		write_escalation
		case $asker:$escalating in
		[!:]* | *[\'\\!]* | *"$newline"*) later_command=$escalating ;;
		*) next_command=$escalating ;;
		esac
	fi
	write_greeting login
	# ssh keeps no order between two streams, and sudo's reason has to come before its refusal.
	first_command="exec 2>&1; $greeting; $next_command"
}

# await_shell SECONDS: waits for the new session's shell, and sets status. No request
# is so patient that it would wait for ever at a prompt. If none has come, shell_patience says for how long.
await_shell() {
	shell_patience=60
	[ -z "$at_terminal" ] || shell_patience=$personal_wait
	[ "$1" -ge "$shell_patience" ] || shell_patience=$1
	converse "$shell_patience" enter_shell
	[ "$status" = 0 ] && reset_greeting
}

# enter_shell: what comes before a greeting, as from the login shell, is printed only if none follows.
enter_shell() {
	if hear_greeting && become_root; then return 0; fi
	cat "$job.said"
	return 1
}

become_root() {
	[ -n "$escalates" ] || return 0
	if [ -n "$asker" ]; then
		become_root_by_password
	else
		[ -z "$later_command" ] || send "$later_command"
		hear_greeting
	fi
}

# hear_greeting: reads up to the next one, and sets heard to its word. Keeps what came before
# it in $job.said. Fails if the session ends first.
hear_greeting() {
	local chatter
	heard=''
	while IFS= read -r chatter || [ -n "$chatter" ]; do
		case $chatter in
		*"$run_id-login" | *"$run_id-root" | *"$run_id-asks%" | *"$run_id-refused")
			heard=${chatter##*-}
			return 0
			;;
		esac
		say "$chatter"
	done >"$job.said"
	return 1
}
