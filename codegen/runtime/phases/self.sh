# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The deployer may be one of the nodes, and is never rebooted under the run.

# check_own_reboot SURVEYED: refuses a run in which nodes wait for this machine's reboot.
# Only a NixOS machine looks for itself, and only among nodes that may be such.
check_own_reboot() {
	[ -e /run/current-system ] && [ -s "$work/awaited-reboots" ] || return 0
	[ -n "$1" ] || run_pool survey "$work/awaited-reboots"
	[ -z "$interrupted" ] || exit "$interrupted"
	[ -s "$work/self" ] || return 0
	[ -z "$plan_id" ] || refuse "this plan reboots the machine that runs it, and other nodes wait for that" "apply it from another machine"
	export WAGGLE_RETRY="$retry_command"
	run_awk text select self -- "$work/self" "$work/names" >&2
	exit 2
}
