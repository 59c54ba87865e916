# shellcheck shell=sh disable=SC2034,SC2154
# Looking: gathering the facts of a node, for compare.awk to choose its steps.

# decide [LOOKED]: looks and compares, and fails the node if it must not be changed. If LOOKED
# is set, the node's last answer is the look.
# shellcheck disable=SC2120
decide() {
	begin_step look
	look_at_node "${1-}" || fail "$trouble"
	# An activation whose deployer has died may be about to end.
	if [ "$seen_busy" = unlocked ] && goal_has changes; then
		say "waiting for an earlier activation to end"
		insist $((login_patience + 10)) root await "$login_patience" || fail "$trouble"
		look_at_node || fail "$trouble"
	fi
	read_found
	note_bases "$seen_running" "$seen_profile"
	compare || fail "cannot compare the node's state with its system"
	case $verdict in
	conflict | stale)
		set_advice "$remedy"
		fail "$problem"
		;;
	esac
}

# look_at_node [LOOKED]: leaves what the node is, and what it should be, in $job.facts.
look_at_node() {
	looks_as=root
	! goal_has unprivileged || looks_as=$node_reader
	if [ -z "${1-}" ]; then
		! wants_leftovers || find_leftovers || return
		name_target
		insist 120 "$looks_as" look "$looked_for" "$run_id" || return
	fi
	! goal_has keeps || plan_for "$seen_profile"
	set_trouble "cannot write to $work"
	cat "$job.answer" >"$job.facts" || return
	! wants_leftovers || cat "$job.leftovers" >>"$job.facts" || return
	[ -n "$node_system" ] || return 0
	if [ -z "$seen_present$node_derivation" ]; then
		look_here request_describe "$looked_for" || return
	fi
	if [ -n "$node_keep_unknown" ] && [ -z "$replace_unknown$undo" ] && [ -n "$seen_profile" ] &&
		! nix-store --check-validity "$seen_profile" 2>/dev/null; then
		say "waggle unknown-profile yes" >>"$job.facts"
	fi
}

# name_target: sets looked_for to the system that a look is about.
name_target() {
	looked_for=$node_system
	[ -z "$node_system" ] || [ -z "$wanted_variant" ] || looked_for=$node_system/specialisation/$wanted_variant
	! goal_has keeps || looked_for=installed
}

# look_here FUNCTION ARGUMENT...: adds the facts that a function of the node's program
# gives of a system that only the deployer has.
look_here() {
	(eval "$serve_program${newline}begin_session waggle$target_description$newline$requests_program" && "$@") >>"$job.facts"
}

# survey_node: the worker of a survey. compare.awk leaves its findings in files.
survey_node() {
	begin_job
	if [ -n "$node_failure" ]; then
		say "waggle broken $node_failure" >"$job.facts"
	elif ! connect; then
		tell_unreached
	elif ! look_at_node; then
		tell_unread
	elif [ -n "$dry_run$confirm" ] && [ -n "$node_system" ] && [ "$seen_running" != "$node_system" ]; then
		list_closures || say "the closures cannot be listed, so no package changes are shown"
	fi
	leave_node
	compare || return
	[ "$verdict" != conflict ] || say "error: $node_label: $problem${remedy:+${newline}hint: $remedy}" >>"$work/conflicts"
	[ "$verdict" != stale ] || say "$node_label: $problem" >>"$work/stale"
	[ -z "$disturbs" ] || [ -z "$node_limits" ] || [ -z "$dry_run$confirm" ] || say "$node" >>"$work/limited"
	[ -z "$own_reboot" ] || say "$node" >"$work/self"
}

# tell_unreached: the facts of a node whose login has failed.
tell_unreached() {
	say "waggle unreachable $trouble" >"$job.facts"
	! is_excused || say "waggle excused yes" >>"$job.facts"
}

# tell_unread: the facts of a node that took the login, but whose request has failed.
tell_unread() {
	# The system that makes this user may be deployed earlier in the same run.
	! lacks_owner || { say "waggle unreachable the user $node_owner does not exist yet" >"$job.facts"; return; }
	case $reply in
	failed | refused) say "waggle broken $trouble${newline}waggle advice $advice" >"$job.facts" ;;
	*) if has_gone_away; then tell_unreached; else say "waggle unreachable $trouble" >"$job.facts"; fi ;;
	esac
}

# list_closures: adds the old and new closures and contents to $job.facts, and the sizes
# of the paths that the node lacks.
list_closures() {
	new_closure=''
	if [ -z "$seen_present" ]; then
		[ -z "$node_derivation" ] || return 0
		new_closure=$(nix-store --query --requisites "$node_system") || return
		look_here tell_contents target "$node_system" || return
	fi
	insist 300 "$node_reader" closures "$node_system" "$new_closure" || return
	cat "$job.answer" >>"$job.facts"
	sed -n 's/^waggle lacks //p' "$job.answer" >"$job.lacks"
	[ -s "$job.lacks" ] || return 0
	xargs nix-store --query --size <"$job.lacks" | sed 's/^/waggle size /' >>"$job.facts"
}
