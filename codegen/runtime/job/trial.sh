# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Trial boots: the new system starts once, and becomes the default only when the job has seen it well.
# node/nixos/shared/trial.sh describes the node's side. trial_phase says how far the job has come:
#
#   armed        both systems have entries, and the fallback is the default
#   started      the node has been asked to boot the new one
#   up           it has been seen to run that
#   confirming   the activation that makes it the default has begun

reset_trial() {
	trial_phase='' trial_end=0
}

step_arm() {
	end_watch
	name_activation trial
	run_activation_of "$to_try" "tried=$to_try" "fallback=$fallback"
	enter_trial armed
}

# enter_trial PHASE: from here on a failure takes the node back, even in a rollback. Sets trial_end, after which the new system's boot is over.
enter_trial() {
	trial_phase=$1
	arm_revert
	note_next_boot "is its earlier system"
	if [ -n "$has_timer" ]; then set_deadline "$aim_trial"; else set_deadline "$node_reboot_timeout"; fi
	trial_end=$deadline
}

# start_trial: sets the one-shot. That comes just before the reboot, so that a deployer which dies seldom leaves one.
start_trial() {
	local keys_at_stake
	keys_at_stake=''
	! has_step keys || keys_at_stake=yes
	insist 120 root one_shot "${has_timer:+$aim_trial}" "${has_timer:+$keys_at_stake}" || fail "cannot arm the trial boot: $trouble"
	enter_trial started
	say "a trial boot${has_timer:+: unless it is confirmed within $aim_trial s, the node returns by itself}"
}

# adopt_trial: for one that an earlier run has started.
adopt_trial() {
	note_touch
	enter_trial up
}

# see_trial: fails the node unless its last answer shows the tried system.
see_trial() {
	if ! is_running_now "$to_try"; then
		[ "$trial_phase" = up ] || fail "the new system has not come up in its trial boot${has_timer:+: $(explain_return)}"
		fail "its trial boot has ended before it was confirmed${has_timer:+, for which it had $aim_trial s}"
	fi
	trial_phase=up
}

# explain_return: the time at which the node is back is all that is known of that boot.
explain_return() {
	if time_left "$trial_end"; then
		say "the machine was back before the trial's deadline, as after a panic or a reset"
	else
		say "it was not reached within the trial's $aim_trial s, as when it hangs or has no network"
	fi
}

is_running_now() {
	[ "$seen_running${seen_specialisation:+/specialisation/$seen_specialisation}" = "$1" ]
}

# step_confirm: one activation stops the timer, sets the profile and runs the installer, so that a deployer's death cannot come in between.
step_confirm() {
	trial_phase=confirming
	name_activation confirm
	run_activation_of "${to_boot:-$to_try}" "confirms=${judged%% *}" "new_profile=$to_profile"
	trial_phase=''
	disarm_revert
	note_next_boot "is $target_words"
	[ "${to_profile:-$seen_profile}" = "$seen_profile" ] || fail "its profile is $seen_profile, not $to_profile"
	note_profile_judged
}

# has_tried: whether the node may have booted the new system, and that is not confirmed.
has_tried() {
	[ "${trial_phase:-armed}" != armed ]
}

# return_to_fallback: returns once the node runs that. It reboots before any installer runs, and if it is out of reach, its timer does that.
return_to_fallback() {
	aim_node_at "${fallback%%/specialisation/*}"
	for _ in waits reboots last; do
		if ! { connect && ask 20 root links; }; then
			disconnect
			say "it does not answer; waiting for it to return by itself"
			await_boot ''
		elif is_running_now "$fallback"; then
			trial_phase=''
			note_rebooted
			return 0
		else
			step_old_keys
			[ "$trial_phase" != confirming ] || set_next_boot unconfirm "$node_system" "$fallback"
			trial_phase=up
			step_reboot
		fi
	done
	fail "it has come back on $seen_running, not on $fallback"
}
