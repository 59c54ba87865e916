# shellcheck shell=sh disable=SC2034,SC2154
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
# login SECONDS to answer. On failure sets trouble to the reason.
connect() {
	[ -z "$local_run" ] && ! is_open "$node_login" || return 0
	close_session
	if (opening=yes && open_login "$node_login" "${1-}" 0); then
		return 0
	fi
	[ ! -e "$work/abandoned" ] || abandon_node
	read -r trouble <"$job.trouble"
	return 1
}

# disconnect: closes the node's connection, so that the next one is a new login.
disconnect() {
	[ -z "$local_run" ] || return 0
	close_session
	close_socket "$work/$node_login.ssh"
}

# leave_node: closes the node's connection, unless others jump through it.
leave_node() {
	close_session
	[ -n "$node_login" ] || return 0
	load_login "$node_login"
	[ -n "$login_is_hop" ] || disconnect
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
	login=$work/$1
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

# give_up_login REASON: fails, naming the login and the way to it.
give_up_login() {
	if [ "$login" != "$work/$node_login" ]; then
		say "no answer from the jump host $login_label: $1"
	elif [ -n "$login_via" ]; then
		load_login "$login_via"
		say "no answer through $login_label: $1"
	else
		say "no answer: $1"
	fi >"$job.trouble"
	return 1
}

# print_ssh_config: prints all that ssh would use for the loaded login.
print_ssh_config() {
	eval "print_config_under $login_options"
}

print_config_under() {
	(as_user ssh -G ${login_config:+-F "$login_config"} ${login_user:+-l "$login_user"} "$@" \
		${login_port:+-p "$login_port"} -T -- "$login_host") </dev/null
}

# read_ssh_config: sets the ssh_ values to what ssh would use for the loaded login.
read_ssh_config() {
	if [ ! -e "$login.config" ]; then
		print_ssh_config >"$job.config" 2>"$job.said" || { give_up_login "$(last_words)"; return; }
		grep -E '^(hostname|port|proxyjump|connecttimeout|serveraliveinterval|stricthostkeychecking|hostkeyalias|userknownhostsfile|globalknownhostsfile|knownhostscommand) ' \
			"$job.config" >"$job.relevant" && mv "$job.relevant" "$login.config"
	fi
	ssh_host='' ssh_port='' ssh_jump='' ssh_timeout=none ssh_alive=0
	ssh_strict='' ssh_alias='' ssh_known_hosts='' ssh_global_hosts='' ssh_known_command=''
	while read -r option value; do
		case $option in
		hostname) ssh_host=$value ;;
		port) ssh_port=$value ;;
		proxyjump) ssh_jump=$value ;;
		connecttimeout) ssh_timeout=$value ;;
		serveraliveinterval) ssh_alive=$value ;;
		stricthostkeychecking) ssh_strict=$value ;;
		hostkeyalias) ssh_alias=$value ;;
		userknownhostsfile) ssh_known_hosts=$value ;;
		globalknownhostsfile) ssh_global_hosts=$value ;;
		knownhostscommand) ssh_known_command=$value ;;
		esac
	done <"$login.config"
	is_count "$ssh_timeout" && [ "$ssh_timeout" -gt 0 ] || ssh_timeout=10
}

# list_own_words: prints $job.said without what ssh says of any connection, good or bad.
# From OpenSSH 10.1, that includes a warning on key exchange, in lines that open with "**".
list_own_words() {
	tr -d '\r' <"$job.said" | awk '!/^(debug[0-9]|Warning: Permanently|kex_exchange_id|Connection closed by UNKNOWN|Killed by signal|\*\* )/'
}

# last_words [OTHERWISE]: prints the lines of $job.said that explain a failure, as one.
last_words() {
	list_own_words | WAGGLE_TEXT=${1:-"the connection was closed"} awk '
		/HOST IDENTIFICATION HAS CHANGED/ { changed = "its host key is not the expected one. " }
		NF { before = last; last = substr($0, 1, 1000) }
		END {
			if (changed) before = ""
			print changed (before == "" ? "" : before " ") (last == "" ? ENVIRON["WAGGLE_TEXT"] : last)
		}'
}

# log_in SECONDS: starts the master of the loaded login.
log_in() {
	: >"$login.refusal"
	choose_trust certified
	start_master "${1:-$ssh_timeout}"
	if [ "$status" != 0 ] && trust_without_authority; then
		start_master "${1:-$ssh_timeout}"
	fi
	if [ "$status" != 0 ] && trust_under_alias; then
		start_master "${1:-$ssh_timeout}"
	fi
	if [ "$status" = 0 ] && trust_was_lost; then
		start_master "${1:-$ssh_timeout}"
	fi
	if [ "$status" = 0 ]; then
		# The master keeps this file open, so later output needs another.
		rm -f "$job.said"
		keep_trust
		return 0
	fi
	refusal="the login timed out"
	# ssh drops what a jump host says of a connection that it could not make.
	[ "$status" = late ] || refusal=$(last_words ${login_via:+"$ssh_host port $ssh_port took no connection"})
	say "$refusal" >"$login.refusal"
	give_up_login "$refusal"
}

# start_master SECONDS: one attempt to log in, and a patient one if a person has to
# approve it. Sets status.
start_master() {
	[ -z "$verbose" ] || say "logging in to $login_label"
	run_master "$1" "$at_terminal" 3
	[ -e "$job.approval" ] || return 0
	rm -f "$job.approval"
	run_master "$personal_wait" '' $((personal_wait / 5))
}

# run_master SECONDS HURRIED COUNT: runs ssh, which gives up after COUNT times five seconds
# of silence. The first value of an ssh option wins, so what must hold comes before the
# hive's sshOptions. As in Colmena, a port among those wins over targetPort.
run_master() {
	patience=$1 hurried=$2 silences=$3
	eval "set -- $trust $login_options"
	[ "$silences" = 3 ] || set -- -o ServerAliveInterval=5 -o ServerAliveCountMax="$silences" "$@"
	set -- ${login_config:+-F "$login_config"} ${login_user:+-l "$login_user"} \
		-o BatchMode=yes -o ControlMaster=yes -o ControlPersist=120 -o ClearAllForwardings=yes \
		-o RemoteCommand=none -o ConnectTimeout="$patience" "$@" ${login_port:+-p "$login_port"} -o LogLevel=INFO
	[ "$ssh_alive" != 0 ] || set -- "$@" -o ServerAliveInterval=5 -o ServerAliveCountMax=3
	[ -z "$compress" ] || [ -z "$login_is_node" ] || set -- "$@" -o Compression=yes
	if [ -n "$login_via" ]; then
		# ssh hands this command to a shell, so the address goes by a variable.
		export SHELL=/bin/sh WAGGLE_TO="[$ssh_host]:$ssh_port"
		set -- -o "ProxyCommand=ssh -F $work/client -o LogLevel=ERROR -S $work/$login_via.ssh -W \"\$WAGGLE_TO\" waggle" "$@"
	fi
	: >"$login.master"
	[ ! -e "$login.ssh" ] || rm -f "$login.ssh"
	try_login "$patience" "$hurried" "$@" -S "$login.ssh" -T -N -f -- "$login_host"
}
