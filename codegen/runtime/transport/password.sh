# shellcheck shell=sh disable=SC2034,SC2154
# Becoming root with a password. It is kept in a variable, and sent on the session only once
# sudo or doas has asked for it. So it is in no argument list, environment or file, and a
# shell never takes it for a command.

# keep_password SOURCE TEXT: SOURCE is the number of a sudoPasswordCommand, or "asked".
keep_password() {
	remember password "$1" "$2"
}

# has_password: whether there is one for the loaded node, and a program that can take it.
# Sets asker to that program, and asking_words to the command that makes it ask.
has_password() {
	recall password "${node_password:-asked}"
	[ -n "$recalled" ] || return 1
	asker='' asking_words=''
	eval "set -- $escalation"
	for escalation_word; do
		quote "$escalation_word"
		asking_words="$asking_words $quoted"
		[ -z "$asker" ] || continue
		case ${escalation_word##*/} in
		sudo | sudo-rs) asker=sudo asking_words="$asking_words -S -p '$fact_mark end asks$newline'" ;;
		doas) asker=doas ;;
		esac
	done
	[ -n "$asker" ]
}

# become_root_by_password: starts the session's shell as root. To keep an account from being locked,
# jobs take turns until the node has taken the password, and none repeats one that it has refused.
become_root_by_password() {
	if [ -e "$work/$node_number.accepted" ]; then offer_password; else in_turn "$node_number" offer_password; fi
	has_ended_with 0
}

offer_password() {
	if is_password_refused; then
		: >"$job.answer"
		say "its password has been refused, and is not tried again" >"$job.said"
		return
	fi
	send "{ echo $fact_mark end 0; $(unless_owner "echo $fact_mark end 0") $("ask_by_$asker"); exit; }"
	read_greeting && read_greeting || return
	has_ended_with asks || return
	recall password "${node_password:-asked}"
	send "$recalled"
	read_greeting || return
	if has_ended_with 0; then
		: >"$work/$node_number.accepted"
	else
		say "$node_number" >>"$work/refused"
		[ -s "$job.said" ] || say "the password was refused" >"$job.said"
	fi
}

is_password_refused() {
	grep -qsx "$node_number" "$work/refused"
}

# has_ended_with WORD: whether that is the end of the node's last answer.
has_ended_with() {
	grep -qx "waggle end $1" "$job.answer"
}

# ask_by_sudo, ask_by_doas: print the node's command. It answers "asks" at a prompt, 0 from
# root's shell, and "refused" if the program gives up.
ask_by_sudo() {
	say "$asking_words /bin/sh -c 'echo $fact_mark end 0; exec /bin/sh'; [ \$? != 1 ] || echo $fact_mark end refused"
}

# doas reads only a terminal, so script(1) gives it one, on which the first byte is the prompt.
# Its input and output stay the session's, and root's shell leaves that terminal. doas
# resets PATH, so setsid is looked up before.
ask_by_doas() {
	quote "exec $asking_words /bin/sh -c 'echo $fact_mark end 0; exec \"\$0\" -w /bin/sh' \"\$(command -v setsid)\" <&5 >&6 2>&6 5<&- 6>&- 7>&-"
	say "keys=\$(mktemp -d) && mkfifo \"\$keys/typed\" && exec 5<&0 6>&1 7<>\"\$keys/typed\" && rm -r \"\$keys\" &&
		{ SHELL=/bin/sh script -qec $quoted /dev/null <&7; [ \$? != 1 ] || echo $fact_mark end refused >&6; } |
		{ [ -n \"\$(head -c 1)\" ] && echo $fact_mark end asks && IFS= read -r typed <&5 && printf '%s\\n' \"\$typed\" >&7; typed=; cat >/dev/null; }"
}
