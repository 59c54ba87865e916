# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Hooks: the hive's own commands, around a node's change.

# step_before, step_after: run those hooks, and fail the node if one fails.
step_before() {
	run_hooks before "$node_activation_timeout" || fail "$trouble"
}

step_after() {
	run_hooks after "$node_activation_timeout" || fail "$trouble"
	set_result owes=
}

# run_hooks WHEN SECONDS: runs those hooks in turn. On failure sets trouble.
run_hooks() {
	local hook variables
	for hook in $node_hooks; do
		load_hook "$hook"
		[ "$hook_when" = "$1" ] || continue
		describe_change "$1"
		if [ "$hook_on" = target ]; then
			run_hook_on_node "$2"
		else
			run_hook_here "$2"
		fi && continue
		set_trouble "the $1 hook $hook_label failed: $trouble"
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
