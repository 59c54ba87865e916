# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Verifying: seeing a system in place, and its units well.

reset_verification() {
	unsettled=''
}

# step_verify: sees the system in place.
step_verify() {
	if [ -n "$trial_phase" ]; then see_links '' '' && see_trial; else see_links "$to_running" "$to_profile"; fi
	if [ -n "$to_running" ] && [ -n "$aim_specialisation" ] && [ "$seen_specialisation" != "$next_specialisation" ]; then
		fail "it runs the specialisation \"$seen_specialisation\", not \"$next_specialisation\""
	fi
	note_judged
	if [ "$seen_running" = "$node_system" ]; then
		if was_seen probation; then unsettled=yes; else unsettled=''; fi
	fi
}

# judge_units: after a boot, waits for its units and fails the node for those that the
# change has broken. Some wait for their keys, so this comes after the keys.
judge_units() {
	[ -n "$unsettled" ] || return 0
	unsettled=''
	begin_step verify
	if insist $((node_health_timeout + 10)) root units "$node_health_timeout" "$node_system" "$mode"; then
		pass_on_warnings
		return 0
	fi
	[ -z "$seen_account" ] || set_trouble "$seen_account"
	[ -n "$first_cause" ] || fail "$trouble"
	warn "back on its earlier system: $trouble"
}

# see_links RUNNING PROFILE: fails the node unless its links hold those that are
# given. It takes a new login, since an open connection outlives a lock-out; after
# a reboot the login is new already.
see_links() {
	local patience_left
	if [ -z "$rebooted" ]; then
		retire_connection
		patience_left=$login_patience
		[ -z "$watched" ] || patience_left=$((login_patience + node_rollback_timeout))
		reconnect "$patience_left" || fail "no new login is possible after the activation: $trouble"
	fi
	# Taking the lock again has just shown the links.
	if [ -n "$rebooted$watched$local_run" ]; then
		tell_watcher reached
		insist 120 "$node_reader" links || fail "$trouble"
	fi
	if [ -n "$1" ] && [ "$seen_running" != "$1" ]; then
		[ -n "$rebooted" ] || fail "it runs ${seen_running:-another system}, not $1"
		note_next_boot ''
		set_advice "see its boot loader's default entry, and whether the new system boots"
		fail "it came back on $seen_running, not on $1"
	fi
	if [ -n "$2" ] && [ "$seen_profile" != "$2" ]; then
		fail "its profile is $seen_profile, not $2"
	fi
}
