# shellcheck shell=sh disable=SC2034,SC2154
# The hive: selecting and ordering its nodes.

# select_nodes: has files.awk write a file for each selected node, login and key,
# and sets selected_count and wave_count. For --rollback, the report also sets goal and reboot.
select_nodes() {
	order=layers
	[ -z "$eager" ] || order=eager
	if goal_has shows || { goal_has command && [ -z "$ordered" ]; }; then order=none; fi
	hive_path=$(CDPATH='' cd -- "$hive_dir" && pwd) || refuse "--hive-dir: cannot enter $hive_dir"
	ln -s "$hive_path" "$work/hive" || refuse "cannot write to $work"
	# The selector goes by a file, since a retry may name thousands of nodes.
	say "$selector" >"$work/selector"
	say "$may_be_offline" >"$work/offline"
	say "$unlimited" >"$work/unlimited"
	say "$canary" >"$work/canary"
	[ -z "$resume$undo_report" ] || read_earlier_report
	hive | (
		export WAGGLE_NARROWED="$narrowed" WAGGLE_OFFLINE="${may_be_offline:+yes}" WAGGLE_ORDER="$order" \
			WAGGLE_HIVE_DIR="$hive_path" WAGGLE_GOAL="$goal" WAGGLE_REBOOT="$reboot" WAGGLE_RESUME="$resume" WAGGLE_UNDO="$undo_report" \
			WAGGLE_UNLIMITED="${unlimited:+yes}" WAGGLE_UNDOES="$undoes" WAGGLE_WAVES="$waves" WAGGLE_CANARY="${canary:+yes}"
		run_awk text goals reboots select readjson earlier waves order kinds files hive --
	) >&2 || exit "$refusal_status"
	# A large hive's text would make every fork slower.
	[ -n "$undo_on_failure" ] || { [ -n "$undo" ] && goal_has shows; } || unset -f hive
	read -r selected_count wave_count settled_goal settled_reboot <"$work/settings" || exit "$refusal_status"
	adopt_goal "$settled_goal" "$settled_reboot"
	if [ "$selected_count" -eq 0 ]; then
		say "That run has left no node changed, so there is nothing to roll back."
		exit 0
	fi
}

# read_earlier_report: copies the report of --resume or --rollback to the workspace.
# waggle hands over one that it has decoded.
read_earlier_report() {
	head -c $((largest_report + 1)) <"${decoded_report:-$resume$undo_report}" >"$work/earlier" || refuse "cannot read the report $resume$undo_report"
	[ "$(($(wc -c <"$work/earlier")))" -le "$largest_report" ] ||
		refuse "$resume$undo_report: a report may have at most $((largest_report / 1048576)) MiB" "a run writes one with --report FILE"
}
