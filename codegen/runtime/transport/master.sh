# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Masters: one login, made by ssh under the user's own config.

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
	local option setting
	if [ ! -e "$login.config" ]; then
		print_ssh_config >"$job.config" 2>"$job.said" || {
			give_up_login "$(last_words)"; return
		}
		grep -E '^(hostname|port|proxyjump|connecttimeout|serveraliveinterval|stricthostkeychecking|hostkeyalias|userknownhostsfile|globalknownhostsfile|knownhostscommand) ' \
			"$job.config" >"$job.relevant" && mv "$job.relevant" "$login.config"
	fi
	ssh_host='' ssh_port='' ssh_jump='' ssh_timeout=none ssh_alive=0
	ssh_strict='' ssh_alias='' ssh_known_hosts='' ssh_global_hosts='' ssh_known_command=''
	while read -r option setting; do
		case $option in
		hostname) ssh_host=$setting ;;
		port) ssh_port=$setting ;;
		proxyjump) ssh_jump=$setting ;;
		connecttimeout) ssh_timeout=$setting ;;
		serveraliveinterval) ssh_alive=$setting ;;
		stricthostkeychecking) ssh_strict=$setting ;;
		hostkeyalias) ssh_alias=$setting ;;
		userknownhostsfile) ssh_known_hosts=$setting ;;
		globalknownhostsfile) ssh_global_hosts=$setting ;;
		knownhostscommand) ssh_known_command=$setting ;;
		esac
	done <"$login.config"
	is_count "$ssh_timeout" && [ "$ssh_timeout" -gt 0 ] || ssh_timeout=10
}

# list_own_words: prints $job.said without what ssh says of any connection, good or bad.
# From OpenSSH 10.1, that includes a warning on key exchange, in lines that open with "**".
list_own_words() {
	tr -d '\r' <"$job.said" | awk '!/^(debug[0-9]|Warning: Permanently|kex_exchange_id|Connection closed by UNKNOWN|banner exchange: Connection to UNKNOWN|stdio forwarding failed|Killed by signal|\*\* )/'
}

# last_words [OTHERWISE]: prints the lines of $job.said that explain a failure, as one.
# shellcheck disable=SC2120
last_words() {
	list_own_words | WAGGLE_TEXT=${1:-"the connection was closed"} awk '
		NF { before = last; last = substr($0, 1, 1000) }
		END { print (before == "" ? "" : before " ") (last == "" ? ENVIRON["WAGGLE_TEXT"] : last) }'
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
		mv -f "$job.said" "$login.master-log"
		keep_trust
		return 0
	fi
	judge_refusal "$1"
	say "$refusal_kind $refusal" >"$login.refusal"
	give_up_login "$refusal" "$refusal_kind"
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

# take_login_options: sets ssh_options to the loaded login's, but for -q. Only ssh's words
# tell a machine that is away from one that refuses.
take_login_options() {
	local ssh_option
	ssh_options=''
	eval "set -- $login_options"
	for ssh_option; do
		quote "$ssh_option"
		[ "$ssh_option" = -q ] || ssh_options="$ssh_options $quoted"
	done
}

# run_master SECONDS HURRIED COUNT: runs ssh, which gives up after COUNT times five seconds
# of silence. The first value of an ssh option wins, so what must hold comes before the
# hive's sshOptions. As in Colmena, a port among those wins over targetPort.
run_master() {
	local patience hurried silences
	patience=$1 hurried=$2 silences=$3
	take_login_options
	eval "set -- $trust $ssh_options"
	[ "$silences" = 3 ] || set -- -o ServerAliveInterval=5 -o ServerAliveCountMax="$silences" "$@"
	set -- ${login_config:+-F "$login_config"} ${login_user:+-l "$login_user"} \
		-o BatchMode=yes -o ControlMaster=yes -o ControlPersist=120 -o ClearAllForwardings=yes \
		-o RemoteCommand=none -o LogLevel=INFO -o ConnectTimeout="$patience" "$@" ${login_port:+-p "$login_port"}
	[ "$ssh_alive" != 0 ] || set -- "$@" -o ServerAliveInterval=5 -o ServerAliveCountMax=3
	if [ -n "$compress" ] && [ -n "$login_is_node" ]; then
		set -- "$@" -o Compression=yes
	fi
	if [ -n "$login_via" ]; then
		mark_jump_logs
		# ssh hands this command to a shell, so the address goes by a variable.
		export SHELL=/bin/sh WAGGLE_TO="[$ssh_host]:$ssh_port"
		set -- -o "ProxyCommand=ssh -F $work/client -o LogLevel=ERROR -E $job.forwarding -S $work/$login_via.ssh -W \"\$WAGGLE_TO\" waggle" "$@"
	fi
	: >"$login.master"
	[ ! -e "$login.ssh" ] || rm -f "$login.ssh"
	try_login "$patience" "$hurried" "$@" -E "$job.said" -S "$login.ssh" -T -N -f -- "$login_host"
}
