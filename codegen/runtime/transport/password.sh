# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Becoming root with a password. It is kept in a variable, and sent on the session only once
# sudo or doas has asked for it. So it is in no argument list, environment or file, and a
# shell never takes it for a command.

# keep_password SOURCE TEXT: SOURCE is the number of a sudoPasswordCommand, or "asked".
keep_password() {
	remember password "$1" "$2"
}

# has_password: whether there is one for the loaded node. Sets recalled to it.
has_password() {
	recall password "${node_password:-asked}"
	[ -n "$recalled" ]
}

# become_root_by_password: starts the session's shell as root. To keep an account from being locked,
# jobs take turns until the node has taken the password, and none repeats one that has not served.
become_root_by_password() {
	if [ -e "$work/$node_number.accepted" ]; then offer_password; else in_turn "$node_number" offer_password; fi
}

offer_password() {
	if is_password_refused; then
		{
			cat "$work/$node_number.refused"
			say "(its password is not tried again)"
		} >"$job.said"
		return 1
	fi
	send "$later_command"
	hear_greeting || return
	if [ "$heard" = asks% ] && has_password; then
		send "$recalled"
		hear_greeting || return
		# sudo asks again after a wrong password. It gives up, too, on a command that is forbidden.
		[ "$heard" != asks% ] || say "the password was refused" >"$job.said"
		if [ "$heard" = root ]; then : >"$work/$node_number.accepted"; else cat "$job.said" >"$work/$node_number.refused"; fi
	fi
	[ "$heard" = root ]
}

is_password_refused() {
	[ -e "$work/$node_number.refused" ]
}
