# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Hooks: the hive's own commands, around a node's change.

# step_before, step_after: run those hooks, and fail the node if one fails.
step_before() {
	run_hooks before "$node_activation_timeout" && return
	# What has not been started has drained nothing.
	if [ $? = 2 ]; then without before "$result_steps" && set_result "steps=$remaining"; fi
	fail_hook
}

step_after() {
	run_hooks after "$node_activation_timeout" || fail_hook
	set_result owes=
}

fail_hook() {
	set_advice "${advice:+$advice; }if the hook cannot succeed now, go on without hooks: add --no-hooks${aim_plan:+ to a new plan}"
	fail "$trouble"
}

# run_hooks WHEN SECONDS: runs those hooks in turn. On failure sets trouble, and gives 2 if none has been started.
run_hooks() {
	local hook variables has_run
	has_run=''
	for hook in $node_hooks; do
		load_hook "$hook"
		[ "$hook_when" = "$1" ] || continue
		describe_change "$1"
		case $hook_on in
		deployer) run_hook_here "$2" ;;
		target) run_hook_on_node "$2" ;;
		*) run_hook_elsewhere "$2" ;;
		esac && has_run=yes && continue
		set -- "$1" "$?$has_run"
		set_trouble "the $1 hook $hook_label failed: $trouble"
		[ "$2" != 2 ] || return 2
		return 1
	done
}

# describe_change WHEN: sets variables to the settings, quoted, that a hook gets.
describe_change() {
	local changed group dependency
	changed=$(for group in $node_waits; do
		[ ! -e "$work/$group.changed" ] || cat "$work/$group.changed"
	done | sort -nu | while read -r dependency; do load_node "$dependency" && say "$node_label"; done | tr '\n' ,)
	[ -z "$node_login" ] || load_login "$node_login"
	quote_all "WAGGLE_HOOK=$1" "WAGGLE_NODE=$node_name" "WAGGLE_HOST=$login_host" "WAGGLE_GOAL=$run_goal" \
		"WAGGLE_OLD_SYSTEM=$old_system" "WAGGLE_NEW_SYSTEM=$node_system" "WAGGLE_CHANGED_DEPENDENCIES=${changed%,}" \
		"WAGGLE_FAILED_STEP=$failed_step" "WAGGLE_FAILURE=$first_cause" "WAGGLE_STATUS=$ending"
	variables=$words
}

# run_hook_here SECONDS: runs the loaded hook on the deployer.
run_hook_here() {
	: >"$job.said"
	{
		restore_locale
		eval "bounded $1 shielded env $variables /bin/sh -c 'exec \"\$@\"' hook $hook_command" </dev/null 2>&1
		# What the hook has left running may keep this pipe open.
		say "end of $line_mark"
	} | pass_lines
	read_status
	set_trouble "it exited $status"
	[ "$status" != late ] || set_trouble "no result after $1 s"
	[ "$status" = 0 ]
}

# run_hook_on_node SECONDS: runs the loaded hook on the node. It is not repeated
# after a lost connection, since it may have run.
run_hook_on_node() {
	# A lock that was lost unnoticed must not cost the hook its one try.
	connect && insist 120 root links || return
	eval "ask $(($1 + 10)) root check $1 env $variables /bin/sh -c 'exec \"\$@\"' hook $hook_command" && return
	explain_reply "$1" root
	if [ "$reply" = failed ] && [ "$seen_end" != 124 ]; then
		set_trouble "it exited $seen_end"
	fi
	return 1
}

# run_hook_elsewhere SECONDS: runs the loaded hook on the node that it names, by a login of its own. Gives 2 if it is not started.
run_hook_elsewhere() {
	local visit
	visit=$job-$hook_on
	true >"$visit.trouble"
	(visit_for_hook "$1") && return
	set -- "$?"
	leave_if_abandoned
	set_trouble "$(cat "$visit.trouble")"
	return "$1"
}

visit_for_hook() {
	local visit_deadline
	set -- "$1" "$run_id.${job##*/}"
	load_visit "$hook_on" "$visit"
	begin_job
	when_leaving end_hook_visit
	[ -z "$node_failure" ] || end_hook_visit "$node_failure" 2
	set_deadline "$1"
	visit_deadline=$deadline
	# This very run may be renewing the connection to its jump host, restarting its sshd, or rebooting it.
	connect || until connect; do
		{ [ -s "$work/$hook_on.busy" ] && time_left "$visit_deadline"; } || end_hook_visit "$trouble" 2
		pause_between_logins 1
	done
	if [ -n "$hook_tools" ]; then
		insist 120 root stock "$2" "$hook_tools" "$hook_tools" || end_hook_visit "$trouble" 2
		# shellcheck disable=SC2086 # store paths
		[ -z "$seen_lacks" ] || try_to_copy $seen_lacks || end_hook_visit "cannot copy its programs: $trouble" 2
	fi
	run_hook_on_node "$1" || end_hook_visit "$trouble"
	[ -z "$hook_tools" ] || just_ask 10 root unstock "$2"
	leave_node
}

# end_hook_visit CAUSE [STATUS]
end_hook_visit() {
	say "on $node_label: $1" >"$visit.trouble"
	leave_node
	exit "${2:-1}"
}
