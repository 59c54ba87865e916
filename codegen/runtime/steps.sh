# shellcheck shell=sh disable=SC2034,SC2154
# Steps: what is done to a node. Each can be repeated after a lost connection,
# and ends the job if it fails.

# step_copy: brings the system to the node, under a root that keeps it there.
step_copy() {
	hold_system
	copy_closure "$node_system"
}

# step_build: has the node build its own system.
step_build() {
	hold_system
	copy_closure "$node_derivation"
	insist "$forever" user build "$node_derivation" "$substitute" || fail "$trouble"
}

# hold_system: roots the system on the node. A push needs no root's rights
# otherwise, so it goes on without them.
hold_system() {
	insist 120 root hold "$node_system" && return
	[ "$goal:$reply" = push:refused ] || [ "$goal:$reply" = push:failed ] || fail "$trouble"
	advice=''
	warn "the pushed system is not safe from garbage collection: $trouble"
}

# send_tools: brings the node the store paths that its checks and hooks name.
send_tools() {
	[ -n "$node_tools" ] || return 0
	eval "insist 120 root tools $node_tools" || fail "$trouble"
	# shellcheck disable=SC2086 # store paths
	[ -z "$seen_lacks" ] || copy_closure $seen_lacks
}

# step_profile: makes the system the node's newest generation.
step_profile() {
	touched=yes
	insist 300 root profile "$activation" "$node_system" || fail "$trouble"
}

# step_verify: sees the system in place.
step_verify() {
	case $rebooted:$action in
	:boot) see_links '' "$node_system" ;;
	:test) see_links "$node_system" '' ;;
	*) see_links "$node_system" "$node_system" ;;
	esac
	judged="$seen_boot $seen_running $seen_profile"
	[ "$seen_running" != "$node_system" ] || unsettled=$seen_trial
}

# judge_units: after a boot, waits for its units and fails the node for those that the
# change has broken. Some wait for their keys, so this comes after the keys.
judge_units() {
	[ -n "$unsettled" ] || return 0
	unsettled=''
	begin_step verify
	if insist $((node_health_timeout + 10)) root units "$node_health_timeout" "$node_system" "$manner"; then
		warn_of_old_units
		return 0
	elif [ -n "$seen_new_units" ]; then
		trouble="units failed after the boot: $seen_new_units"
	elif [ -n "$seen_phase" ]; then
		trouble="the boot has not settled after $node_health_timeout s (deployment.healthTimeout): systemd is $seen_phase"
	fi
	[ -n "$first_cause" ] || fail "$trouble"
	warn "back on its earlier system: $trouble"
}

# see_links RUNNING PROFILE: fails the node unless its links hold those that are
# given. It takes a new login, since an open connection outlives a lock-out; after
# a reboot the login is new already.
see_links() {
	if [ -z "$rebooted" ]; then
		disconnect
		patience_left=$login_patience
		[ -z "$watched" ] || patience_left=$((login_patience + node_rollback_timeout))
		reconnect "$patience_left" || fail "no new login is possible after the activation: $trouble"
	fi
	# Taking the lock again has just shown the links.
	if [ -n "$rebooted$watched$local_run" ]; then
		tell_watcher reached
		insist 120 user links || fail "$trouble"
	fi
	if [ -n "$1" ] && [ "$seen_running" != "$1" ]; then
		[ -n "$rebooted" ] || fail "it runs $seen_running, not $1"
		next_boot='' advice="see its boot loader's default entry, and whether the new system boots"
		fail "it came back on $seen_running, not on $1"
	fi
	[ -z "$2" ] || [ "$seen_profile" = "$2" ] || fail "its profile is $seen_profile, not $2"
}

# step_exec: runs the user's command. It is never repeated, since it may have run.
step_exec() {
	begin_step exec
	touched=yes
	eval "ask \"\$forever\" root run $exec_command"
	[ -z "$session" ] || drain_session "$forever"
	[ "$reply" != ok ] || return 0
	[ "$reply" != lost ] || end_job unknown "the connection was lost"
	[ "$reply" != failed ] || fail "the command exited $seen_end"
	explain_reply "$forever" root
	fail "$trouble"
}
