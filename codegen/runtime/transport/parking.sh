# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Parking: a session outlives the process that has opened it, and a later one with the same stem takes it over.
# Meanwhile a keeper holds its pipes. That reads the pipe "life", and so ends with the script, however the script ends.

# allow_parking: has the script hold that pipe. Each job closes descriptor 9.
allow_parking() {
	exec 9<>"$work/life"
}

# park_session: lets go of the session, if there is one. It must have given its last answer whole, and hold no lock.
park_session() {
	[ -n "$session" ] || return 0
	exec_keeper &
	say "$! $session $session_user $sessions $sent_programs" 2>/dev/null >"$job.parked"
	close_session
}

exec_keeper() {
	# shellcheck disable=SC2094
	exec 6<>"$work/life" 5<"$work/life" 6>&-
	exec cat <&5 >&7 2>/dev/null 3<&8 5<&- 7>&- 8<&-
}

# resume_session: takes over the parked session, and fails if there is none. If this process
# is killed, the session ends, so nobody reads an answer that was meant for another.
resume_session() {
	local keeper parked
	read -r keeper parked 2>/dev/null <"$job.parked" && true >"$job.parked" || return
	# shellcheck disable=SC2086 # plain words
	adopt_session $parked
	kill -KILL "$keeper" 2>/dev/null
	return 0
}
