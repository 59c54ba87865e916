# shellcheck shell=sh disable=SC2034,SC2154
# Requests: running the node's program (node.sh, above) on a node.
#
# The program and its arguments travel on standard input, so the login shell,
# which may be fish, sees only the word /bin/sh.

# ask SECONDS WHO REQUEST [ARGUMENT...]: runs one request as WHO, root or user.
# Its output is logged, its facts are left in $job.answer, and reply is set to:
#   ok, failed   the request ran
#   lost, late   the connection broke, or the time ran out: it may have run
#   refused      the program never ran, as when sudo wants a password
ask() {
	allowed=$1
	shift
	if [ -n "$local_run" ]; then
		write_request "$@" | shield='' bounded "$allowed" /bin/sh 2>&1 >"$job.answer" | pass_lines
	else
		write_request "$@" |
			bounded "$allowed" ssh -F "$work/client" -S "$work/$node_login.ssh" -T waggle /bin/sh 2>&1 >"$job.answer" |
			pass_lines
	fi
	read_status
	read_facts
	case $seen_end:$status in
	0:*) reply=ok ;;
	?*:*) reply=failed ;;
	:late) reply=late ;;
	:255 | :129 | :130 | :137 | :141 | :143) reply=lost ;;
	*) reply=refused ;;
	esac
	[ "$reply" = ok ]
}

# write_request WHO REQUEST [ARGUMENT...]: prints what the node's shell runs. It
# is one compound command, so that a part of it does nothing.
write_request() {
	who=$1
	shift
	quote_all "$@"
	if [ "$who" = root ] && [ -n "$node_escalate" ]; then
		say "{ printf %s '"
		say "{$newline$node_program${newline}serve$words$newline}" | sed "s/'/'\\\\''/g"
		# The lock goes on reading its input.
		if [ "$1" = lock ]; then say "'; cat"; else say "'"; fi
		say "} | $node_escalate /bin/sh"
	else
		say "{$newline$node_program${newline}serve$words$newline}"
	fi
}

# read_facts: sets the seen_ values from $job.answer.
read_facts() {
	seen_end='' seen_boot='' seen_running='' seen_profile='' seen_exit='' seen_present='' seen_held=''
	seen_holder='' seen_busy='' seen_verdict='' seen_lacks='' seen_old_units='' seen_new_units=''
	while read -r mark fact value; do
		case "$mark $fact" in
		"waggle end") seen_end=$value ;;
		"waggle boot-id") seen_boot=$value ;;
		"waggle running") seen_running=$value ;;
		"waggle profile") seen_profile=$value ;;
		"waggle exit") seen_exit=$value ;;
		"waggle present") seen_present=$value ;;
		"waggle held") seen_held=$value ;;
		"waggle holder") seen_holder=$value ;;
		"waggle busy") seen_busy=$value ;;
		"waggle verdict") seen_verdict=$value ;;
		"waggle tool") seen_lacks="$seen_lacks $value" ;;
		"waggle old-units") seen_old_units=$value ;;
		"waggle new-units") seen_new_units=$value ;;
		esac
	done <"$job.answer"
}

# insist SECONDS WHO REQUEST [ARGUMENT...]: asks, and asks again over a new
# connection when one is lost. On failure sets trouble and advice.
insist() {
	for attempt in first second last; do
		if [ "$attempt" != first ]; then
			say "the connection was lost; connecting again"
			disconnect
			reconnect "$login_patience" || return 1
		fi
		ask "$@" && return 0
		[ "$reply" = lost ] || break
	done
	explain_reply "$1" "$2"
	return 1
}

# reconnect SECONDS: tries to connect until it works or that time has passed.
reconnect() {
	set_deadline "$1"
	until connect && keep_lock; do
		time_left || return 1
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
		denials=$((${denials:-0} + 1))
		sleep $((denials > 2 ? 5 : 1))
		;;
	*) sleep "$1" ;;
	esac
}

# explain_reply SECONDS WHO: sets trouble and advice from a request that failed.
explain_reply() {
	case $reply in
	lost) trouble="the connection was lost" ;;
	late) trouble="no result after $1 s" ;;
	failed) trouble=$(last_words) ;;
	refused)
		trouble="the node's shell ran nothing: $(last_words)"
		if [ "$2" = root ] && [ -n "$node_escalate" ]; then
			trouble="cannot become root: $(last_words)"
			advice="let this user run$node_escalate without a password (security.sudo.wheelNeedsPassword = false), or set deployment.targetUser = \"root\""
		fi
		;;
	esac
}
