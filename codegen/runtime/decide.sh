# shellcheck shell=sh disable=SC2034,SC2154
# Deciding: gathering the facts of a node, for compare.awk to choose its steps.

# decide: looks and compares, and fails the node if it must not be changed.
decide() {
	begin_step look
	look_at_node || fail "$trouble"
	# An activation whose deployer has died may be about to end.
	if [ "$seen_busy" = unlocked ] && changes_nodes; then
		say "waiting for an earlier activation to end"
		insist $((login_patience + 10)) root await "$login_patience" || fail "$trouble"
		look_at_node || fail "$trouble"
	fi
	read_found
	compare || fail "cannot compare the node's state with its system"
	case $verdict in
	conflict | stale)
		advice=$remedy
		fail "$problem"
		;;
	esac
}

# look_at_node: leaves what the node is, and what it should be, in $job.facts.
look_at_node() {
	looker=root
	[ "$goal" != push ] || looker=user
	insist 120 "$looker" look "$node_system" "$run_id" || return
	trouble="cannot write to $work"
	cat "$job.answer" >"$job.facts" || return
	[ -n "$node_system" ] || return 0
	if [ -z "$seen_present$node_derivation" ]; then
		(eval "$serve_program$newline$requests_program" && mark=waggle && request_describe "$node_system") >>"$job.facts" || return
	fi
	if [ -n "$node_keep_unknown" ] && [ -z "$replace_unknown$undo" ] && [ -n "$seen_profile" ] &&
		! nix-store --check-validity "$seen_profile" 2>/dev/null; then
		say "waggle unknown-profile yes" >>"$job.facts"
	fi
}

# compare: has compare.awk set verdict, steps and the rest from $job.facts.
compare() {
	verdict='' steps='' action='' manner='' headline='' achievement='' pending='' warning='' problem='' remedy=''
	owed='' disturbs='' extras=${node_checks:+health}
	[ -n "$undo" ] || for key in ${send_keys:+$node_keys}; do
		load_key "$key"
		extras="$extras keys $key_upload"
	done
	for hook in $node_hooks; do
		load_hook "$hook"
		extras="$extras $hook_when"
	done
	decision=$(
		export WAGGLE_JOB="$job" WAGGLE_GOAL="$goal" WAGGLE_SPELLED_GOAL="$spelled_goal" WAGGLE_REBOOT="$reboot" \
			WAGGLE_NODE_REBOOT="$node_reboot" WAGGLE_FORCE="$force" WAGGLE_SYSTEM="$node_system" \
			WAGGLE_PLATFORM="$node_platform" WAGGLE_BUILD="$node_derivation" WAGGLE_PLAN="$plan_id" \
			WAGGLE_EXTRAS="$extras" WAGGLE_LOCAL="$local_run" WAGGLE_OWN_BOOT="$own_boot" WAGGLE_AWAITED="$node_awaited" \
			WAGGLE_UNDONE="$node_undone" WAGGLE_POOL="$pool" WAGGLE_BINDING="$confirm" WAGGLE_LABEL="$node_label" \
			WAGGLE_TAKE_OVER="$take_over" WAGGLE_NEW_KEYS="$new_keys" WAGGLE_FINISHED="$node_finished"
		run_awk text reasons packages compare decision -- "$job.facts"
	) && eval "$decision"
}
