# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Reverting a change that fails (deployment.rollback). After a live activation the node waits to hear
# that all is well, and else returns by itself: see its kind's detached folder. Where it does not
# wait, as after a reboot, the job takes it back.

# reset_revert: the node has nothing to go back from, and does not wait for a verdict.
reset_revert() {
	may_revert='' watched=''
}

# note_watcher yes|'': says whether the node waits for a verdict.
note_watcher() {
	watched=$1
}

# arm_revert: sets may_revert, if the node has an earlier system to return to.
arm_revert() {
	[ -z "$may_revert" ] || return 0
	fallback=$old_system
	case $action:$steps in *reboot*) ;; boot:*) fallback=$old_profile ;; esac
	[ -n "$node_rollback_timeout" ] && [ -n "$aim_may_revert" ] || return 0
	[ -n "$fallback" ] || return 0
	if [ "$fallback" != "$node_system" ] || was_found other-command; then may_revert=yes; fi
}

disarm_revert() {
	may_revert=''
}

# tell_watcher reached|keep: tells a node that waits how far it has come.
tell_watcher() {
	[ -n "$watched" ] || return 0
	insist 120 root settle "$activation" "$1" || fail "$trouble"
	[ "$seen_verdict" != revert ] ||
		fail "it was not confirmed within $node_rollback_timeout s (deployment.rollback.timeout)${login_trouble:+; meanwhile logins gave $login_trouble}"
	[ "$1" != keep ] || { watched='' && read_rest_of_log; }
}

# confirm_change: makes the change final.
confirm_change() {
	tell_watcher keep
	may_revert=''
}

# revert_node: returns once the node is seen on its earlier system.
revert_node() {
	say "rolling back: $first_cause"
	note_step rollback
	may_revert=''
	# The repair after a failed installer has taken it back, unless an earlier try had got further.
	if [ -n "$restored" ] && [ "$seen_running" = "$old_system" ]; then
		case $seen_profile in "$old_profile" | "$old_system") return 0 ;; esac
	fi
	if ! reconnect "$login_patience"; then
		[ -n "$watched" ] || fail "$trouble"
		give_up unknown "it should return by itself, but gives $trouble"
	fi
	if [ -n "$watched" ]; then
		insist "$node_activation_timeout" root revert "$activation" || give_up unknown "$trouble"
		watched=''
		[ -z "$seen_degraded" ] || warn "back on its earlier system: $seen_degraded"
		case $seen_exit:$seen_degraded in
		0: | *:?*)
			read_rest_of_log
			aim_node_at "$old_system"
			reset_reboot
			see_links "$old_system" "${old_profile:-$old_system}"
			return
			;;
		lost:) ;;
		*)
			[ -z "$seen_advice" ] || set_advice "$seen_advice"
			fail "$seen_account; the node runs $seen_running, and its profile is $seen_profile"
			;;
		esac
	fi
	take_back
}

# take_back: deploys the earlier system, with a reboot if the new one came by one.
take_back() {
	aim_node_at "$fallback"
	name_second_activation
	set_decision mode=back "next_specialisation=$old_specialisation"
	case $result_steps in *reboot*) set_decision action=boot next_specialisation= ;; esac
	[ "$action" = test ] || step_profile
	step_activate
	reset_reboot
	case $result_steps in *reboot*) [ "$seen_running" = "$fallback" ] || step_reboot ;; esac
	step_verify
	# The earlier system need not have the users that the new keys belong to.
	if [ -n "$rebooted" ] && [ -n "$all_keys_sent" ]; then
		send_keys_as restore optional "$all_keys_sent"
	fi
	judge_units
}
