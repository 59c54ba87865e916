# shellcheck shell=sh disable=SC2034,SC2154
# Requests: having the node's program (serve.sh and requests.sh, below) do one thing.

# ask SECONDS WHO REQUEST [ARGUMENT...]: runs one request as WHO, root or user.
# Its output is logged, its facts are left in $job.answer, and reply is set to:
#   ok, failed   the request ran
#   lost, late   the session broke, or the time ran out: it may have run
#   refused      the program never ran, as when sudo wants a password
ask() {
	keep_lock && just_ask "$@"
}

# just_ask SECONDS WHO REQUEST [ARGUMENT...]: the same, without first taking back a lost lock.
just_ask() {
	allowed=$1
	use_session "$2"
	shift 2
	write_request "$@"
	: >"$job.answer"
	if could_meet_a_beat; then
		exchange_between_beats "$allowed"
	else
		converse "$allowed" exchange
	fi
	judge_answer
	case $reply in ok | failed) ;; *) close_session ;; esac
	[ "$reply" = ok ]
}

# judge_answer: sets reply and the seen_ values, from $job.answer and how its reading ended.
judge_answer() {
	read_facts
	case $status:$seen_end in
	0:0) reply=ok ;;
	0:?*) reply=failed ;;
	late:*) reply=late ;;
	*) judge_silence ;;
	esac
	session_is_new=''
}

# write_request REQUEST [ARGUMENT...]: sets request to its text, after what the
# session lacks of the program. It is one compound command, so that a part of it
# does nothing.
write_request() {
	quote_all "$@"
	request="serve$words"
	if [ "$1" != links ] && [ -z "$session_has_requests" ]; then
		request=$requests_program$newline$request session_has_requests=yes
	fi
	[ -z "$session_is_new" ] || request="$serve_program${newline}begin_session $fact_mark$newline$request"
	request="{ $request; }"
}

# load_node_programs: sets the texts that sessions are sent, and the mark of their facts.
load_node_programs() {
	quote "$(text_of_shared_sh | shorten)"
	requests_program="shared_program=$quoted${newline}eval \"\$shared_program\"$newline$(text_of_requests_sh | shorten)"
	quote "$(text_of_detached_sh | shorten)"
	requests_program="$requests_program${newline}detached_program=$quoted"
	serve_program=$(text_of_serve_sh | shorten) fact_mark=fact-of-$run_id
}

# shorten: drops a program's comments and indents, as a shell reads a pipe byte by byte.
shorten() {
	sed 's/^[[:blank:]]*//; /^#/d; /^$/d'
}

# judge_silence: sets reply for a session that ended without an answer.
judge_silence() {
	reply=lost
	[ -n "$session_is_new" ] && [ "$status" = 1 ] || return 0
	wait "$session"
	case $? in 255 | 129 | 130 | 137 | 141 | 143) ;; *) reply=refused ;; esac
}

# read_facts: sets the seen_ values from $job.answer.
read_facts() {
	seen_end='' seen_boot='' seen_running='' seen_profile='' seen_exit='' seen_present=''
	seen_holder='' seen_busy='' seen_verdict='' seen_lacks='' seen_old_units='' seen_new_units=''
	seen_unpacks='' seen_faults='' seen_stage='' seen_awaits='' seen_trial='' seen_phase=''
	seen_name='' seen_change='' seen_owed='' seen_owed_for='' seen_from='' seen_from_profile='' seen_moving=''
	seen_checked='' seen_checks='' seen_target_checked='' seen_target_checks='' seen_closed='' seen_key='' seen_cut='' seen_unfinished=''
	while read -r _ fact value; do
		case $fact in
		end | running | profile | exit | present | holder | busy | verdict | unpacks | faults | stage | awaits | trial | phase | \
			name | change | owed | from | moving | checked | closed | key | cut) eval "seen_$fact=\$value" ;;
		boot-id) seen_boot=$value ;;
		lacks) seen_lacks="$seen_lacks $value" ;;
		old-units) seen_old_units=$value ;;
		new-units) seen_new_units=$value ;;
		owed-for) seen_owed_for=$value ;;
		from-profile) seen_from_profile=$value ;;
		unfinished-live | on-trial) seen_unfinished=yes ;;
		check) seen_checks=$seen_checks$value$newline ;;
		target.check) seen_target_checks=$seen_target_checks$value$newline ;;
		target.checked) seen_target_checked=$value ;;
		esac
	done <"$job.answer"
}

# insist SECONDS WHO REQUEST [ARGUMENT...]: asks, and asks again over a new
# connection when one is lost. On failure sets trouble and advice.
insist() {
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
	set_deadline "$1"
	until connect && keep_lock; do
		login_trouble=$trouble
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
			advice="let this user run \"${node_escalate# } /bin/sh\", a shell as root, without a password (security.sudo.wheelNeedsPassword = false), or set deployment.targetUser = \"root\""
		fi
		;;
	esac
}
