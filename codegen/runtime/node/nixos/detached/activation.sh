# shellcheck shell=sh disable=SC2034,SC2154
# The activation, which runs on the node apart from any login.
#
# RUN OLD-RUN BOOT PROFILE INCOMING SYSTEM ACTION MANNER [PATIENCE TRIAL OLD-SYSTEM OLD-PROFILE]
#
# MANNER is plain, forced (past a switch inhibitor), or back (to an earlier system).
# With the last four it reverts a change that fails or is not confirmed: PATIENCE
# seconds are allowed for a new login, and then TRIAL for the health checks.
# OLD-RUN only stands in the command line, where a script of the first release looks for it.

run=$1 boot_id=$3 profile=$4 incoming=$5 system=$6 action=$7 manner=$8
patience=${9-} trial=${10-} old_system=${11-} old_profile=${12-}
state=${run%/runs/*}

# switch_to SYSTEM ACTION MANNER: runs NixOS's program, with its output in $log. Sets
# status, which is 0 if nothing failed but units that are excused, and what read_log sets.
switch_to() {
	switch_action=$2 switch_manner=$3
	find_excused "$1" "$3"
	if [ "$3" = plain ]; then unset NIXOS_NO_CHECK; else export NIXOS_NO_CHECK=1; fi
	"$1/bin/switch-to-configuration" "$2" </dev/null >>"$log" 2>&1
	status=$?
	read_log
	[ "$status" != 4 ] || [ -n "$new_units$faults" ] || [ -z "$old_units" ] || status=0
	[ "$status" = 0 ] || return "$status"
	mark_finished "$2"
	[ "$2" = dry-activate ] || rm -f "$incoming"
}

# read_log: sets old_units, new_units, faults (what else failed) and stage, which is
# "refused" before any change and "installed" after the boot loader. The exit status
# cannot tell these apart: a failed unit's 4 hides whatever else went wrong.
read_log() {
	faults='' stage=''
	sort_units
	[ "$status" != 0 ] || return 0
	case $status in 2 | 3 | 4 | 100) stage=installed ;; esac
	# shellcheck disable=SC2046 # names of units
	sort_units $(sed -n 's/^warning: the following units failed: //p' "$log" | tr -d ,)
	while IFS= read -r line; do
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
	for failed_unit in $old_units $new_units; do
		case "$1 " in "Failed to start $failed_unit"[:\ ]* | "Failed to restart $failed_unit"[:\ ]* | "Job for $failed_unit "*) return 0 ;; esac
	done
	return 1
}

# tell_outcome FILE: leaves the facts of the last switch there.
tell_outcome() {
	{
		[ "$switch_manner" != forced ] || echo "waggle warning to pass a switch inhibitor, --force skips all of NixOS's pre-switch checks"
		[ -z "$old_units" ] || printf 'waggle warning %s\n' "$still_failing$old_units"
		[ "$status" = 0 ] || explain_status
		printf 'waggle %s\n' "stage $stage" "exit $status"
	} >"$1"
}

# explain_status: prints the facts that say what the last switch's status means.
explain_status() {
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

activate() {
	log=$run/log
	[ ! -e "$run/install-bootloader" ] || export NIXOS_INSTALL_BOOTLOADER=1
	switch_to "$system" "$action" "$manner"
	[ "$stage" != refused ] || undo_preparations >>"$log" 2>&1 || stage=''
	[ -z "$(tail -c 1 "$log")" ] || echo >>"$log"
	# This tells other deploys that the second login is due.
	[ "$action" = dry-activate ] || echo "phase activated" 2>/dev/null >>"$state/record"
	tell_outcome "$run/status"
	return "$status"
}

# undo_preparations: after a refusal, puts the profile and the marks back as they were.
# Only the real action's pre-switch checks count, and NixOS runs those after the
# profile is set: the action "check" would hold a switch inhibitor against a boot too.
undo_preparations() {
	{ read -r before && read -r generations && read -r marks; } <"$run/before" || return
	now=$(readlink "$profile")
	if [ "$now" != "$before" ]; then
		nix-env --profile "$profile" --switch-generation "$(generation_of "$before")" || return
		case "$generations " in
		*"/${now##*/} "*) ;;
		*) nix-env --profile "$profile" --delete-generations "$(generation_of "$now")" ;;
		esac
	fi
	# shellcheck disable=SC2086 # names of marks
	clear_marks $marks
	: >"$run/refused"
}

generation_of() {
	set -- "${1%-link}"
	printf '%s\n' "${1##*-}"
}

# go_back SYSTEM ACTION: switches to a system that has run here before. Failed units
# do not keep a node from being back on it.
go_back() {
	mark_unfinished "$1" "$2"
	switch_to "$1" "$2" back || [ "$status" = 4 ]
}

revert() {
	log=$run/revert-log status=1
	if [ "$action" = test ]; then
		go_back "$old_system" test
	elif ! nix-env --profile "$profile" --set "$old_profile"; then
		# Even with a full disk, a node that is locked out can be let in again.
		[ "$action" = boot ] || go_back "$old_system" test
		status=1
	elif [ "$action" = boot ] || [ "$old_system" = "$old_profile" ]; then
		go_back "$old_profile" "$action"
	else
		go_back "$old_system" test && go_back "$old_profile" boot
	fi
}

set -f
# Making this link works only once, so of two that were started one runs.
if ! ln -sT "$$ $boot_id" "$run/owner"; then
	[ -h "$run/owner" ] || ring "$run/alarm"
	exit 1
fi
activate &
echo "$!" >"$run/switcher"
ring "$run/alarm"
wait "$!"
outcome=$?

if [ -n "$patience" ] && [ ! -e "$run/refused" ] && { [ "$outcome" != 0 ] || [ "$action" != boot ]; }; then
	if [ "$outcome" = 0 ] && await_file "$run/login-alarm" "$patience" "$run/reached" "$run/verdict"; then
		await_file "$run/verdict-alarm" "$trial" "$run/verdict"
	fi
	# The verdict is a link too, so the deployer's and the clock's cannot both win.
	ln -sT revert "$run/verdict"
	if [ "$(readlink "$run/verdict")" != keep ]; then
		revert >>"$run/revert-log" 2>&1
		tell_outcome "$run/reverted"
	fi
fi
: >"$run/ended"
