# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The way back within a job: the steps that return a node to the state that its change has found. revert.sh decides when.

# take_back: deploys the earlier state. If the new system came by a reboot, the node boots the one that it ran. What
# it was to boot then comes after that, unless it is the very system that has just failed.
take_back() {
	local failed_boot earlier_run next_words
	failed_boot=${to_try:-$node_system} earlier_run=$old_system${old_specialisation:+/specialisation/$old_specialisation} next_words=''
	set_decision mode=back "to_profile=${old_profile:-$old_system}" "to_boot=${old_boot:-${old_profile:-$old_system}}"
	if has_tried; then
		# A system that ran on another's kernel has now failed on its own.
		[ "$earlier_run" != "$to_try" ] || earlier_run=$fallback
		return_to_fallback
		leave_trial
	elif is_among reboot "$result_steps" && [ -z "$trial_phase" ]; then
		unstage_failed_system
		boot_earlier_system
	else
		set -- "$trial_phase"
		reset_trial
		aim_at_earlier_run
		switch_to_earlier_system "$1"
	fi
	step_verify
	restore_wiped_keys
	judge_units
	if [ -n "$rebooted" ]; then revive_mates || warn "back on its earlier system: $trouble"; fi
	say_back "$next_words"
	[ "$node_system" = "$old_system" ] || set_trouble "it runs $earlier_run, the last system that is known to boot there, and boots that next"
}

aim_at_earlier_run() {
	aim_node_at "${earlier_run%%/specialisation/*}"
	name_activation back
	set -- "${earlier_run#"$node_system"}"
	set_decision "next_specialisation=${1#/specialisation/}" "to_running=$node_system"
}

# unstage_failed_system: aims at what ran, and puts that wherever the system that has failed its boot had been staged.
unstage_failed_system() {
	aim_at_earlier_run
	set -- "${failed_boot%%/specialisation/*}"
	[ "$to_profile" != "$1" ] || set_decision "to_profile=$node_system"
	if [ "$to_boot" = "$to_try" ] || { [ "$1" != "$node_system" ] && [ "${to_boot%%/specialisation/*}" = "$1" ]; }; then
		set_decision "to_boot=$earlier_run"
		next_words="boots that next"
	fi
}

# restore_wiped_keys: the earlier system need not have the users that the new keys belong to.
restore_wiped_keys() {
	[ -z "$rebooted" ] || [ -z "$all_keys_sent" ] || send_keys_as restore optional "$all_keys_sent"
}

# leave_trial: for a node that has fallen back. The installer, which removes the trial's entries, may need keys for an initrd.
leave_trial() {
	unstage_failed_system
	step_old_keys
	restore_wiped_keys
	if [ "$earlier_run" != "$fallback" ]; then
		set_decision action=test
		step_activate
	fi
	step_next_boot
}

is_one_activation() {
	[ "$to_profile $to_boot" = "$old_system $earlier_run" ]
}

boot_earlier_system() {
	set_decision action=boot
	step_profile
	step_activate
	reset_reboot
	[ "$seen_running $seen_specialisation" = "$old_system $old_specialisation" ] || step_reboot
	is_one_activation || step_next_boot
}

# switch_to_earlier_system ARMED: if that is set, an installer has to clear a trial boot.
switch_to_earlier_system() {
	if [ "$action" = boot ]; then
		set_decision to_running=
		step_next_boot
	elif [ "$action" = test ]; then
		step_activate
		[ -z "$1" ] || step_next_boot
	elif is_one_activation; then
		step_profile
		step_activate
	else
		set_decision action=test
		step_activate
		step_next_boot
	fi
}
