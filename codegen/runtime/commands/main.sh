# shellcheck shell=sh disable=SC2034,SC2154
# The run, from start to end.

# main ARGUMENT...: deploys, and exits.
main() {
	# A last line that is cut short would drop the arguments, and so deploy all.
	[ $# -eq "$argument_count" ] || exit
	set -fu +a
	take_environment
	set_constants
	IFS=" $tab$newline"

	reset_workspace
	reset_messages
	reset_pool
	reset_results
	reset_passwords
	catch_signals
	# After a signal, mksh would exit with the status of this trap's last command.
	trap 'last_status=$?; close_run; exit "$last_status"' EXIT
	read_settings "$@"
	settle_modes
	reset_undoing
	[ -z "$asks_password" ] || ask_for_password --ask-sudo-password
	open_run
	watch_lifeline
	know_self
	if [ "$spelled_goal" = rollback ]; then
		plan_rollback
	else
		select_nodes
		load_node_programs
	fi
	! goal_has login || lend_login
	[ -n "$dry_run" ] || check_keys
	check_hive_files
	open_reports
	secure_store
	fetch_passwords
	! goal_has shows || show_findings

	if [ -n "$dry_run$confirm$plan_id" ] || [ "$spelled_goal" = rollback ]; then survey; fi
	[ -z "$dry_run$confirm" ] || show_preview
	[ -z "$dry_run" ] || exit 0
	[ "$spelled_goal" != rollback ] || refuse_conflicts
	check_own_reboot
	[ -z "$confirm" ] || ask_to_go_on

	goal_has command || show_outline >&2
	begin_reports
	if [ -n "$push_first" ] && goal_has systems; then
		run_pool push "$work/selected"
	fi
	deploy_nodes
	if is_to_be_undone; then
		take_run_back
		deploy_nodes
	fi
	record_event finish "\"exit\":$exit_status"
	exit "$exit_status"
}

# deploy_nodes: changes the selected nodes, and tells how that has ended.
deploy_nodes() {
	note_under_way
	deploy_waves
	recheck_nodes
	ignore_signals
	summarise
	release_sites
	keep_bases
}

# open_run: makes sure of the tools that this run needs, and fills the workspace.
open_run() {
	[ -n "$local_run" ] || need_tools ssh
	! goal_has systems || need_tools nix-store nix-instantiate nix-hash
	open_workspace
	{ write_client_config && write_notifier; } || refuse "cannot write to $work"
}

# close_run: closes every connection and removes the workspace.
close_run() {
	restore_terminal
	[ -n "$work" ] || return 0
	ignore_signals
	trap '' PIPE
	[ -z "$lifeguard" ] || kill -KILL "$lifeguard" 2>/dev/null
	close_connections
	rm -rf "$work"
}

# close_connections: closes them ten at a time.
close_connections() {
	set +f
	set -- "$work"/*.ssh
	set -f
	closers=''
	for socket; do
		shift
		close_socket "$socket" &
		closers="$closers $!"
		[ $(($# % 10)) -eq 0 ] || continue
		for closer in $closers; do wait "$closer"; done
		closers=''
	done
}

# show_outline: prints the layers, and the steps that each node may get.
show_outline() {
	cat "$work/layers"
	show_waves
	case $goal:$reboot in
	reboot:*) outline=$goal_outline ;;
	*:all) outline="copy, set profile, activate for $goal, reboot, verify" ;;
	*:if-needed) outline="copy, set profile, activate, reboot if needed, verify" ;;
	*) outline=$goal_outline ;;
	esac
	say "Steps, where a node needs them: $outline"
}
