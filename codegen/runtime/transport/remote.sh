# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Requests: having the node's program do one thing.

reset_remote() {
	lines_for_shell=0
	reset_programs
	forget_answer
	reset_greeting
}

# forget_answer: for a request that could not be sent at all.
forget_answer() {
	reply=lost
	reset_facts
}

# just_ask SECONDS WHO REQUEST [ARGUMENT...]: runs one request as WHO: user, which is the login, or
# root, which for a user's profile stands for that user.
# Its output is logged, its facts are left in $job.answer, and reply is set to:
#   ok, failed   the request ran
#   lost, late   the session broke, or the time ran out: it may have run
#   refused      the program never ran, as when sudo wants a password
just_ask() {
	local allowed
	allowed=$1
	use_session "$2"
	shift 2
	write_request "$@"
	: >"$job.answer"
	# The output of a user's command may be one endless line.
	lines_for_shell=200
	[ "$1" != run ] || lines_for_shell=0
	reset_greeting
	if [ -n "$session_is_new" ] && ! await_shell "$allowed"; then
		judge_answer
	elif [ "$1" = keys ]; then
		[ -z "$has_lock" ] || request="{ beat $allowed; $request; beat; }"
		exchange_with_payloads "$allowed"
	else
		if could_meet_a_beat; then exchange_between_beats "$allowed"; else converse "$allowed" exchange; fi
		judge_answer
	fi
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
	note_answered
}

# write_request REQUEST [ARGUMENT...]: sets request to its text, as one compound command, so that a part of it does nothing.
write_request() {
	quote_all "$@"
	request="{ serve$words; }"
	write_preamble "$1"
}

# judge_silence: sets reply for a session that ended without an answer.
judge_silence() {
	local silent_session
	reply=lost
	[ -n "$session_is_new" ] && [ "$status" = 1 ] || return 0
	# The session may be alive after all, as when the workspace could not take its answer.
	silent_session=$session
	close_session
	if is_password_refused; then
		reply=refused
		return 0
	fi
	wait "$silent_session"
	case $? in 255 | 129 | 130 | 137 | 141 | 143) ;; *) reply=refused ;; esac
}

# explain_reply SECONDS WHO: sets trouble and advice from a request that failed.
explain_reply() {
	case $reply in
	lost) set_trouble "the connection was lost" ;;
	late)
		set_trouble "no result after $1 s"
		[ -z "$shell_patience" ] || set_trouble "no shell has answered after $shell_patience s; the login${escalates:+ or \"${escalation# }\"} may be waiting at a prompt"
		;;
	failed) set_trouble "$(last_words)" ;;
	refused)
		set_trouble "the node's shell ran nothing: $(last_words)"
		if [ "$2" = root ] && [ -n "$escalation" ]; then
			explain_escalation
		fi
		;;
	esac
	# An answer that cannot be kept looks like none.
	case $reply in lost | late) has_room_to_write || set_trouble "cannot write to $work" ;; esac
}
