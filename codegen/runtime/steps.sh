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

# copy_closure PATH: copies PATH and all that it needs.
copy_closure() {
	for attempt in first second last; do
		bounded "$forever" env "NIX_SSHOPTS=-F $work/client -S $work/$node_login.ssh" \
			nix-copy-closure --to ${substitute:+--use-substitutes} waggle "$1" </dev/null 2>&1 | pass_lines
		read_status
		[ "$status" != 0 ] || return 0
		if grep -q 'lacks a.* signature' "$job.said"; then
			advice="add this user to nix.settings.trusted-users on the node, or sign the system with a key that it trusts"
			fail "the node's Nix does not trust this user"
		fi
		trouble=$(last_words)
		[ "$attempt" != last ] && ! is_open "$node_login" || break
		say "the connection was lost; connecting again"
		reconnect "$login_patience" || break
	done
	fail "$trouble"
}

# step_profile: makes the system the node's newest generation.
step_profile() {
	touched=yes
	insist 300 root profile "$node_system" || fail "$trouble"
}

# step_activate: starts the activation on the node, once, and follows its log
# over as many connections as it takes.
step_activate() {
	touched=yes lines_seen=0
	set_deadline "$node_activation_timeout"
	until ask "$left" root activate "$node_system" "$action" "$run_id.$node" "$lines_seen"; do
		case $reply in
		failed | refused)
			explain_reply "$left" root
			[ "$seen_exit" != lost ] || end_job unknown "$trouble"
			fail "$trouble"
			;;
		esac
		lines_seen=$((lines_seen + $(grep -c '' "$job.said")))
		advice="its log is in /var/lib/waggle/v1/runs/$run_id.$node on the node"
		[ "$reply" != late ] ||
			end_job unknown "the activation has not ended after $node_activation_timeout s (deployment.activationTimeout)"
		say "the connection was lost; the activation goes on, connecting again"
		disconnect
		if ! { time_left && reconnect "$left"; }; then
			end_job unknown "the node was lost during its activation: ${trouble:-the connection broke}"
		fi
		time_left || left=5
		advice=''
	done
	[ "$seen_exit" = 0 ] || fail_activation
}

# fail_activation: says how switch-to-configuration ended, and where that leaves
# the node. Exit statuses overlap, so the links are told as well.
fail_activation() {
	case $seen_exit in
	2) meaning="the activation script failed" ;;
	3) meaning="a reload failed" ;;
	4) meaning="some units failed" ;;
	100)
		meaning="the new init cannot take over"
		advice="deploy with --reboot"
		;;
	101) meaning="it crashed" ;;
	*) meaning="it failed" ;;
	esac
	running_now="its old system"
	[ "$seen_running" != "$node_system" ] || running_now="the new system"
	profile_now="the old one"
	[ "$seen_profile" != "$node_system" ] || profile_now="the new one"
	fail "switch-to-configuration $action exited $seen_exit ($meaning); the node runs $running_now, and its profile is $profile_now"
}

# step_reboot: reboots the node, and waits for a new boot that runs a system.
# Whatever else answers meanwhile, such as an initrd, is not the node yet.
step_reboot() {
	touched=yes requested='' probes=0 trouble="it has not gone down"
	say "rebooting"
	set_deadline "$node_reboot_timeout"
	while time_left; do
		# Short probes notice a return soon; every tenth is long enough for a slow link.
		probes=$((probes + 1))
		probe=$((2 + 2 * login_seconds))
		[ $((probes % 10)) -ne 0 ] || probe=$((probe + 15))
		[ "$probe" -le "$left" ] || probe=$left
		login_grace=$((probe + 3))
		if ! connect "$probe"; then
			sleep "$short_pause" && sleep "$short_pause" && sleep "$short_pause"
		elif [ -z "$requested" ]; then
			request_reboot
		elif ! ask "$probe" user links >/dev/null; then
			trouble="it takes logins, but runs no command"
			disconnect
			sleep "$short_pause"
		elif [ "$seen_boot" != "$old_boot" ] && [ -n "$seen_running" ]; then
			login_grace=20
			forget_old_connections
			return 0
		else
			trouble="it has not gone down"
			[ "$seen_boot" = "$old_boot" ] || trouble="it has booted, but runs no system yet"
			sleep "$short_pause" && sleep "$short_pause"
		fi
	done
	fail "not back after $node_reboot_timeout s (deployment.rebootTimeout): $trouble"
}

# request_reboot: sets requested once the node has taken the request. It is safe
# to send again, since the node reboots only out of the boot that it names.
request_reboot() {
	if ask $((probe + 3)) root reboot "$old_boot" "$plan_id"; then
		requested=yes
	elif [ "$reply" = failed ] && [ "$seen_end" -lt 128 ]; then
		fail "cannot reboot: $(last_words)"
	else
		explain_reply "$probe" user
		disconnect
		sleep "$short_pause"
	fi
}

# forget_old_connections: closes other logins to the machine that has rebooted,
# which may not know yet that they are dead.
forget_old_connections() {
	[ -e "$job.also" ] || return 0
	while read -r other; do
		close_socket "$work/$other.ssh"
	done <"$job.also"
}

# step_verify: sees the system in place over a new login, since an open
# connection outlives a lock-out. After a reboot the login is new already.
step_verify() {
	case $taken in
	*reboot*) ;;
	*)
		disconnect
		reconnect "$login_patience" || fail "no new login is possible after the activation: $trouble"
		;;
	esac
	insist 120 user links || fail "$trouble"
	case $taken:$action in
	*reboot*)
		advice="see its boot loader's default entry, and whether the new system boots"
		[ "$seen_running" = "$node_system" ] || fail "it came back on $seen_running, not on $node_system"
		advice=''
		;;
	*:boot) ;;
	*) [ "$seen_running" = "$node_system" ] || fail "it runs $seen_running, not $node_system" ;;
	esac
	[ "$action" = test ] || [ "$seen_profile" = "$node_system" ] || fail "its profile is $seen_profile, not $node_system"
}

# step_exec: runs the user's command. It is never repeated, since it may have run.
step_exec() {
	begin_step exec
	touched=yes
	eval "ask \"\$forever\" root run $exec_command" && return
	[ "$reply" != lost ] || end_job unknown "the connection was lost"
	[ "$reply" != failed ] || fail "the command exited $seen_end"
	explain_reply "$forever" root
	fail "$trouble"
}
