# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Requests: having the node's program do one thing.

reset_remote() {
	sent_programs='' lines_for_shell=0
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

# write_request REQUEST [ARGUMENT...]: sets request to its text, after what the session lacks of
# the program. Each piece is one compound command, so that a part of it does nothing.
write_request() {
	local program
	quote_all "$@"
	request="{ serve$words; }"
	if [ "$1" = activate ] && is_unsent detached; then
		request="{ take_detached_program $recalled; $request; }"
	fi
	for program in copying seldom; do
		recall "$program" "$node_kind"
		case $recalled in *"request_$1()"*) ! is_unsent "$program" || request="{ $recalled$newline$request; }" ;; esac
	done
	if [ "$1" != links ] && is_unsent requests; then
		# bash reads its commands byte by byte, but never ahead. So it can read this piece at once, by no utility,
		# since the node may not be of its kind. A bash without -N reads nothing here, and then meets the piece as commands.
		request="[ -z \"\${BASH_VERSION-}\" ] || { IFS= read -r -N $((${#recalled} + 1)) piece && eval \"\$piece\"; unset piece; }$newline$recalled$newline$request"
	fi
	if [ -n "$session_is_new" ]; then
		recall session "$node_kind"
		request="{ $recalled${newline}begin_session $line_mark$node_target; }$newline$request"
	fi
}

# is_unsent PROGRAM: whether the session lacks it. If so, recalls it, and counts it as sent.
is_unsent() {
	! is_among "$sessions.$1" "$sent_programs" || return 1
	note_sent "$sessions.$1"
	recall "$1" "$node_kind"
}

note_sent() {
	sent_programs="$sent_programs $1"
}

# load_node_programs: keeps the texts that sessions are sent, for each kind of target in the run.
load_node_programs() {
	local used_kind
	while read -r used_kind; do
		quote "$(text_for "$used_kind" shared H)"
		remember requests "$used_kind" "{ $(text_for "$used_kind" requests R)${newline}take_shared_program $quoted; }"
		remember copying "$used_kind" "$(text_for "$used_kind" copying C)"
		remember seldom "$used_kind" "$(text_for "$used_kind" seldom L)"
		quote "$(text_for "$used_kind" detached D)"
		remember detached "$used_kind" "$quoted"
		remember session "$used_kind" "$(text_for "$used_kind" session S)"
	done <"$work/kinds"
}

# text_for KIND PROGRAM MARK: prints it, shrunk. MARK is a capital that no other program of the kind has.
text_for() {
	"text_for_$1_$2" | run_awk shrink -- "mark=$3" -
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
