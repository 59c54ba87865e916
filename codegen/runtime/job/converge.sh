# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Converging: the order of looks and steps that lets "done" and "unchanged" be trusted.
#
# A change rests on a look made under the lock, and is in the node's record before it
# begins. A node is done only when a last look shows the boot, system and profile on
# which its keys were placed and its checks passed; that state is held in $judged.

reset_convergence() {
	judged='' new_keys='' judged_system='' was_changed=''
}

# note_judged: the state in the node's last answer is the one that is judged from here on.
note_judged() {
	judged="$seen_boot $seen_running $seen_profile"
}

# note_profile_judged: the same for its profile alone.
note_profile_judged() {
	judged="${judged% *} $seen_profile"
}

# converge: returns once the node has been seen as the goal requires.
converge() {
	for _ in first second last; do
		[ -z "$owed$outdated" ] || lock_node
		if [ -z "$disturbs" ] && has_step keys && { [ -z "$owed" ] || [ "$aim_keys" = replace ]; } && ! restore_keys; then
			new_keys=yes
			lock_node
		fi
		if [ -n "$owed" ]; then
			make_change
			return
		fi
		moves_systems || return 0
		[ -z "$outdated" ] || step_record
		! has_step health || take_step health
		if [ -z "$steps" ] || is_as_judged; then return 0; fi
		look_and_decide
		! has_step copy || fail "$node_system has been removed from the node's store"
	done
	fail "the node has been rebooted or changed each time it was looked at"
}

# make_change: takes the steps that were decided, from the limits to the last look.
make_change() {
	local next
	[ -z "$disturbs" ] || check_limits
	draft_record
	may_record_with_activation || send_record
	if was_found kept-keys && [ -n "$result_continued" ]; then note_old_keys; fi
	case $owed in *system* | *after*) ! moves_systems || note_change_begun ;; esac
	[ -z "$disturbs" ] || hold_place
	for next in $steps; do
		case $next in
		before) take_step before && hold_place ;;
		old-keys | early-keys | profile | next-boot | exec) take_step "$next" ;;
		activate | arm | reboot) arm_revert && take_step "$next" ;;
		confirm) has_step arm || adopt_trial ;;
		esac
	done
	conclude
}

# may_record_with_activation: whether one request can do both. Under a limit it cannot, as a lock that
# was lost before the record was written has the limits weighed again.
may_record_with_activation() {
	[ -n "$node" ] && [ -z "$node_limits" ] || return 1
	case $steps in profile* | activate*) ;; *) return 1 ;; esac
}

# conclude: judges the changed node, and closes its record. A boot in between may have
# wiped its keys or brought back its old system, so then it is judged anew.
conclude() {
	local round
	for round in first second last; do
		if [ "$round" != first ]; then
			say "the node has been rebooted or changed since it was seen; judging it again"
			note_judged
			note_next_boot ''
			! moves_systems || take_step verify
		elif has_step verify; then
			! lacks_only_new_login || { note_judged && draft_closing && close_with_next_lock "$words"; }
			take_step verify
		fi
		if has_step activate && is_dormant; then
			name_activation "$round"
			take_step activate
			take_step verify
		fi
		[ -z "$all_keys_sent" ] || take_step keys
		# A failing check must not send a rollback's node to the system that it is to leave.
		[ -z "$trial_phase" ] || [ "$mode" != back ] || take_step confirm
		judge_units
		! has_step health || take_step health
		! has_step parts || take_step parts
		if [ -n "$may_revert$trial_phase" ] || is_after_due || has_step prune-keys; then
			is_as_judged || continue
			confirm_change
			# The earlier system may need these keys, so they go only once it cannot come back by itself.
			if has_step prune-keys; then
				take_step prune-keys
				! has_step health || take_step health
			fi
			! is_after_due || take_step after
		fi
		close_change && return
	done
	fail "the node has been rebooted or changed each time it was judged"
}

# lacks_only_new_login: whether the activation's own answer shows all that the change has to reach.
lacks_only_new_login() {
	case $steps in *'activate verify') ;; *) return 1 ;; esac
	[ -z "$may_revert$all_keys_sent$aim_specialisation$local_run" ] && has_boots && ! was_seen probation &&
		[ "${to_running:-$seen_running} ${to_profile:-$seen_profile}" = "$seen_running $seen_profile" ]
}

# is_dormant: whether a boot has undone what the activation of a profile has just done.
is_dormant() {
	! has_boots || return 1
	insist 120 root state "$run_id" || fail "$trouble"
	find_fact dormant
}

is_after_due() {
	[ -n "$result_owes" ] && has_step after
}

# is_as_judged: whether the node is still in the state that was judged, with no other
# deploy at work on it or since.
is_as_judged() {
	insist 120 root state "$run_id" || fail "$trouble"
	[ "$seen_boot $seen_running $seen_profile" = "$judged" ] && [ -z "$seen_holder" ] &&
		{ [ "$seen_change" = "$change" ] || [ "$seen_change" = "$found_change" ]; }
}

# keep_judged: leaves the state in which the node was done, and the time, for later looks in this run.
keep_judged() {
	read_seconds
	say "$seconds$newline$judged$newline$old_system$newline$result_recorded" 2>/dev/null >"$job.judged"
}

# recall_judged: sets judged, judged_system and was_changed from that.
recall_judged() {
	{ read -r _ && IFS= read -r judged && read -r judged_system && read -r was_changed; } 2>/dev/null <"$job.judged"
}
