# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Reboots: asking for one, and waiting for the node to come back.

reset_reboot() {
	rebooted=''
}

step_reboot() {
	end_watch
	want_lock machine
	[ -n "$first_cause" ] || hold_place
	note_touch
	[ "$trial_phase" != armed ] || start_trial
	say "rebooting"
	await_boot "$locked_boot"
}

# await_boot BOOT: has the node leave that boot, if one is given, and waits for another that runs a system.
# Whatever else answers meanwhile, such as an initrd, is not the node yet.
await_boot() {
	local ending_boot requested sent_reboot probes probe hooks_due second_boot allowed reboot_deadline
	ending_boot=$1 requested='' sent_reboot='' probes=0 probe=0 hooks_due=$node_hooks second_boot='' allowed=$node_reboot_timeout
	[ -n "$1" ] || requested=yes
	# A trial boot may have to run out before the boot that brings the node back.
	if [ "$trial_phase" = started ] || [ -z "$1" ]; then
		! time_left "$trial_end" || allowed=$((allowed + left))
		second_boot=$1
	fi
	set_trouble "it has not gone down"
	say "away $node" >&3
	set_deadline "$allowed"
	reboot_deadline=$deadline
	while time_left "$reboot_deadline"; do
		[ -z "$second_boot" ] || [ "$left" -gt "$node_reboot_timeout" ] || second_boot='' hooks_due=$node_hooks
		# Short probes notice a return soon; every tenth is long enough for a slow link.
		probes=$((probes + 1))
		probe=$((2 + 2 * login_seconds))
		[ $((probes % 10)) -ne 0 ] || probe=$((probe + 15))
		[ "$probe" -le "$left" ] || probe=$left
		allow_for_login $((probe + 3))
		[ -z "$hooks_due" ] || [ -z "$requested$sent_reboot" ] || is_open "$node_login" || run_reboot_hooks
		if ! connect "$probe"; then
			pause_between_logins "$probe_pause"
		elif [ -z "$requested$sent_reboot" ]; then
			ask_to_reboot
		elif ! just_ask "$probe" user links >/dev/null; then
			set_trouble "it takes logins, but runs no command"
			disconnect
			sleep "$short_pause"
		elif [ "$seen_boot" != "$ending_boot" ] && [ -n "$seen_running" ]; then
			allow_for_login
			note_rebooted
			[ "$seen_running" != "$node_system" ] || [ -n "$trial_phase" ] || note_next_boot "is $target_words"
			forget_old_connections
			return 0
		elif [ -z "$requested" ] && [ "$seen_boot" = "$ending_boot" ]; then
			ask_to_reboot
		else
			set_trouble "it has not gone down"
			[ "$seen_boot" = "$ending_boot" ] || set_trouble "it has booted, but runs no system yet"
			sleep "$probe_pause"
		fi
	done
	give_up_waiting
}

note_rebooted() {
	rebooted=yes
	want_lock node
}

# give_up_waiting: no command can take back a node that does not answer, so the hint is for a person.
give_up_waiting() {
	if ! is_open "$node_login"; then
		disarm_revert
		set_result moves=
		set_advice "$rescue"
		[ -z "$first_cause" ] || set_advice "a power cycle boots its earlier system, which is the default entry"
	fi
	[ "$allowed" = "$node_reboot_timeout" ] || fail "not back on either system after $allowed s: $trouble"
	fail "not back after $allowed s (deployment.rebootTimeout): $trouble"
}

# run_reboot_hooks: runs them while the node is away, until they succeed once for this boot: the
# initrd that they speak to may not be up yet.
run_reboot_hooks() {
	if run_hooks duringReboot "$left"; then
		hooks_due=''
	else
		say "$trouble; trying again"
		sleep 1
	fi
}

# ask_to_reboot: sets requested once the node has taken the request. It is safe
# to send again, since the node reboots only out of the boot that it names.
ask_to_reboot() {
	set -- ''
	[ "$trial_phase" != started ] || set -- trial
	if ask $((probe + 3)) root reboot "$ending_boot" "$aim_plan" "$node_system" "$1"; then
		requested=yes
	elif [ "$reply" = failed ] && [ "$seen_end" -lt 128 ]; then
		fail "cannot reboot: $(last_words)"
	else
		# The request may have been taken, with the answer lost as the node went down.
		explain_reply "$probe" user
		sent_reboot=yes
		disconnect
		sleep "$short_pause"
	fi
}

# forget_old_connections: closes other logins to the machine that has rebooted,
# which may not know yet that they are dead.
forget_old_connections() {
	local other
	[ -e "$job.also" ] || return 0
	while read -r other; do
		close_socket "$work/$other.ssh"
	done <"$job.also"
}
