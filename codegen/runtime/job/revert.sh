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
	[ -n "$node_rollback_timeout" ] && [ -n "$aim_may_revert" ] && [ -z "$node_forward_only" ]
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
	say "rolling back${verbose:+: $first_cause}"
	note_step rollback
	may_revert=''
	if has_tried; then
		take_back
		return
	elif [ -n "$watched" ]; then
		await_own_revert && return
	fi
	# The repair after a failed installer has taken it back, unless an earlier try had got further.
	if is_restored; then
		step_old_keys
		say_back ''
		return
	fi
	reconnect "$login_patience" || fail "$trouble"
	step_old_keys
	case $result_steps in
	*profile* | *activate* | *arm* | *reboot*) take_back ;;
	*) set_trouble "it has its earlier keys again" ;;
	esac
}

# say_back NEXT-BOOT: the words for that, unless it is as before.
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
	say_back ''
}
