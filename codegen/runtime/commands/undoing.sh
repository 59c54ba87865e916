# shellcheck shell=sh disable=SC2034,SC2154
# Undoing a run by the nodes' histories. The nodes are selected twice: once to read those, and
# then, in a new workspace and in reverse order, the ones that have to go back.

# reset_undoing: sets undoes, which is what a rollback writes into the histories.
reset_undoing() {
	undoes=${undo_report:+report}
}

# plan_rollback: selects the nodes of the goal rollback, or refuses.
plan_rollback() {
	adopt_goal history "$reboot"
	select_nodes
	load_node_programs
	secure_store
	fetch_passwords
	choose_undoing "$work/selected"
	retry_with "--${undoes% *}" "${undoes#* }"
	turn_round
}

# is_to_be_undone: whether --rollback-on-failure has work to do. A run that nobody is
# waiting for any more begins no rollback.
is_to_be_undone() {
	[ -n "$undo_on_failure" ] && [ "$failures" -gt 0 ] && [ -n "$begun_nodes" ] && [ -z "$breaking_off" ]
}

# take_run_back: for --rollback-on-failure. It returns once the nodes are selected.
take_run_back() {
	say "${newline}Taking back every node that this run has changed" >&2
	trap_signals
	note_changes_made
	carry_journal
	turn_to_undoing "$run_id"
	start_again
	adopt_goal history "$reboot"
	say "$begun_nodes" | grep . | sort -nu >"$work/begun" || refuse "cannot write to $work"
	choose_undoing "$work/begun"
	turn_round
	reset_pool
	reset_results
	record_start
}

# choose_undoing FILE: reads the histories of the nodes that it lists, and sets undoes. Exits
# if there is nothing to do.
choose_undoing() {
	inspect_nodes "$1"
	(
		export WAGGLE_CHOICE="$undo_choice" WAGGLE_MAY_REBOOT=yes
		! was_given --no-reboot || WAGGLE_MAY_REBOOT=''
		run_awk text goals history undoing -- "$1"
	) >&2 && read -r undoes <"$work/undoes" || exit "$refusal_status"
	[ ! -s "$work/undoing" ] || return 0
	say "No selected node that answers has anything to take back."
	[ ! -s "$work/warnings" ] || sed 's/^/warning: /' "$work/warnings" >&2
	[ -s "$work/unread" ] || [ -n "$under_way" ] || exit 0
	[ -z "$under_way" ] || record_event finish '"exit":1'
	exit 1
}

# turn_round: selects the nodes that go back, as a new run.
turn_round() {
	read_workspace=$work
	close_connections
	open_run
	for carried in undoing unread warnings; do
		mv "$read_workspace/$carried" "$work" || { rm -rf "$read_workspace" && refuse "cannot write to $work"; }
	done
	[ ! -e "$read_workspace/refused" ] || mv "$read_workspace/refused" "$work"
	rm -rf "$read_workspace"
	adopt_goal switch "$reboot"
	know_self
	select_nodes
	load_node_programs
}
