# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Payloads: what follows a request as data. A shell reads its commands byte by byte, and may
# read ahead, so bulk is no part of a request, and is sent only once the node has asked for it.

# follow_up SECONDS FUNCTION [ARGUMENT...]: after an answer that waits for data, sends what
# FUNCTION prints, and takes the second answer. If that is no success, the session is over.
follow_up() {
	local allowed_for_data sender
	allowed_for_data=$1
	shift
	"$@" >&7 2>"$job.packing" 3>&- 7>&- 8<&- &
	sender=$!
	bounded "$allowed_for_data" read_answer <&8
	read_session_status
	judge_answer
	case $reply in ok) ;; failed) [ "$1" = print_payloads ] || finish_session ;; *) close_session ;; esac
	wait "$sender"
	[ "$reply" = ok ]
}

# keep_payload NUMBER BASE64: keeps bytes in memory, for a node that wants them by that number.
keep_payload() {
	remember payload "$1" "$2"
}

# name_payload NUMBER FILE SIZE: the same for the bytes of a file, which stay there.
name_payload() {
	remember payload_file "$1" "$2"
	remember payload_size "$1" "$3"
}

# print_payload NUMBER: a file gives the promised size even if it has changed since.
print_payload() {
	local payload_file
	recall payload_file "$1"
	if [ -n "$recalled" ]; then
		payload_file=$recalled
		recall payload_size "$1"
		cat -- "$payload_file" /dev/zero 2>/dev/null | head -c "$recalled"
	else
		recall payload "$1"
		say "$recalled" | base64 -d
	fi
}

# print_payloads NUMBER...
print_payloads() {
	local payload
	for payload; do
		is_count "$payload" && print_payload "$payload" || return
	done
}

# exchange_with_payloads SECONDS: sends $request and the payloads that the node then wants,
# with no beat in between. Sets reply.
exchange_with_payloads() {
	stop_beats
	converse "$1" exchange
	judge_answer
	if [ "$reply" = ok ] && find_fact wants; then
		# shellcheck disable=SC2086 # numbers
		follow_up "$1" print_payloads $fact_text
	fi
	case $has_lock:$reply in yes:ok | yes:failed) start_beats ;; esac
}
