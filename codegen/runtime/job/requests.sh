# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Requests that outlast a lost connection, and the lock that went with it.

reset_requests() {
	login_trouble='' denials=0
	# How long a node that has answered before may stay away.
	login_patience=30
	[ "$node_activation_timeout" -ge 30 ] || login_patience=$node_activation_timeout
}

# ask SECONDS WHO REQUEST [ARGUMENT...]: runs one request as just_ask does, after taking
# back a lock that was lost.
ask() {
	keep_lock && just_ask "$@"
}

# insist SECONDS WHO REQUEST [ARGUMENT...]: asks, and asks again over a new
# connection when one is lost. On failure sets trouble and advice.
insist() {
	local attempt
	for attempt in first second last; do
		[ "$attempt" = first ] || connect_again || return 1
		ask "$@" && return 0
		[ "$reply" = lost ] || break
	done
	explain_reply "$1" "$2"
	return 1
}

# connect_again: replaces a connection that was lost.
connect_again() {
	say "the connection was lost; connecting again"
	disconnect
	reconnect "$login_patience"
}

# reconnect SECONDS: tries to connect until it works or that time has passed. Leaves
# why the last try failed, if one did, in login_trouble.
reconnect() {
	local login_deadline
	set_deadline "$1"
	login_deadline=$deadline
	until connect && keep_lock; do
		login_trouble=$trouble
		! is_password_refused && time_left "$login_deadline" || return 1
		pause_between_logins 1
	done
}

# pause_between_logins SECONDS: waits after a failed login, and longer if sshd has
# seen it. From OpenSSH 9.8 each costs this address a penalty of 1 or 5 s, and when
# they pile up to 15, whoever would unlock a disk from here is shut out too.
pause_between_logins() {
	case $trouble in
	*"ost key"*) sleep 1 ;;
	*"Permission denied"* | *"booting up"*)
		denials=$((denials + 1))
		sleep $((denials > 2 ? 5 : 1))
		;;
	*) sleep "$1" ;;
	esac
}

# gather FILE REQUEST [ARGUMENT...]: adds the request's facts to that file.
gather() {
	local facts_file
	facts_file=$1
	shift
	insist 120 root "$@" || return
	cat "$job.answer" >>"$facts_file" || leave_job "cannot write to $work"
}

# add_fact FILE TEXT
add_fact() {
	say "waggle $2" >>"$1" || leave_job "cannot write to $work"
}
