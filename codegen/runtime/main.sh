# shellcheck shell=sh disable=SC2034,SC2154
# The run, from start to end.

# main ARGUMENT...: deploys, and exits.
main() {
	# A last line that is cut short would drop the arguments, and so deploy all.
	[ $# -eq "$argument_count" ] || exit
	set -fu
	IFS=" $tab$newline"
	user_locale=${LC_ALL-} invocation=${WAGGLE_COMMAND-} text_keys=${WAGGLE_TEXT_KEYS-}
	unset WAGGLE_COMMAND WAGGLE_TEXT_KEYS
	export LC_ALL=C

	catch_signals
	read_settings "$@"
	open_workspace
	know_self
	select_nodes
	[ -n "$dry_run" ] || check_keys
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
