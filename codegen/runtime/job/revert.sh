# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Reverting a change that fails (deployment.rollback). After a live activation the node waits to hear
# that all is well, and else returns by itself: see its kind's detached folder. Where it does not
# wait, as after a reboot, the job takes it back.

# reset_revert: the node has nothing to go back from, and does not wait for a verdict. Later, may_revert is
# "yes", or "keys" if nothing else has to go back.
reset_revert() {
	may_revert='' watched=''
}

# note_watcher yes|'': says whether the node waits for a verdict.
note_watcher() {
	watched=$1
}

reverts_by_itself() {
	[ -n "$node_rollback_timeout" ] && [ -n "$aim_may_revert" ]
}

# arm_revert: sets may_revert, if the node has an earlier state to return to.
arm_revert() {
	[ -z "$trial_phase" ] || may_revert=yes
	reverts_by_itself && [ -n "$old_system" ] || return 0
	if [ "$moves" != no ] || was_found other-command || has_old_keys; then may_revert=yes; fi
}

revert_only_keys() {
	may_revert=keys
}

disarm_revert() {
	may_revert=''
}

# tell_watcher reached|keep: tells a node that waits how far it has come.
tell_watcher() {
	[ -n "$watched" ] || return 0
	insist 120 root settle "$activation" "$1" || fail "$trouble"
	find_fact verdict
	[ "$fact_text" != revert ] ||
		fail "it was not confirmed within $node_rollback_timeout s (deployment.rollback.timeout)${login_trouble:+; meanwhile logins gave $login_trouble}"
	[ "$1" != keep ] || { watched='' && read_rest_of_log; }
}

# end_watch: comes before a reboot, which would make a lock-out by the live activation final.
end_watch() {
	[ -n "$watched" ] || return 0
	see_links "$node_system" ''
	tell_watcher keep
}

# confirm_change: makes the change final.
confirm_change() {
	tell_watcher keep
	[ -z "$trial_phase" ] || take_step confirm
	may_revert=''
	[ -n "$undo_on_failure" ] || drop_old_keys || :
}

# revert_node: returns once the node is seen in its earlier state, and sets trouble to the words for that.
revert_node() {
	say "rolling back: $first_cause"
	note_step rollback
	may_revert=''
	if has_tried; then
		take_back
		return
	elif [ -n "$watched" ]; then
		await_own_revert && return
	fi
	# The repair after a failed installer has taken it back, unless an earlier try had got further.
	if [ -n "$restored" ] && [ "$seen_running" = "$old_system" ] && is_among "$seen_profile" "$old_profile $old_system"; then
		step_old_keys
		say_back
		return
	fi
	reconnect "$login_patience" || fail "$trouble"
	step_old_keys
	case $result_steps in
	*profile* | *activate* | *arm* | *reboot*) take_back ;;
	*) set_trouble "it has its earlier keys again" ;;
	esac
}

# say_back [NEXT-BOOT]
say_back() {
	set_trouble "it is back on its earlier system"
	! has_boots || set_trouble "$trouble, and ${1:-its next boot is as before}"
}

# await_own_revert: has a node that waits go back. Fails if it has stopped waiting without that, as in a power cut.
await_own_revert() {
	reconnect "$login_patience" || give_up unknown "it should return by itself, but gives $trouble"
	insist "$node_activation_timeout" root revert "$activation" || give_up unknown "$trouble"
	watched=''
	[ -z "$seen_degraded" ] || warn "back on its earlier system: $seen_degraded"
	case $seen_exit:$seen_degraded in
	0: | *:?*) ;;
	lost:) return 1 ;;
	*)
		! find_fact advice || set_advice "$fact_text"
		fail "$seen_account; the node runs $seen_running, and its profile is $seen_profile"
		;;
	esac
	read_rest_of_log
	step_old_keys
	aim_node_at "$old_system"
	reset_reboot
	see_links "$old_system" "${old_profile:-$old_system}"
	say_back
}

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
		reset_trial
		aim_at_earlier_run
		switch_to_earlier_system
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

switch_to_earlier_system() {
	if [ "$action" = boot ]; then
		set_decision to_running=
		step_next_boot
	elif [ "$action" = test ]; then
		step_activate
	elif is_one_activation; then
		step_profile
		step_activate
	else
		set_decision action=test
		step_activate
		step_next_boot
	fi
}
