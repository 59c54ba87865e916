# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Revisits: later looks at a node that this run has finished.

# soak_node: the worker of one round of a soak. It leaves "well", or what is wrong, in $job.soaked.
soak_node() {
	local sickness
	begin_job
	begin_step soak
	recall_judged || return 0
	if is_still_well || { [ -z "$was_changed" ] && has_gone_away; }; then
		say well >"$job.soaked"
		close_session
		return 0
	fi
	flatten "$trouble"
	sickness=$flat
	say "$sickness" >"$job.soaked"
	rm -f "$job.judged"
	if [ -n "$was_changed" ]; then
		! is_open "$node_login" || ask 20 root outcome "$run_id" result=failed
		recall_old_system "$judged_system"
		note_change_begun
	fi
	give_up failed "$sickness"
}

# is_still_well: on failure sets trouble.
is_still_well() {
	reconnect "$login_patience" && insist 60 root state "$run_id" || return
	if [ -z "$was_changed" ] && find_fact hold; then return 0; fi
	set_trouble "it has rebooted by itself, or been rebooted"
	[ "$seen_boot" = "${judged%% *}" ] || return
	set_trouble "it has been given another system${seen_author:+ by $seen_author}"
	[ "$seen_running $seen_profile" = "${judged#* }" ] || return
	use_recorded_checks
	if ! passes_checks "$checks"; then
		cat "$job.said"
		set_trouble "the health check \"$check_label\" has failed: $trouble"
		return 1
	fi
	insist 60 root failing || return
	if find_fact broken-unit; then
		set_trouble "units have failed: $fact_text"
		return 1
	fi
	has_not_crashed
}

# note_restarts before|after: for a soak, notes how often each service has been restarted. One that was
# before the change, or that is seen to restart after a clean exit, is excused.
note_restarts() {
	local noted_count
	[ -n "$soak" ] && [ -n "$node" ] && has_boots || return 0
	insist 60 root restarts && find_fact restarts || return 0
	for noted_count in $fact_text; do
		if [ "$1" = before ]; then say "${noted_count%=*}=clean"; else say "$noted_count"; fi
	done >>"$job.restarts"
}

# has_not_crashed: a unit that restarts at once is never seen to fail, but is counted.
has_not_crashed() {
	local restart_count
	insist 60 root restarts || return
	find_fact restarts
	for restart_count in $fact_text; do
		case $restart_count in *=clean) say "$restart_count" >>"$job.restarts" ;; esac
		! grep -qsxF -e "$restart_count" -e "${restart_count%=*}=clean" "$job.restarts" || continue
		set_trouble "${restart_count%=*} has crashed and been restarted"
		return 1
	done
}

# recheck_node: the worker of the run's last look. It warns if someone else has changed the node.
recheck_node() {
	local now_on
	begin_job
	if recall_judged && see_links_again && [ "$seen_running $seen_profile" != "${judged#* }" ]; then
		now_on=$seen_running
		case $judged in *" $now_on "*) now_on=$seen_profile ;; esac
		just_ask 20 root state "$run_id"
		[ "${seen_change%.*}" != "$run_id" ] || forget_answer
		warn "after this run had finished it, it was given $now_on by ${seen_author:-something other than Waggle}"
	fi
	leave_unshared_node
}

# see_links_again: the connection that was kept may have died since.
see_links_again() {
	connect 5 && just_ask 10 "$node_reader" links && return
	[ -n "$session_user" ] && disconnect && connect 5 && just_ask 10 "$node_reader" links
}
