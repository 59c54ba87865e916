# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Running switch-to-configuration, and reading what it says.

# switch_to SYSTEM ACTION MODE: runs NixOS's program, with its output in $log, and repairs what
# a failed installer leaves. Sets what run_switch sets.
switch_to() {
	true >"$run/explanation"
	if [ -n "$asked_tried" ]; then
		stage_trial
		return "$status"
	fi
	take_over_trial "$2" >>"$log" 2>&1 || return
	run_switch "$@"
	if has_installer_failed && delete_failed_generations >>"$log" 2>&1; then
		run_switch "$@"
		# What the first try has done to the entries still has to be repaired.
		[ "$stage" != refused ] || stage=''
	fi
	if has_installer_failed; then repair_boot </dev/null >>"$log" 2>&1; fi
	case $status:$stage:$2 in *:test | *:dry-activate) ;; 0:* | *:installed:*) forget_trial ;; esac
	case $status:$2 in 0:switch | 0:boot) (is_next_boot "$1") >"$run/explanation" || status=1 stage=overruled ;; esac
	[ "$status:$2:$3" != 0:boot:plain ] || echo "$1" >"$state/staged"
	return "$status"
}

# stop_switch STAGE CAUSE: sets what run_switch sets, for a failure that is not switch-to-configuration's.
stop_switch() {
	status=1 stage=$1 faults='' switch_action=boot switch_mode=plain
	sort_units
	echo "waggle account $2" >"$run/explanation"
}

# is_next_boot SYSTEM: after its installer has run, fails if the loader is seen to start another, and prints the
# facts of that. Where the loader cannot be read, it notes SYSTEM.
is_next_boot() {
	[ ! -e "$state/installed" ] || rm -f "$state/installed"
	read_next_boot
	if [ -z "$boot_system" ]; then
		printf '%s %s\n' "$(readlink -f "$1")" "$(readlink -f "$profile")" >"$state/installed"
		return 0
	fi
	# shellcheck disable=SC3013
	[ ! "$boot_system/activate" -ef "$1/activate" ] && [ ! "$boot_system" -ef "$1" ] || return 0
	explain_next_boot "$(readlink -f "$1")"
	printf 'waggle %s\n' "account its boot loader would start $boot_system, not $1${overruler:+: $overruler}" \
		"advice ${overruler_remedy:-see the default entry of its boot loader}"
	return 1
}

# has_installer_failed: whether the switch has ended between its checks and its first live change.
# Older releases of NixOS print nothing when their installer fails.
has_installer_failed() {
	case $status:$switch_action:$stage in 0:*) false ;; *:switch: | *:boot:) ;; *) false ;; esac
}

# run_switch, with the same arguments: sets status, which is 0 if nothing failed but units that
# are excused, and what read_log sets.
run_switch() {
	local ran_before earlier_lines
	ran_before=$(readlink /run/current-system) earlier_lines=0
	[ ! -s "$log" ] || earlier_lines=$(wc -l <"$log")
	switch_action=$2 switch_mode=$3
	find_excused "$1" "$3" "$asked_ignored_units"
	if [ "$3" = plain ]; then unset NIXOS_NO_CHECK; else export NIXOS_NO_CHECK=1; fi
	if [ "$3" != back ] && [ -n "$asked_installs_loader" ]; then
		export NIXOS_INSTALL_BOOTLOADER=1
	fi
	if [ "$2" = switch ] && [ -e "$1/deploy-rs-activate" ]; then
		run_wrapper "$1" 0
	else
		"$1/bin/switch-to-configuration" "$2"
	fi </dev/null >>"$log" 2>&1
	status=$?
	read_log
	if [ "$status" = 4 ] && [ -z "$new_units$faults" ] && [ -n "$old_units$ignored_units" ]; then
		status=0
	fi
}

# read_log: sets old_units, new_units, faults (what else failed) and stage, which is
# "refused" before any change and "installed" after the boot loader. The exit status
# cannot tell these apart: a failed unit's 4 hides whatever else went wrong.
read_log() {
	local line
	faults='' stage=''
	sort_units
	[ "$status" != 0 ] || return 0
	case $status in 2 | 3 | 4 | 100) stage=installed ;; esac
	# On a full disk the log tells nothing.
	[ "$(readlink /run/current-system)" = "$ran_before" ] || stage=installed
	# shellcheck disable=SC2046 # names of units
	sort_units $(sed -n "$((earlier_lines + 1)),\$s/^warning: the following units failed: //p" "$log" | tr -d ,)
	while IFS= read -r line; do
		[ $((earlier_lines -= 1)) -lt 0 ] || continue
		case $stage:$line in
		":Pre-switch checks failed" | ":Could not acquire lock" | ":This is not a NixOS installation!") stage=refused faults=$line ;;
		*:"activating the configuration..." | *:"stopping the following units: "*) stage=installed faults='' ;;
		*:"warning: the following units failed: "*) break ;;
		*:"Failed to "* | *:"Job for "*" failed"* | *:"warning: user activation for "* | *:"Activation script snippet "*" failed"*)
			is_about_failed_unit "$line" || [ "${#faults}" -gt 300 ] || faults="${faults:+$faults; }${line#warning: }"
			;;
		esac
	done <"$log"
}

# is_about_failed_unit LINE: whether LINE only says that one of those did not start.
is_about_failed_unit() {
	local failed_unit
	for failed_unit in $ignored_units $old_units $new_units; do
		case "$1 " in "Failed to start $failed_unit"[:\ ]* | "Failed to restart $failed_unit"[:\ ]* | "Job for $failed_unit "*) return 0 ;; esac
	done
	return 1
}

# tell_outcome FILE: leaves the facts of the last switch there.
tell_outcome() {
	{
		[ "$switch_mode" != forced ] || echo "waggle warning to pass a switch inhibitor, --force skips all of NixOS's pre-switch checks"
		tell_deletions
		[ -z "$old_units$ignored_units" ] || print_unit_warnings | sed 's/^/waggle warning /'
		if [ -s "$run/explanation" ]; then cat "$run/explanation"; elif [ "$status" != 0 ]; then explain_status; fi
		case $stage in restored | bootable | unbootable) explain_repair ;; esac
		printf 'waggle %s\n' "stage $stage" "exit $status"
	} >"$1"
}

# explain_status: prints the facts that say what the last switch's status means.
explain_status() {
	local meaning
	meaning=${new_units:+units failed:$new_units}
	[ -z "$faults" ] || meaning="${meaning:+$meaning; }$faults"
	case $status in
	2) meaning="the activation script failed" ;;
	3) meaning="a reload failed" ;;
	4) printf 'waggle degraded %s\n' "${meaning:-units failed}" ;;
	100) meaning="the new init cannot take over" && echo "waggle advice deploy with --reboot" ;;
	101) meaning="it crashed" ;;
	esac
	printf 'waggle account %s\n' "switch-to-configuration $switch_action exited $status (${meaning:-it failed})"
}

# is_back: whether a switch to an earlier system has brought the node back. Failed units do not keep it from that.
is_back() {
	[ "$status" = 0 ] || [ "$status" = 4 ]
}

set_status() {
	status=$1
}

set_stage() {
	stage=$1
}
