# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The journal of results, and the report, events and job log that are written from them.

open_journal() {
	unwritten='' failed_run='' report_head="\"goal\":\"$run_goal\",\"reboot\":\"${run_reboot:-none}\",$run_marks"
	: >>"$work/journal"
}

# carry_journal: keeps the entries in memory, for a run that follows this failed one. The
# report stays this run's, and report.awk amends it.
carry_journal() {
	unwritten=$(print_journal) failed_run=$run_id
}

# record_event EVENT MEMBERS: adds a line to --events.
record_event() {
	[ -z "$events" ] || say "{\"version\":1,\"event\":\"$1\",$2}" >>"$events"
}

# make_entry: sets entry to the loaded result as JSON. Where earlier runs have changed
# the node, it keeps the state that the first of them found.
make_entry() {
	local given own_vertex
	entry=''
	[ -n "$report$events" ] || return 0
	entry="{\"status\":\"$result_status\""
	case $result_status in done | unchanged) ;; *) add_member step "$result_step" && add_member cause "$result_cause" ;; esac
	add_member hint "$result_hint"
	add_member system "$node_system"
	if [ -n "$node_earlier_state" ]; then
		entry=$entry$node_earlier_state
	else
		add_member previousSystem "$result_old_system"
		add_member previousSpecialisation "$result_old_specialisation"
		add_member previousProfile "$result_old_profile"
		add_member previousBoot "$result_old_boot"
	fi
	add_member rebootPending "$result_pending"
	[ "$node_reader" = user ] || add_member profile "$node_profile"
	add_list steps "$result_steps"
	if [ -n "$result_ended" ] && [ -s "$job.sent" ]; then
		entry=$entry$(run_awk tally -- "$job.sent")
	fi
	given=$node_earlier_systems
	[ -z "$result_continued" ] || is_among "$node_system" "$given" || given="$given $node_system"
	[ -z "$given" ] || add_list earlierSystems "$given"
	if [ -n "$result_blocker" ]; then
		own_vertex=$node
		load_node "$result_blocker"
		entry="$entry,\"blockedBy\":$node_json"
		load_node "$own_vertex"
	fi
	entry="$entry${result_owes:+,\"hooksOwed\":true}${result_ended:+,\"started\":$result_started,\"ended\":$result_ended}}"
}

# add_member NAME TEXT: adds a string to entry, unless it is empty.
add_member() {
	[ -n "$2" ] || return 0
	to_json "$2"
	entry="$entry,\"$1\":$json"
}

# add_list NAME WORDS: adds a list of plain words to entry.
add_list() {
	local listed item
	listed=''
	for item in $2; do listed="$listed,\"$item\""; done
	entry="$entry,\"$1\":[${listed#,}]"
}

# add_to_journal TEXT: adds a line, of which the last for a node counts. It has the node's vertex and name, its
# entry, and any result. Only a whole one ends in the run's id. What the disk does not take is kept here, and tried again.
add_to_journal() {
	unwritten=$unwritten$newline$1${tab}run-$run_id
	! say "$unwritten" 2>/dev/null >>"$work/journal" || unwritten=''
}

print_journal() {
	cat "$work/journal" 2>/dev/null
	say "$unwritten"
}

# write_report: replaces --report with the results so far.
write_report() {
	local entries
	[ -n "$report" ] || return 0
	entries=$(print_journal | run_awk fields records report -- "failed_run=run-$failed_run") &&
		say "{\"version\":1,$report_head\"nodes\":{$newline$entries$newline}}" \
			2>/dev/null >"$report.$run_id" && mv -f -- "$report.$run_id" "$report" && return
	rm -f -- "$report.$run_id"
	say "warning: cannot write $report" >&2
	return 1
}

# log_job: adds the loaded result to --joblog. The leading 1 keeps milliseconds
# from being read as octal.
log_job() {
	local spent exit_value
	spent=$(((${result_ended%.*} - ${result_started%.*}) * 1000 + 1${result_ended#*.} - 1${result_started#*.}))
	[ "$spent" -ge 0 ] || spent=0
	case $result_status in done | unchanged) exit_value=0 ;; *) exit_value=1 ;; esac
	printf '%s\t%s\t%s\t%d.%03d\t0\t0\t%s\t0\t%s\n' "$node" "$node_label" "$result_started" \
		$((spent / 1000)) $((spent % 1000)) "$exit_value" "$run_goal" >>"$joblog"
}
