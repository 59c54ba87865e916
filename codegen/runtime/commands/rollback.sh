# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Undoing a run: the command rollback, --rollback REPORT, and --rollback-on-failure.
#
# To go by the nodes' histories, the nodes are selected twice: once to read those, and then,
# in a new workspace and in reverse order, the ones that have to go back.

# aim_back PRODUCER [ARGUMENT...]: has that producer give aims, with what all ways back have in common.
aim_back() {
	"$@" copies=yes returns=yes keys=wiped checks=lenient replaces_unknown=yes passes_holds=yes
	set_run 'marks="rollback":true,' spares=offline
}

roll_back_by_history() {
	need_nix
	aim_by_hive unordered
	secure_store
	fetch_passwords
	choose_way_back "${undo_choice:-newest -}" "$work/selected"
	if [ ! -s "$work/aims" ] && [ ! -s "$work/unread" ]; then
		exit 0
	fi
	[ -s "$work/aims" ] || exit 1
	[ ! -s "$work/unseen" ] || ask_about_unseen
	retry_with "--${undoes% *}" "${undoes#* }"
	reopen_run aims scope unread warnings
	aim_back aim_by_list "asked_reboot=$reboot" "force=$force"
	describe_run "message=$message_text" "undoes=$undoes"
	gather_inputs
	review_steps "to leave one out, add --on and --${undoes% *} ${undoes#* }"
	go_back
}

# ask_about_unseen: a node that is offline may hold a newer run than the one that was found, so a person has to choose.
ask_about_unseen() {
	local doubt
	IFS= read -r doubt <"$work/unseen"
	if [ -n "$dry_run$confirm" ]; then
		say "warning: $doubt" >&2
	elif [ -t 0 ]; then
		say "warning: $doubt" >&2
		is_agreed "Go on with this run?" || refuse "not confirmed; no node was changed"
	else
		refuse "$doubt" "no node was changed; if this is the run that you mean, add --${undoes% *} ${undoes#* }"
	fi
}

roll_back_by_report() {
	need_nix
	retry_with --rollback "$undo_report"
	aim_back aim_by_report "$undo_report" "asked_reboot=$reboot" "force=$force"
	if [ "$run_size" -eq 0 ]; then
		show_warnings
		say "That run has left no node changed, so there is nothing to roll back."
		exit 0
	fi
	describe_run "message=$message_text" undoes=report
	gather_inputs "$undo_report"
	review_steps
	# The retry needs the report that this run replaces.
	# shellcheck disable=SC3013
	if [ -n "$report" ] && [ "$undo_report" -ef "$report" ]; then
		cat "$work/earlier" >"$report.undone" || refuse "cannot write $report.undone"
		retry_with --rollback "$report.undone"
	fi
	go_back
}

go_back() {
	begin_run
	reach_aims
	recheck_nodes
	end_run "$(suggest_hold)"
	keep_bases
	leave
}

suggest_hold() {
	[ -n "$holding$local_run" ] || say "a deploy of the unchanged hive would undo this; to prevent that, use the command hold --on -m WHY, or give a rollback --hold"
}

# take_run_back: after a failure, undoes this very run. Its report stays, and is amended.
take_run_back() {
	keep_bases
	say "${newline}Taking back every node that this run has changed" >&2
	trap_signals
	note_changes_made
	carry_journal
	start_again
	say "$begun_nodes" | grep . | sort -nu >"$work/begun" || refuse "cannot write to $work"
	choose_way_back "just $run_id" "$work/begun"
	[ -s "$work/aims" ] || { release_keys && leave 1; }
	reopen_run aims scope unread warnings
	aim_back aim_by_list "asked_reboot=${reboot:+if-needed}" "old_keys=$failed_run"
	forget_hive
	describe_run "message=after a failure" "undoes=$undoes"
	set_run halt=never spares=all
	reset_pool
	reset_results
	record_start
	reach_aims
	recheck_nodes
	end_run_with "$(suggest_hold)" "Finish it with the command rollback, and these flags:" "--run $failed_run"
}

# choose_way_back CHOICE FILE: has the nodes that FILE lists go by their histories, and tells if none has anything to do.
choose_way_back() {
	inspect_nodes history "$2"
	weigh_histories "$1" "$2"
	# The run may have changed only nodes that are not selected.
	if grep -qx unknown "$work/choice"; then
		say wanted >"$work/witnesses"
		select_again
		fetch_passwords
		[ ! -s "$work/witnesses" ] || inspect_nodes history "$work/witnesses"
		weigh_histories "$1" "$2"
	fi
	if ! take_choice "$retry_base"; then
		[ "$1" != "just $run_id" ] || leave 1
		exit "$refusal_status"
	fi
	[ ! -s "$work/aims" ] || return 0
	show_warnings
	say "No selected node that answers has anything to take back."
}

show_warnings() {
	[ ! -s "$work/warnings" ] || sed 's/^/warning: /' "$work/warnings" >&2
}
