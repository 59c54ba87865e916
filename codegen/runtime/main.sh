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

	catch_signals
	read_settings "$@"
	open_workspace
	watch_lifeline
	know_self
	select_nodes
	[ -n "$dry_run" ] || check_keys
	check_hive_files
	open_reports
	secure_store

	[ -z "$dry_run$confirm$plan_id" ] || survey
	[ -z "$dry_run$confirm" ] || show_preview
	[ -z "$dry_run" ] || exit 0
	check_own_reboot
	[ -z "$confirm" ] || ask_to_go_on

	[ "$goal" = exec ] || show_outline >&2
	begin_reports
	if [ -n "$push_first" ] && moves_systems; then
		run_pool push "$work/selected"
	fi
	run_pool deploy "$work/first"
	summarise
	exit "$exit_status"
}

set_constants() {
	newline='
'
	tab=$(printf '\t\r\033')
	escape=${tab#??} carriage_return=${tab%?} tab=${tab%??}
	carriage_return=${carriage_return#?}
	# Seconds: no limit, and how long a login may wait for a person at a terminal.
	forever=2000000 personal_wait=600
	# Bytes.
	largest_key=12582912 largest_report=33554432
}

# show_outline: prints the layers, and the steps that each node may get.
show_outline() {
	cat "$work/layers"
	case $goal:$reboot in
	keys:*) outline="upload keys" ;;
	push:*) outline="copy" ;;
	dry-activate:*) outline="copy, show what an activation would do" ;;
	test:*) outline="copy, activate, verify" ;;
	*:all) outline="copy, set profile, activate for $goal, reboot, verify" ;;
	*:if-needed) outline="copy, set profile, activate, reboot if needed, verify" ;;
	*) outline="copy, set profile, activate for $goal, verify" ;;
	esac
	say "Steps, where a node needs them: $outline"
}
