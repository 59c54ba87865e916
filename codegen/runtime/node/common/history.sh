# shellcheck shell=sh disable=SC2034,SC2154
# The history: the runs that have changed this node, oldest first. decide/history.awk
# describes its lines. Each is written after a line end, so that one which a full disk
# has cut short spoils no other.

history=$record_folder/history

# begin_entry SYSTEM FROM FROM-PROFILE RUN-FIELDS: adds a change. When there are about
# 150, all but the last 100 are dropped.
begin_entry() {
	if [ -e "$history" ] && [ "$(wc -l <"$history")" -ge 600 ]; then
		{ echo cut && tail -n 400 "$history"; } >"$history.new" && sync "$history.new" && mv -f "$history.new" "$history" || return
	fi
	find_generation
	printf '\nchange\t%s\t%s\t%s\t%s\t%s\t%s\tend\n' "${change%.*}" "$1" "$2" "$3" "$generation" "$4" >>"$history"
}

# request_outcome RUN STATUS: adds how that run's change has ended, and where that leaves the node.
request_outcome() {
	find_systems
	find_generation
	printf '\nresult\t%s\t%s\t%s\t%s\t%s\t%s\tend\n' "$1" "$2" "$running" "$installed" "$generation" "$variant" >>"$history"
}

# disown_history: sets aside a history that came with a cloned image.
disown_history() {
	[ ! -e "$history" ] || mv -f "$history" "$history.cloned"
}

# tell_history PATTERN: the lines that match.
tell_history() {
	[ -e "$history" ] || return 0
	read_record
	is_own_record || return 0
	# Unlike sed, grep ends a line that was cut short.
	told_lines=$(grep -a -e "$1" "$history") || [ $? = 1 ] || return
	[ -z "$told_lines" ] || printf '%s\n' "$told_lines" | fact_for_each entry
}

# request_history: all of it, and the profile's generations.
request_history() {
	request_links
	tell_generations
	tell_history .
}
