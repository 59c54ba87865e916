# shellcheck shell=sh disable=SC2034,SC2154
# The survey: looking at every node without changing any. It serves --dry-run,
# --confirm, and the checks for a stale plan and for the deployer's own reboot.

# survey: looks, and refuses a stale plan.
survey() {
	say "Looking at the nodes" >&2
	run_pool survey "$work/selected"
	find_held_nodes
	[ -z "$interrupted" ] || exit "$interrupted"
	[ -z "$stopping" ] || exit 2
	while read -r vertex; do
		load_node "$vertex"
		[ -s "$job.preview" ] || refuse "$node_label: the look at this node was cut short"
		[ -e "$job.look" ] || continue
		IFS= read -r look <"$job.look"
		if [ -s "$job.held" ] && IFS= read -r held_back <"$job.held"; then
			to_json "$held_back"
			look="${look%?},\"held\":$json}"
		fi
		record_event look "\"node\":$node_json,\"look\":$look"
	done <"$work/selected"
	[ -z "$events" ] || [ ! -e "$work/warnings" ] || while IFS= read -r line; do
		to_json "$line"
		record_event warning "\"text\":$json"
	done <"$work/warnings"
	if [ -s "$work/stale" ]; then
		sed 's/^/error: /' "$work/stale" >&2
		say "hint: no node was changed; make a new plan" >&2
		exit 2
	fi
}

# survey_node: the worker of a survey. compare.awk leaves its findings in files.
survey_node() {
	begin_job
	own_reboot=''
	if [ -n "$node_failure" ]; then
		say "waggle broken $node_failure" >"$job.facts"
	elif ! connect; then
		say "waggle unreachable $trouble" >"$job.facts"
	elif ! look_at_node; then
		case $reply in
		failed | refused) say "waggle broken $trouble${newline}waggle advice $advice" ;;
		*) say "waggle unreachable $trouble" ;;
		esac >"$job.facts"
	elif [ -n "$dry_run$confirm" ] && [ -n "$node_system" ] && [ "$seen_running" != "$node_system" ]; then
		list_closures || say "the closures cannot be listed, so no package changes are shown"
	fi
	leave_node
	compare || return
	[ "$verdict" != stale ] || say "$node_label: $problem" >>"$work/stale"
	[ -z "$disturbs" ] || [ -z "$node_limits" ] || [ -z "$dry_run$confirm" ] || say "$node" >>"$work/limited"
	[ -z "$own_reboot" ] || say "$node" >"$work/self"
}

# list_closures: adds the old and new closures to $job.facts, and the sizes of
# the paths that the node lacks.
list_closures() {
	closure=''
	if [ -z "$seen_present" ]; then
		[ -z "$node_derivation" ] || return 0
		closure=$(nix-store --query --requisites "$node_system") || return
	fi
	insist 300 user closures "$node_system" "$closure" || return
	cat "$job.answer" >>"$job.facts"
	sed -n 's/^waggle lacks //p' "$job.answer" >"$job.lacks"
	[ -s "$job.lacks" ] || return 0
	xargs nix-store --query --size <"$job.lacks" | sed 's/^/waggle size /' >>"$job.facts"
}

# show_preview: prints what the survey found, layer by layer.
show_preview() {
	run_awk text preview -- "$work/names"
}

# ask_to_go_on: refuses unless the user agrees.
ask_to_go_on() {
	printf 'Take these steps? [y/N] ' >&2
	read -r answer || answer=''
	case $answer in
	[Yy] | [Yy][Ee][Ss]) ;;
	*) refuse "not confirmed; no node was changed" ;;
	esac
}
