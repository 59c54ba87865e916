# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Holds, from the deployer's side. decide/holds.awk weighs them.

step_hold() {
	set -- hold "message=${message_text:-it was rolled back}"
	[ "$aim_holds" = set ] || set -- release "message=$message_text"
	join_fields "$1" "run=$run_id" "$2"
	join_lines "$record_line" "${history_fields%%"$tab"started=*}"
	insist 120 root hold "$record_line" || fail "cannot store the hold: $trouble"
}

# gather_mates_holds: adds to $job.facts the hold of another part that a reboot would take down. Fails if there is none.
gather_mates_holds() {
	local mate
	for mate in $node_mates; do
		(tell_hold_of "${mate%\?}") >>"$job.facts" && return
	done
	leave_if_abandoned
	return 1
}

# tell_hold_of VERTEX: a part that cannot be looked at may need that very reboot.
tell_hold_of() {
	load_visit "$1" "$job-$1" && begin_job || return
	if ! { connect && insist 60 root state "$run_id"; } >/dev/null; then
		lacks_owner || warn "it is not known whether it is held: $trouble" >/dev/null
		leave_node
		return 1
	fi
	leave_node
	find_fact hold && say "waggle held-mate $node_label${newline}waggle mates-hold $fact_text" && tell_own_flag mates-flag
}

# tell_own_flag FACT: how a hint selects the loaded node.
tell_own_flag() {
	say "waggle $1$(export WAGGLE_TEXT="$node_label" && run_awk text select flag --)"
}
