# shellcheck shell=sh disable=SC2034,SC2154
# The deployer itself. It may be one of the nodes, known by its boot id, and is
# never rebooted under the run.

# know_self: sets own_boot, and holder to what another deploy is told of this one.
know_self() {
	own_boot=''
	[ ! -r /proc/sys/kernel/random/boot_id ] || read -r own_boot </proc/sys/kernel/random/boot_id
	holder="${USER:-$(id -u)}@$(uname -n), process $$, since $(date -u '+%Y-%m-%d %H:%M:%S') UTC"
}

# check_own_reboot: refuses a run in which nodes wait for this machine's reboot.
# Only a NixOS machine looks for itself, and only among nodes that may be such.
check_own_reboot() {
	[ -e /run/current-system ] && [ -s "$work/awaited-reboots" ] || return 0
	[ -n "$confirm$plan_id" ] || run_pool survey "$work/awaited-reboots"
	[ -z "$interrupted" ] || exit "$interrupted"
	[ -s "$work/self" ] || return 0
	[ -z "$plan_id" ] || refuse "this plan reboots the machine that runs it, and other nodes wait for that" "apply it from another machine"
	run_awk text select self -- "$work/self" "$work/names" >&2
	exit 2
}
