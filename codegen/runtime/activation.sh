# shellcheck shell=sh disable=SC2034,SC2154
# Activation: it runs detached on the node, and the job only follows it.

# step_activate: starts the activation on the node, once, and follows its log
# over as many connections as it takes.
step_activate() {
	touched=yes lines_seen=0 watch='' room='' login_trouble='' next_boot=''
	if [ -n "$may_roll_back" ]; then
		trial=$node_rollback_timeout
		[ -z "$node_checks" ] || trial=$((trial + node_health_timeout))
		watch="$node_rollback_timeout $trial $old_system ${old_profile:-$old_system}" watched=yes
		# The node's clock runs from the activation's end. So much fits into the pipes, however slowly it is read.
		room=32768
	fi
	[ "$manner" != forced ] || warn "to pass a switch inhibitor, --force skips all of NixOS's pre-switch checks"
	list_key_units
	set_deadline "$node_activation_timeout"
	activation_deadline=$deadline
	# shellcheck disable=SC2086 # numbers and store paths
	until ask "$left" root activate "$activation" "$lines_seen" "$room" "$key_units" "$holder" "$node_system" "$action" "$manner" $watch &&
		[ -z "$seen_awaits" ]; do
		lines_seen=$((lines_seen + $(grep -c '' "$job.said")))
		if [ "$reply" = ok ]; then supply_awaited_key; else regain_activation; fi
		deadline=$activation_deadline
		time_left || left=5
	done
	[ -z "$seen_cut" ] || unread_log=$((lines_seen + $(grep -c '' "$job.said")))
	warn_of_old_units
	[ "$seen_exit" = 0 ] || fail_activation
	case $action in switch | boot) next_boot="is the new system" ;; test) next_boot="is as before" ;; esac
	# What is activated only for boot has changed nothing that could lock anyone out.
	[ "$action" != boot ] || { watched='' && read_rest_of_log; }
}

# read_rest_of_log: prints what the node held back of the log, once it waits no more.
read_rest_of_log() {
	[ -z "$unread_log" ] || ask "$node_activation_timeout" root log "$activation" "$unread_log" ||
		say "the rest of the log is in /nix/var/waggle/v2/runs/$activation on the node"
	unread_log=''
}

# regain_activation: connects again after an activation was lost sight of, or ends the job.
regain_activation() {
	case $reply in
	failed | refused)
		explain_reply "$left" root
		watched=''
		[ "$seen_exit" != lost ] || give_up unknown "$trouble"
		fail "$trouble"
		;;
	esac
	advice="its log is in /nix/var/waggle/v2/runs/$activation on the node"
	[ "$reply" != late ] ||
		give_up unknown "the activation has not ended after $node_activation_timeout s (deployment.activationTimeout)"
	say "the connection was lost; the activation goes on, connecting again"
	disconnect
	if ! { time_left && reconnect "$left"; }; then
		give_up unknown "the node was lost during its activation: ${trouble:-the connection broke}"
	fi
	advice=''
}

warn_of_old_units() {
	[ -z "$seen_old_units" ] || warn "these units had failed before the change, and still fail: $seen_old_units"
}

# name_failures: sets failures_named to the units and whatever else the node says has failed.
name_failures() {
	failures_named=${seen_new_units:+units failed: $seen_new_units}
	[ -z "$seen_faults" ] || failures_named="${failures_named:+$failures_named; }$seen_faults"
}

# fail_activation: says how switch-to-configuration ended, and where that leaves
# the node. Exit statuses overlap, so the links are told as well.
fail_activation() {
	name_failures
	case $seen_exit in
	2) meaning="the activation script failed" ;;
	3) meaning="a reload failed" ;;
	100)
		meaning="the new init cannot take over"
		advice="deploy with --reboot"
		;;
	101) meaning="it crashed" ;;
	*) meaning=${failures_named:-it failed} ;;
	esac
	trouble="switch-to-configuration $action exited $seen_exit ($meaning)"
	if [ "$seen_stage" = refused ]; then
		watched='' may_roll_back='' restored=yes
		fail "$trouble; the node runs its old system, and its profile and its next boot are as before"
	elif [ -n "$first_cause" ] && [ "$seen_exit" = 4 ]; then
		warn "back on its earlier system: $meaning"
		return 0
	fi
	# A node that is rolling back is on the move, so its links would mislead.
	[ -z "$watched" ] || fail "$trouble"
	running_now="its old system"
	[ "$seen_running" != "$node_system" ] || running_now="the new system"
	case $seen_stage:$action in
	*:test | *:dry-activate) next_boot="is as before" ;;
	installed:*) next_boot="is the new system" ;;
	*) next_boot="may be either: the profile is set, but the boot loader may not be" ;;
	esac
	fail "$trouble; the node runs $running_now"
}
