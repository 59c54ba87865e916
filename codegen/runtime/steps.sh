# shellcheck shell=sh disable=SC2034,SC2154
# Steps: what is done to a node. Each can be repeated after a lost connection,
# and ends the job if it fails.

# step_copy: brings the system to the node, under a root that keeps it there.
step_copy() {
	[ -n "$is_held" ] || hold_system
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
	for tool in $seen_lacks; do copy_closure "$tool"; done
}

# copy_closure PATH: copies PATH and all that it needs.
copy_closure() {
	for attempt in first second last; do
		bounded "$forever" exec_copy "$1" </dev/null 2>&1 | pass_lines
		read_status
		[ "$status" != 0 ] || return 0
		if grep -q 'lacks a.* signature' "$job.said"; then
			advice="add this user to nix.settings.trusted-users on the node, or sign the system with a key that it trusts"
			fail "the node's Nix does not trust this user"
		fi
		trouble=$(last_words)
		if [ "$attempt" = last ] || is_open "$node_login"; then break; fi
		say "the connection was lost; connecting again"
		disconnect
		reconnect "$login_patience" || break
	done
	fail "$trouble"
}

# exec_copy PATH: becomes the copy, over the node's connection.
exec_copy() {
	export NIX_SSHOPTS="-F $work/client -S $work/$node_login.ssh"
	shielded nix-copy-closure --to ${substitute:+--use-substitutes} waggle "$1"
}

# step_profile: makes the system the node's newest generation.
step_profile() {
	touched=yes
	insist 300 root profile "$node_system" || fail "$trouble"
}

# step_verify: sees the system in place.
step_verify() {
	case $rebooted:$action in
	:boot) see_links '' "$node_system" ;;
	:test) see_links "$node_system" '' ;;
	*) see_links "$node_system" "$node_system" ;;
	esac
}

# see_links RUNNING PROFILE: fails the node unless its links hold those that are
# given. It takes a new login, since an open connection outlives a lock-out; after
# a reboot the login is new already.
see_links() {
	if [ -z "$rebooted" ]; then
		disconnect
		patience_left=$login_patience
		[ -z "$watched" ] || patience_left=$((login_patience + node_rollback_timeout))
		# With nothing left to do on the node, it need not be locked again.
		[ "${steps##* }" != verify ] || [ -n "$watched$first_cause" ] || wants_lock=''
		reconnect "$patience_left" || fail "no new login is possible after the activation: $trouble"
	fi
	tell_watcher reached
	insist 120 user links || fail "$trouble"
	if [ -n "$1" ] && [ "$seen_running" != "$1" ]; then
		[ -n "$rebooted" ] || fail "it runs $seen_running, not $1"
		advice="see its boot loader's default entry, and whether the new system boots"
		fail "it came back on $seen_running, not on $1"
	fi
	[ -z "$2" ] || [ "$seen_profile" = "$2" ] || fail "its profile is $seen_profile, not $2"
}

# step_exec: runs the user's command. It is never repeated, since it may have run.
step_exec() {
	begin_step exec
	touched=yes
	eval "ask \"\$forever\" root run $exec_command"
	[ -z "$session" ] || drain_session
	[ "$reply" != ok ] || return 0
	[ "$reply" != lost ] || end_job unknown "the connection was lost"
	[ "$reply" != failed ] || fail "the command exited $seen_end"
	explain_reply "$forever" root
	fail "$trouble"
}
