# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The node's programs: each goes to a session once, before the first request that needs it. node/README.md lists them.

reset_programs() {
	sent_programs='' preamble=''
}

# load_node_programs: keeps their texts, for each kind of target in the run.
load_node_programs() {
	local used_kind
	while read -r used_kind; do
		eval "$("text_for_$used_kind" | run_awk shrink -- "kind=$used_kind" -)"
		recall shared "$used_kind"
		set -- "take_shared_program $recalled"
		recall requests "$used_kind"
		remember requests "$used_kind" "$recalled$1"
		forget "$used_kind" shared
	done <"$work/kinds"
}

# write_preamble REQUEST: sets preamble to the lines that give the session what it lacks for that.
write_preamble() {
	local program
	preamble=''
	if [ -n "$session_is_new" ]; then
		recall session "$node_kind"
		add_piece "$recalled"
		preamble="$preamble{ begin_session $line_mark$node_target; }$newline"
	fi
	if [ "$1" != links ] && is_unsent requests; then add_piece "$recalled$newline"; fi
	for program in copying seldom; do
		recall "$program" "$node_kind"
		case $recalled in *"request_$1()"*) ! is_unsent "$program" || add_piece "$recalled" ;; esac
	done
	if [ "$1" = activate ] && is_unsent detached; then add_piece "take_detached_program $recalled$newline"; fi
}

# add_piece LINES: as one compound command, so that a part of it does nothing. bash reads its commands byte by byte, but never
# ahead. So it can take the piece at once, though not in its POSIX mode. It does that by no utility, since the node may not be of
# its kind. A bash without -N reads nothing there, and then meets the piece as other shells do.
add_piece() {
	set -- "{ $1}$newline"
	preamble="${preamble}[ -z \"\${BASH_VERSION-}\" ] || { set +o posix; IFS= read -r -N ${#1} piece 2>/dev/null || piece=; set -o posix; eval \"\$piece\"; unset piece; }$newline$1"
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
