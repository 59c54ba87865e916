# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Posts: a shell stays open on a member of a limit, so that a look at it needs no login. A post's files have
# the stem <vertex>P. Jobs take turns at it, and those that have waited share a look that began after they had all asked.

has_post() {
	[ -e "$work/${1}P.looks" ]
}

is_manned() {
	[ -s "$work/${1}P.parked" ]
}

# ask_post VERTEX: leaves the member's standing and finding in $job.found.
ask_post() {
	local posted earlier_looks reply_file
	posted=$1 reply_file=$job.found
	read -r earlier_looks <"$work/${posted}P.looks" || earlier_looks=''
	in_turn "${posted}P" answer_at_post
}

answer_at_post() {
	local looks answered told
	load_visit "$posted" "$work/${posted}P" || return
	if ! read -r answered told 2>/dev/null <"$job.found" || [ "$answered" -le "${earlier_looks:-$answered}" ]; then
		read -r looks <"$job.looks" && say $((looks + 1)) >"$job.looks" || return
		look_from_post
		told="$standing $finding"
		say "$((looks + 1)) $told" >"$job.found"
	fi
	say "$told" >"$reply_file"
}

# look_from_post: a shell that does not answer says nothing of the member, which may have rebooted. A new login does.
look_from_post() {
	begin_job
	if resume_session && just_ask 20 root state "$run_id"; then
		judge_standing
	else
		disconnect
		reach_member
	fi
	park_session
}
