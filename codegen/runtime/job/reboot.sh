# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Reboots: asking for one, and waiting for the node to come back.

reset_reboot() {
	rebooted=''
}

# step_reboot: reboots the node, and waits for a new boot that runs a system.
# Whatever else answers meanwhile, such as an initrd, is not the node yet.
step_reboot() {
	local ending_boot requested sent_reboot probes probe hooks_due reboot_deadline
	if [ -n "$watched" ]; then
		# A reboot would make a lock-out by the live activation final.
		see_links "$node_system" ''
		tell_watcher keep
	fi
	want_lock machine
	[ -n "$first_cause" ] || hold_place
	note_touch
	ending_boot=$locked_boot requested='' sent_reboot='' probes=0 probe=0 hooks_due=$node_hooks
	set_trouble "it has not gone down"
	say "rebooting"
	say "away $node" >&3
	set_deadline "$node_reboot_timeout"
	reboot_deadline=$deadline
	while time_left "$reboot_deadline"; do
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
			rebooted=yes
			want_lock node
			[ "$seen_running" != "$node_system" ] || note_next_boot "is $target_words"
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
	fail "not back after $node_reboot_timeout s (deployment.rebootTimeout): $trouble"
}

# run_reboot_hooks: runs them while the node is away, until they succeed once: the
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
	if ask $((probe + 3)) root reboot "$ending_boot" "$aim_plan" "$node_system"; then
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
