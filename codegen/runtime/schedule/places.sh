# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Places under --parallel. A node that is away for its reboot keeps its place, but lets one
# more job start early. That job logs in and copies, and waits for a place before it takes a lock.

open_places() {
	early_jobs='' early_count=0 away_jobs='' away_count=0
}

has_room() {
	has_place || [ "$early_count" -lt "$away_count" ]
}

has_place() {
	[ "$parallel" -eq 0 ] || [ $((running - early_count)) -lt "$parallel" ]
}

# choose_place VERTEX: tells a job that is about to start whether it has a place.
choose_place() {
	if has_place; then
		set_run crowded=
	else
		set_run crowded=yes
		early_jobs="${early_jobs:+$early_jobs }$1" early_count=$((early_count + 1))
	fi
}

# note_away VERTEX: that node is rebooting.
note_away() {
	is_among "$1" "$away_jobs" || away_jobs="$away_jobs $1" away_count=$((away_count + 1))
}

# note_place VERTEX: answers an early job once it has a place, with any reason why it may not go on.
note_place() {
	if is_among "$1" "$early_jobs"; then remember asking "$1" yes; else answer_job "$1" "$stopping"; fi
}

# free_place VERTEX: gives the place of a job that has ended to the first early one.
free_place() {
	local placed
	if is_among "$1" "$away_jobs"; then
		without "$1" "$away_jobs"
		away_jobs=$remaining away_count=$((away_count - 1))
	fi
	[ -n "$early_jobs" ] || return 0
	placed=$1
	is_among "$1" "$early_jobs" || placed=${early_jobs%% *}
	without "$placed" "$early_jobs"
	early_jobs=$remaining early_count=$((early_count - 1))
	recall asking "$placed"
	forget "$placed" asking
	[ -z "$recalled" ] || answer_job "$placed" "$stopping"
}
