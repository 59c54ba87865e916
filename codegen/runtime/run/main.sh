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

	need_tools awk cat chmod cut date dd du env grep head id ln mkdir mkfifo mv od paste rm sed sleep sort tee tr uname wc xargs
	read_tables
	reset_workspace
	reset_messages
	reset_pool
	reset_results
	catch_signals
	trap close_run EXIT
	read_settings "$@"
	open_run
	watch_lifeline
	know_self
	select_nodes
	load_node_programs
	! goal_has login || lend_login
	[ -n "$dry_run" ] || check_keys
	check_hive_files
	open_reports
	secure_store

	[ -z "$dry_run$confirm$plan_id" ] || survey
	[ -z "$dry_run$confirm" ] || show_preview
	[ -z "$dry_run" ] || exit 0
	check_own_reboot
	[ -z "$confirm" ] || ask_to_go_on

	goal_has command || show_outline >&2
	begin_reports
	if [ -n "$push_first" ] && goal_has systems; then
		run_pool push "$work/selected"
	fi
	run_pool deploy "$work/first"
	summarise
	release_sites
	keep_bases
	exit "$exit_status"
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
	[ -n "$work" ] || return 0
	ignore_signals
	trap '' PIPE
	[ -z "$lifeguard" ] || kill -KILL "$lifeguard" 2>/dev/null
	set +f
	for socket in "$work"/*.ssh; do
		close_socket "$socket"
	done
	rm -rf "$work"
}

# show_outline: prints the layers, and the steps that each node may get.
show_outline() {
	cat "$work/layers"
	case $reboot in
	all) outline="copy, set profile, activate for $goal, reboot, verify" ;;
	if-needed) outline="copy, set profile, activate, reboot if needed, verify" ;;
	*) outline=$goal_outline ;;
	esac
	say "Steps, where a node needs them: $outline"
}
