# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The script's start, and the one place that asks which command it is.

# main ARGUMENT...: runs the command, and exits.
main() {
	# A last line that is cut short would drop the arguments, and so deploy all.
	[ $# -eq "$argument_count" ] || exit
	prepare_shell
	read_settings "$@"
	open_run
	case ${undo_report:+report}:$goal in
	report:*) roll_back_by_report ;;
	:rollback) roll_back_by_history ;;
	:switch) deploy runs=hive boots=hive profile=hive ;;
	:boot) deploy boots=hive profile=hive ;;
	:test) deploy runs=hive ;;
	:dry-activate) bring_systems rehearses=yes ;;
	:push) bring_systems unprivileged=yes ;;
	:keys) upload_keys ;;
	:reboot) reboot_nodes ;;
	:hold) hold_nodes ;;
	:exec) run_everywhere free ;;
	:rolling) run_everywhere locked ;;
	:ssh) lend_login ;;
	:status | :history) show_findings "$goal" ;;
	esac
}
