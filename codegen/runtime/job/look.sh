# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Looking: gathering the facts of a node, for decide to choose its steps.

# look_and_decide [LOOKED]: fails the node if it must not be changed. If LOOKED is set, the
# node's last answer is the look.
# shellcheck disable=SC2120
look_and_decide() {
	begin_step look
	look_at_node "${1-}" || fail "$trouble"
	# An activation whose deployer has died may be about to end.
	if was_seen busy && moves_systems; then
		say "waiting for an earlier activation to end"
		insist $((login_patience + 10)) root await "$login_patience" || fail "$trouble"
		look_at_node || fail "$trouble"
	fi
	read_found
	note_bases "$seen_running" "$seen_profile"
	decide_fully || fail "cannot compare the node's state with its system"
	[ -z "$lacks_room" ] || fail_for_room "$problem" "$remedy"
	case $verdict in
	conflict | stale)
		set_advice "$remedy"
		fail "$problem"
		;;
	held)
		begin_step hold
		set_advice "$remedy"
		end_job skipped "$problem"
		;;
	esac
	lodge_owner
}

# decide_fully: decides, and does so again with the facts that only the decision shows to be needed.
decide_fully() {
	decide || return
	if has_step reboot && [ "$mode" != back ] && { [ -n "$wants_lock" ] || [ "$run_pool" = survey ]; } && gather_mates_holds; then
		decide || return
	fi
	for _ in running installed; do
		[ -n "$unjudged" ] || return 0
		# shellcheck disable=SC2086 # plain words
		judge_commit $unjudged
		decide || return
	done
	[ -z "$unjudged" ]
}

# look_at_node [LOOKED]: leaves what the node is, and what it should be, in $job.facts.
look_at_node() {
	local looks_as
	looks_as=root
	[ -z "$aim_unprivileged" ] || looks_as=$node_reader
	if [ -z "${1-}" ]; then
		gather_extras || return
		name_target
		insist 120 "$looks_as" look "$looked_for" "$run_id" || return
	fi
	if [ "$aim_boots" = installed ]; then
		find_fact installed
		plan_for "$fact_text"
	fi
	if was_seen kept-keys && [ -n "$aim_old_keys" ]; then note_old_keys; fi
	set_trouble "cannot write to $work"
	{ cat "$job.extras" "$job.answer" && tell_deployers_facts; } >"$job.facts" || return
	[ -n "$node_system" ] || return 0
	if was_seen present; then
		measure_room there || return
	elif [ -z "$aim_builds" ]; then
		look_here request_describe "$looked_for" && measure_room here || return
	fi
	if [ -n "$aim_keeps_unknown" ] && [ -n "$seen_profile" ] && ! nix-store --check-validity "$seen_profile" 2>/dev/null; then
		say "waggle unknown-profile yes" >>"$job.facts"
	fi
}

# gather_extras: leaves in $job.extras the facts that take a request of their own, and that few runs need.
gather_extras() {
	set_trouble "cannot write to $work"
	true >"$job.extras" || return
	if [ -n "$aim_profile" ] && [ "$aim_profile $aim_boots" != "$node_system $node_system" ]; then
		gather "$job.extras" gone "$aim_profile" "$aim_boots" || return
	fi
	if [ "$run_pool" = survey ] && [ -n "$waves$canary" ]; then
		gather "$job.extras" release || return
	fi
	[ "$aim_keys" = replace ] || return 0
	if [ "$run_pool" = survey ] || [ -n "$aim_prunes" ]; then
		find_leftovers "$job.extras" || return
	fi
	# Keys are compared for a preview, for the sizes of waves, and to hold a node to a plan.
	if [ "$run_pool" = survey ]; then
		[ -z "$dry_run$confirm$plan_id$waves$canary" ] || compare_keys "$job.extras"
	elif [ -n "$all_keys_sent" ] && [ -e "$job.expected" ]; then
		compare_keys "$job.extras"
	fi
}

# tell_deployers_facts: what only this side knows of the node in the last answer. The record may hold
# any of a part's own names, since the shown one changes when its node gains or loses a system.
tell_deployers_facts() {
	[ "$seen_boot" != "$own_boot" ] || say "waggle deployer yes" || return
	[ -z "$new_keys" ] || say "waggle new-keys yes" || return
	! was_seen hold || tell_own_flag own-flag || return
	[ -n "$seen_name" ] || return 0
	case $node_own_names in *"$newline$seen_name$newline"*) return 0 ;; esac
	if grep -qxF -- "$seen_name" "$work/hive-names"; then say "waggle other-name in-hive"; else say "waggle other-name gone"; fi
}

# name_target: sets looked_for to the system that a look is about.
name_target() {
	looked_for=$node_system
	if [ -n "$node_system" ] && [ -n "$aim_specialisation" ]; then
		looked_for=$node_system/specialisation/$aim_specialisation
	fi
	[ "$aim_boots" != installed ] || looked_for=installed
}

# look_here FUNCTION ARGUMENT...: adds the facts that a function of the node's program
# gives of a system that only the deployer has.
look_here() {
	(
		set +f
		recall session "$node_kind"
		eval "$recalled${newline}begin_session waggle$node_target"
		recall requests "$node_kind"
		eval "$recalled" || exit
		recall seldom "$node_kind"
		eval "$recalled" && "$@"
	) >>"$job.facts"
}

# survey_node: the worker of a survey. It leaves its decision in a file, and under --confirm holds the node to it.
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
	decide_fully && say "$decision_line" >"$job.decision" || return
	if [ -n "$confirm" ] && [ ! -e "$job.expected" ]; then
		say "$decision_line" >"$job.expected" || rm -f "$job.decision"
	fi
	[ "$verdict" != conflict ] || say "error: $node_label: $problem${remedy:+${newline}hint: $remedy}" >>"$work/conflicts"
	[ "$verdict" != stale ] || say "$node_label: $problem" >>"$work/stale"
	if [ -n "$disturbs" ] && [ -n "$node_limits" ] && [ -n "$dry_run$confirm" ]; then
		say "$node" >>"$work/limited"
	fi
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
	! lacks_owner || {
		say "waggle unreachable the user $node_owner does not exist yet" >"$job.facts"; return
	}
	case $reply in
	failed | refused) say "waggle broken $trouble${newline}waggle advice $advice" >"$job.facts" ;;
	*) if has_gone_away; then tell_unreached; else say "waggle unreachable $trouble" >"$job.facts"; fi ;;
	esac
}

# list_closures: adds the old and new closures and contents to $job.facts, and the sizes
# of the paths that the node lacks.
list_closures() {
	local new_closure
	new_closure=''
	if ! was_seen present; then
		[ -z "$aim_builds" ] || return 0
		list_closure "$node_system" && new_closure=$closure || return
		look_here tell_contents target "$node_system" || return
	fi
	insist 300 "$node_reader" closures "$node_system" "$new_closure" || return
	cat "$job.answer" >>"$job.facts"
	sed -n 's/^waggle lacks //p' "$job.answer" >"$job.lacks"
	[ -s "$job.lacks" ] || return 0
	xargs nix-store --query --size <"$job.lacks" | sed 's/^/waggle size /' >>"$job.facts"
}
