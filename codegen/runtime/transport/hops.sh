# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Hops: logins that several jobs may want at once. Each runs in a subshell.

# log_in_once LOGIN SECONDS: logs in to a hop. One job tries, and those that waited
# for it share its outcome.
log_in_once() {
	local has_waited shared_kind shared_refusal outcome
	has_waited=''
	until take_turn; do
		[ ! -e "$work/abandoned" ] || return 1
		[ -p "$turn" ] || give_up_login "cannot write to $work" || return
		await_turn
		has_waited=yes
		is_open "$1" && return
		[ ! -s "$login.refusal" ] || break
	done
	if is_open "$1"; then
		outcome=0
	elif [ -s "$login.refusal" ] && { [ -n "$has_waited" ] || [ "$run_pool" != deploy ]; }; then
		read -r shared_kind shared_refusal <"$login.refusal"
		give_up_login "$shared_refusal" "$shared_kind"
		outcome=1
	else
		# The master is asked for its process id here, and not by each that waited.
		log_in "$2" && { is_open "$1" || :; }
		outcome=$?
	fi
	: >"$turn.over"
	return "$outcome"
}

# in_turn NAME FUNCTION: runs FUNCTION while no other job has a turn of that name.
in_turn() {
	local outcome
	use_login "$1"
	until take_turn; do
		[ ! -e "$work/abandoned" ] && [ -p "$turn" ] || return 1
		await_turn
	done
	("$2")
	outcome=$?
	: >"$turn.over"
	return "$outcome"
}

# take_turn: sets turn to the name of the login's next attempt, and fails if another
# job has it. The name is a pipe's, which its holder keeps open until it ends or dies.
take_turn() {
	turn=0
	while [ -e "$login.turn$turn.over" ]; do turn=$((turn + 1)); done
	turn=$login.turn$turn
	[ ! -e "$turn" ] && { [ -p "$job.holding" ] || mkfifo "$job.holding"; } || return 1
	exec 7<>"$job.holding"
	ln "$job.holding" "$turn" 2>/dev/null && return
	exec 7>&-
	return 1
}

# await_turn: returns once the turn's holder has ended.
await_turn() {
	# shellcheck disable=SC2094
	exec 7<>"$turn" 8<"$turn" 7>&-
	read -r _ <&8
	exec 8<&-
	: >"$turn.over"
}

# share_connection: lets a hop, such as a ProxyJump, use the connection of a node that has
# ended, if it would log in in just the same way. Fails if none does.
share_connection() {
	local own own_way twin
	[ -e "$job.also" ] && [ -z "$local_run" ] && is_open "$node_login" || return 1
	load_login "$node_login"
	[ -z "$login_is_hop" ] || return 1
	close_session
	own=$work/$node_login own_way=''
	while read -r twin; do
		if [ ! -e "$work/$twin.login" ] || [ -e "$work/$twin.trust" ]; then continue; fi
		own_way=${own_way:-$(describe_login "$node_login")}
		if [ "$(describe_login "$twin")" = "$own_way" ] && (give_socket "$twin"); then
			return 0
		fi
	done <"$job.also"
	return 1
}

# describe_login LOGIN: prints all that decides where and how it logs in.
describe_login() {
	load_login "$1"
	say "$login_via $login_alias $login_host_key"
	print_ssh_config 2>/dev/null || say "$1"
}

# give_socket LOGIN: makes the node's master that login's too, with the host key
# that it was shown.
give_socket() {
	local outcome
	use_login "$1"
	take_turn || return
	[ ! -e "$login.trust" ] && [ -s "$own.trust" ] && ln "$own.ssh" "$login.ssh" &&
		ln -f "$own.master-log" "$login.master-log" && cat "$own.trust" >"$login.trust" && cat "$own.master" >"$login.master"
	outcome=$?
	: >"$turn.over"
	return "$outcome"
}
