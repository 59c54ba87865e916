# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Where the passwords for sudo and doas come from. All are read before any connection.

reset_passwords() {
	terminal_settings=''
}

# ask_for_password CAUSE: asks once. waggle has asked already, and hands it over on descriptor 4.
ask_for_password() {
	local typed
	recall password asked
	[ -z "$recalled" ] || return 0
	typed=''
	if [ "$password_pipe" = 4 ]; then
		IFS= read -r typed <&4
		exec 4<&-
	else
		{ terminal_settings=$(stty -g </dev/tty) && stty -echo </dev/tty; } 2>/dev/null ||
			refuse "$1 needs a terminal to ask on" "without one, set deployment.sudoPasswordCommand"
		printf 'Password for sudo on the nodes: ' >/dev/tty
		IFS= read -r typed </dev/tty
		restore_terminal
	fi
	[ -n "$typed" ] || refuse "no password was given"
	keep_password asked "$typed"
}

restore_terminal() {
	[ -z "$terminal_settings" ] || { stty "$terminal_settings" </dev/tty && say '' >/dev/tty; }
	terminal_settings=''
}

# fetch_passwords: runs each sudoPasswordCommand that this run may need, once, and asks for interactiveSudo.
fetch_passwords() {
	# shellcheck disable=SC1091
	[ ! -s "$work/passwords" ] || . "$work/passwords"
}

# fetch_password NUMBER NODE COMMAND...: one line of that file. The password is the first line of the output.
fetch_password() {
	local password_source password_node typed
	password_source=$1 password_node=$2
	shift 2
	recall password "$password_source"
	[ -z "$recalled" ] || return 0
	use_stem "$work/password"
	[ -p "$job.out" ] || mkfifo "$job.out" || refuse "cannot write to $work"
	# A shell takes no signal while it waits for a substitution, but does in read.
	# shellcheck disable=SC2094
	exec 5<>"$job.out" 6>"$job.out" 5<"$job.out"
	print_secret sudoPasswordCommand "$@" 5<&- 6>&- | {
		IFS= read -r typed
		cat >/dev/null
		say "$typed" >&6
	} >/dev/null 5<&- &
	exec 6>&-
	IFS= read -r typed <&5
	exec 5<&-
	wait "$!"
	peek_status
	[ "$status" != late ] || refuse "$password_node: deployment.sudoPasswordCommand left a process that keeps its output open" "send that process's output to /dev/null"
	[ "$status" = 0 ] || refuse "$password_node: deployment.sudoPasswordCommand exited $status"
	typed=${typed%"$carriage_return"}
	[ -n "$typed" ] || refuse "$password_node: deployment.sudoPasswordCommand printed no password" "it has to be the first line of the output"
	keep_password "$password_source" "$typed"
}
