# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Escalation: the command that turns a login's shell into root's, or into that of a profile's owner.

# write_escalation: sets escalating to that command. It greets with "root" from the new shell. If
# there is a password, and a program that can take it, this sets asker to that program. The command then
# also greets with "asks%" at a prompt, and with "refused" if the program gives up.
write_escalation() {
	local root_greeting escalation_words
	write_greeting root
	# The first word keeps this whole if the program hands its arguments to another shell.
	root_greeting=":; $greeting"
	eval "take_escalation $escalation /bin/sh"
	write_greeting refused
	case $asker in
	'') escalating="$escalation_words -c \"$root_greeting; exec /bin/sh\"" ;;
	sudo) escalating="$escalation_words -c \"$root_greeting; exec /bin/sh\"; [ \$? != 1 ] || { $greeting; }" ;;
	doas) give_doas_a_terminal "$greeting" ;;
	esac
	[ -z "$node_owner" ] || allow_for_owner
	# A shell may read ahead, so it must find nothing more to run.
	escalating="{ $escalating; exit; }"
}

# take_escalation WORD...: sets escalation_words to the quoted words, and asker.
take_escalation() {
	escalation_words='' asker=''
	while [ $# -gt 0 ] && [ -z "$asker" ]; do
		case ${1##*/} in sudo | sudo-rs) asker=sudo ;; doas) asker=doas ;; esac
		add_escalation_words "$1"
		shift
	done
	if [ "$asker" = sudo ]; then
		# sudo prints %% as %, so here too an echo of the command is no greeting.
		! has_password || add_escalation_words -S -p "$run_id-asks%%$newline"
		take_sudo_options "$@"
	else
		add_escalation_words "$@"
	fi
	has_password || asker=''
}

add_escalation_words() {
	quote_all "$@"
	escalation_words=$escalation_words$words
}

# take_sudo_options WORD...: adds them, but for the hive's own -S and -p. With no password, -S
# would have sudo wait for one, and sudo refuses a second prompt.
take_sudo_options() {
	local bare_letters valued_letter
	while [ $# -gt 1 ]; do
		case $1 in
		--stdin | --prompt=*) ;;
		--prompt) shift ;;
		--user | --group | --role | --type | --chdir | --chroot | --close-from | --command-timeout)
			add_escalation_words "$1" "$2"
			shift
			;;
		--?*) add_escalation_words "$1" ;;
		-[!-]*)
			# Letters may stand together, up to the first that takes a value.
			bare_letters=${1%%[aCcDghpRrTtUu]*}
			valued_letter=${1#"$bare_letters"}
			case $bare_letters in *S*) bare_letters=${bare_letters%%S*}${bare_letters#*S} ;; esac
			[ "$bare_letters" = - ] || add_escalation_words "$bare_letters"
			case $valued_letter in
			p) shift ;;
			'' | p*) ;;
			?)
				add_escalation_words "-$valued_letter" "$2"
				shift
				;;
			*) add_escalation_words "-$valued_letter" ;;
			esac
			;;
		*) break ;;
		esac
		shift
	done
	add_escalation_words "$@"
}

# give_doas_a_terminal REFUSAL: doas reads only a terminal, so script(1) gives it one, on which the
# first byte is the prompt. Its input and output stay the session's, and root's shell leaves that
# terminal. doas resets PATH, so setsid is looked up before.
give_doas_a_terminal() {
	write_greeting asks%
	quote "exec $escalation_words -c '$root_greeting; exec \"\$0\" -w /bin/sh' \"\$(command -v setsid)\" <&5 >&6 2>&6 5<&- 6>&- 7>&-"
	escalating="keys=\$(mktemp -d) && mkfifo \"\$keys/typed\" && exec 5<&0 6>&1 7<>\"\$keys/typed\" && rm -r \"\$keys\" &&
		{ SHELL=/bin/sh script -qec $quoted /dev/null <&7; [ \$? != 1 ] || { $1; } >&6; } |
		{ if [ -n \"\$(head -c 1)\" ]; then $greeting; IFS= read -r typed <&5 && printf '%s\\n' \"\$typed\" >&7; fi; typed=; cat >/dev/null; }"
}

# allow_for_owner: where ssh's config chooses the login, that may be the profile's owner
# already, and need no escalation. If the owner does not exist, the session ends.
allow_for_owner() {
	quote "$node_owner"
	escalating="if [ \"\$(id -un)\" = $quoted ]; then $root_greeting; exec /bin/sh; fi; id -u $quoted >/dev/null 2>&1 || { echo there is no such user; exit 1; }; $escalating"
}

# lacks_owner: whether the last request was refused because that user does not exist.
lacks_owner() {
	[ -n "$node_owner" ] && [ "$reply" = refused ] && grep -qx 'there is no such user' "$job.said"
}

# explain_escalation: sets trouble and advice for one that was refused.
explain_escalation() {
	set_trouble "cannot become ${node_owner:-root}: $(last_words)"
	if lacks_owner; then
		set_advice "deploy the system that makes this user first"
	elif is_password_refused && grep -Eqi 'password was refused|incorrect password|authentication fail' "$job.said"; then
		set_advice "the password was tried once on this node; run again with the right one"
	elif ! has_password && grep -Eqi '(password|terminal|tty|authentication)( is)? required|authentication fail' "$job.said"; then
		set_advice "this login needs a password: add --ask-sudo-password, or set deployment.sudoPasswordCommand, or security.sudo.wheelNeedsPassword = false"
	else
		set_advice "this user must be allowed to run \"${escalation# } /bin/sh\""
	fi
}
