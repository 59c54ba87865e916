# shellcheck shell=sh disable=SC2034,SC2154
# Activation: it runs detached on the node, and the job only follows it.

# step_activate: starts the activation on the node, once, and follows its log
# over as many connections as it takes.
step_activate() {
	touched=yes lines_seen=0 watch=''
	if [ -n "$may_roll_back" ]; then
		watch="$node_rollback_timeout $((node_health_timeout + node_rollback_timeout)) $old_system ${old_profile:-$old_system}"
		watched=yes
	fi
	set_deadline "$node_activation_timeout"
	activation_deadline=$deadline
	# shellcheck disable=SC2086 # numbers and store paths
	until ask "$left" root activate "$activation" "$lines_seen" "$holder" "$node_system" "$action" $watch; do
		case $reply in
		failed | refused)
			explain_reply "$left" root
			[ "$seen_exit" != lost ] || { watched='' && give_up unknown "$trouble"; }
			watched=''
			fail "$trouble"
			;;
		esac
		lines_seen=$((lines_seen + $(grep -c '' "$job.said")))
		advice="its log is in /var/lib/waggle/v1/runs/$activation on the node"
		[ "$reply" != late ] ||
			give_up unknown "the activation has not ended after $node_activation_timeout s (deployment.activationTimeout)"
		say "the connection was lost; the activation goes on, connecting again"
		disconnect
		if ! { time_left && reconnect "$left"; }; then
			give_up unknown "the node was lost during its activation: ${trouble:-the connection broke}"
		fi
		deadline=$activation_deadline advice=''
		time_left || left=5
	done
	[ -z "$seen_old_units" ] || warn "these units had failed before the change, and still fail: $seen_old_units"
	[ "$seen_exit" = 0 ] || fail_activation
	# What is activated only for boot has changed nothing that could lock anyone out.
	[ "$action" != boot ] || watched=''
}

# fail_activation: says how switch-to-configuration ended, and where that leaves
# the node. Exit statuses overlap, so the links are told as well.
fail_activation() {
	case $seen_exit in
	2) meaning="the activation script failed" ;;
	3) meaning="a reload failed" ;;
	4) meaning="units failed${seen_new_units:+: $seen_new_units}" ;;
	100)
		meaning="the new init cannot take over"
		advice="deploy with --reboot"
		;;
	101) meaning="it crashed" ;;
	*) meaning="it failed" ;;
	esac
	trouble="switch-to-configuration $action exited $seen_exit ($meaning)"
	# A node that is rolling back is on the move, so its links would mislead.
	[ -z "$watched" ] || fail "$trouble"
	running_now="its old system"
	[ "$seen_running" != "$node_system" ] || running_now="the new system"
	case $seen_exit:$action in
	*:test | *:dry-activate) next_boot="is as before" ;;
	[234]:* | 100:*) next_boot="is the new system" ;;
	*) next_boot="may be either: the profile is set, but the boot loader may not be" ;;
	esac
	fail "$trouble; the node runs $running_now, and its next boot $next_boot"
}
