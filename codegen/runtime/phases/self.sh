# shellcheck shell=sh disable=SC2034,SC2154
# The deployer itself. It may be one of the nodes, known by its boot id, and is
# never rebooted under the run.

# know_self: sets own_boot, holder to what another deploy is told of this one, and what the
# nodes' histories say of it. A run that brings nothing from the hive has no commit.
know_self() {
	own_boot=''
	[ ! -r /proc/sys/kernel/random/boot_id ] || read -r own_boot </proc/sys/kernel/random/boot_id
	flatten "${USER:-$(id -un 2>/dev/null || id -u)}@$(uname -n)"
	author=$flat began=$(date -u '+%Y-%m-%dT%H:%M:%S.%N')
	began_day=${began%T*} began_time=${began#*T} fraction=${began#*.}
	holder="$author, process $$, since $began_day ${began_time%.*} UTC"
	case $fraction in [0-9][0-9][0-9]*) fraction=${fraction%"${fraction#???}"} ;; *) fraction=000 ;; esac
	began=${began%.*}.${fraction}Z commit=''
	if goal_has keys && may_replace_keys; then flatten "$revision" && commit=$flat; fi
	flatten "$message_text"
	[ -n "$flat" ] || ! goal_has rolls || flatten "$(eval "printf '%s ' $exec_command" | head -c "$longest_note")"
	note=${flat% }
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
