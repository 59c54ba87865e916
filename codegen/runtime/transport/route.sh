# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Routes: one connection to each machine, made through the one before it.
#
# A login is opened once, with the user's own ssh config, as a master on the
# socket LOGIN.ssh. Everything else goes through that socket with
# a config that cannot log in by itself, and so cannot take another route.

# write_client_config: writes that config. It asks for all that ssh grants to a session
# and not to a connection, and the master passes on only what its own config allows.
write_client_config() {
	say "ProxyCommand false${newline}ControlMaster no${newline}LogLevel QUIET${newline}ForwardAgent yes${newline}SendEnv *" >"$work/client"
}

# connect [SECONDS]: makes sure that the node's connection is open, giving a new
# login SECONDS to answer. On failure sets trouble to the reason, and login_failure to its kind.
connect() {
	local login_reason
	login_failure=other
	[ -z "$local_run" ] && ! is_open "$node_login" || return 0
	close_session
	if (open_login "$node_login" "${1-}" 0); then
		return 0
	fi
	leave_if_abandoned
	read -r login_failure login_reason <"$job.trouble" || login_failure=other login_reason="cannot write to $work"
	set_trouble "$login_reason"
	return 1
}

# exec_user_session TTY [WORD...]: becomes the user's own ssh to the loaded node, over its open
# connection. It has a terminal if TTY is set, or as ssh would decide.
exec_user_session() {
	local with_tty
	with_tty=$1
	shift
	restore_locale
	as_user ssh -F "$work/client" -S "$work/$node_login.ssh" ${with_tty:+-t} -- waggle "$@"
}

# disconnect: closes the node's connection, so that the next one is a new login.
disconnect() {
	login_failure=other
	[ -z "$local_run" ] || return 0
	close_session
	close_socket "$work/$node_login.ssh"
}

# retire_connection: the same, but a hook or a look that is jumping through it goes on. Its master ends with the last of those.
retire_connection() {
	if [ -z "$local_run" ] && load_login "$node_login" && [ -n "$login_is_hop" ]; then
		ssh -F "$work/client" -S "$work/$node_login.ssh" -O stop waggle </dev/null >/dev/null 2>&1
	fi
	disconnect
}

# leave_node: closes the node's connection, unless others jump through it.
leave_node() {
	close_session
	[ -n "$node_login" ] || return 0
	load_login "$node_login"
	[ -n "$login_is_hop" ] || disconnect
}

# leave_unshared_node: the same for a node that has finished, and may have given its connection to a hop.
leave_unshared_node() {
	if [ -e "$job.also" ]; then close_session; else leave_node; fi
}

# close_socket PATH: ends the master at PATH, if there is one.
close_socket() {
	[ -S "$1" ] || return 0
	ssh -F "$work/client" -S "$1" -O exit waggle </dev/null >/dev/null 2>&1
	[ ! -e "$1" ] || rm -f "$1"
}

# is_open LOGIN: whether its master is running. Starting ssh is a large part of a
# node's cost, so a master is asked for its process id once, and then known by it.
is_open() {
	local master
	[ -S "$work/$1.ssh" ] || return 1
	read -r master 2>/dev/null <"$work/$1.master" && kill -0 "$master" 2>/dev/null && return
	master=$(ssh -F "$work/client" -S "$work/$1.ssh" -O check waggle </dev/null 2>&1) || return
	master=${master##*pid=} master=${master%%)*}
	! is_count "$master" || say "$master" >"$work/$1.master"
}

# open_login LOGIN SECONDS DEPTH: opens LOGIN and the hops before it, or writes
# why not to $job.trouble. It recurses, so it is always called in a subshell.
open_login() {
	is_open "$1" && return
	use_login "$1"
	load_login "$1"
	[ "$3" -le 16 ] || give_up_login "more than 16 jump hosts; the ssh config may jump in a loop" || return
	read_ssh_config || return
	[ -n "$login_via" ] || adopt_config_hops "$1"
	if [ -n "$login_via" ] && ! is_open "$login_via" && ! (open_login "$login_via" '' $(($3 + 1))); then
		return 1
	fi
	if [ "$1" = "$node_login" ] && [ -z "$login_is_hop" ]; then
		log_in "$2"
	else
		log_in_once "$1" "$2"
	fi
}

# use_login LOGIN: sets login to the stem of its files.
use_login() {
	login=$work/$1
}

# give_up_login REASON [KIND]: fails, naming the login and the way to it. judge_refusal gives the kinds.
give_up_login() {
	if [ "$login" != "$work/$node_login" ]; then
		say "${2:-other} no answer from the jump host $login_label: $1"
	elif [ -n "$login_via" ]; then
		load_login "$login_via"
		say "${2:-other} no answer through $login_label: $1"
	else
		say "${2:-other} no answer: $1"
	fi >"$job.trouble"
	return 1
}
