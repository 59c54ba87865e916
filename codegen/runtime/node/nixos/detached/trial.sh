# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The activations that begin and end a trial boot. shared/trial.sh describes its traces.

# stage_trial: gives the tried system a boot entry, by the installer of the fallback, which makes that the default. Sets what run_switch sets.
stage_trial() {
	local checks
	# The action "check" would hold a switch inhibitor against a boot too, and "boot" would make the system the default.
	find_base "$asked_system"
	checks=$(print_setting "$base" PRE_SWITCH_CHECK)
	if [ -n "$checks" ] && ! "$checks" "$base" boot; then
		stop_switch refused "the new system's pre-switch checks have failed"
	elif ! { stop_timer && note_trial && disarm_trial; }; then
		stop_switch refused "cannot write the record of the trial boot"
	elif ! { hold_in_profile waggle_trial "$asked_tried" && hold_in_profile waggle_back "$asked_fallback"; }; then
		stop_switch '' "cannot write to $other_profiles"
	else
		run_switch "$asked_fallback" boot back
		[ "$status" != 0 ] || (is_trial_staged) || stop_switch '' "its boot loader does not show both systems, with $asked_fallback as the default"
	fi
	has_installer_failed || return 0
	drop_trial_profiles
	repair_boot
	[ "$stage" != restored ] || forget_trial
} </dev/null >>"$log" 2>&1

# note_trial: writes the mark. Of several tries, the first has found what was to boot.
# shellcheck disable=SC3013
note_trial() {
	local found_default own_link
	found_default=$(print_next_boot) own_link=''
	if read_trial && [ "$trial_profile" -ef "$profile" ] && [ "$trial_fallback/activate" -ef "$found_default/activate" ]; then found_default=$trial_default; fi
	# Waggle records checks, if only none, for each system that it deploys.
	set -- "${asked_tried%%/specialisation/*}"
	if [ "$1" -ef "$profile" ] && [ -e "$state/checks.${1##*/}" ] && [ ! "${asked_fallback%%/specialisation/*}" -ef "$1" ]; then own_link=$(readlink "$profile"); fi
	printf '%s\n' "system $asked_tried" "fallback $asked_fallback" "holder $(cat "$run/holder")" "boot_id $boot_id" \
		"profile $(readlink -f "$profile")" "default $found_default" "generation $own_link" | replace_file "$state/trial"
}

# hold_in_profile NAME SYSTEM
hold_in_profile() {
	mkdir -p "$other_profiles" && ln -sfn "$(readlink -f "$2")" "$other_profiles/$1-1-link" && ln -sfn "$1-1-link" "$other_profiles/$1"
}

# shellcheck disable=SC3013
is_trial_staged() {
	find_base "$asked_system"
	find_default && is_default_certain && [ "$entry_system/activate" -ef "$asked_fallback/activate" ] && [ -n "$(list_entries_of "$base")" ]
}

# stop_timer: fails if the deadline has come. A systemd that answers after the file is made has not begun to reboot.
stop_timer() {
	read_trial && [ "$trial_state" = running ] || return 0
	true >"$trial_over" || return
	has_systemd || return 0
	systemctl stop waggle-trial.timer 2>/dev/null
	[ "$(systemctl is-active waggle-trial.service)" != activating ]
}

# take_over_trial ACTION: comes before any other activation. That ends a trial boot, as it decides what the node is to have. If it fails,
# it sets what run_switch sets.
# shellcheck disable=SC3013
take_over_trial() {
	if [ "${asked_confirms:-$boot_id}" != "$boot_id" ]; then
		stop_switch refused "it has rebooted before its trial boot was confirmed"
	elif [ "$1" != dry-activate ] && ! stop_timer; then
		stop_switch refused "cannot stop the timer of its trial boot"
	elif [ -n "$asked_new_profile" ] && [ ! "$asked_new_profile" -ef "$profile" ] && ! install_system "$asked_new_profile"; then
		stop_switch refused "cannot set its profile"
	else
		case $1 in switch | boot) ! read_trial || {
			disarm_trial
			drop_trial_profiles
			drop_failed_generation
		} ;; esac
		return 0
	fi
	return 1
}

drop_trial_profiles() {
	(cd "$other_profiles" && rm -f waggle_trial waggle_trial-1-link waggle_back waggle_back-1-link && rmdir "$other_profiles") 2>/dev/null
}

# drop_failed_generation: one that Waggle had staged, once the profile has left it. It would be the newest that the loader offers.
# shellcheck disable=SC3013
drop_failed_generation() {
	[ "$trial_state" = failed ] && [ -n "$trial_generation" ] && [ "$trial_generation" != "$(readlink "$profile")" ] &&
		[ "${profile%/*}/$trial_generation" -ef "${trial_system%%/specialisation/*}" ] &&
		nix-env --profile "$profile" --delete-generations "$(generation_of "$trial_generation")"
}

# forget_trial: after an installer has written a default of its own.
forget_trial() {
	! has_mark trial || (find_loader && { [ "$loader" != systemd-boot ] || rm -f "$menu/waggle-back.conf"; } && clear_marks trial-keys trial)
}
