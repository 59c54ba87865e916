# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The survey: looking at every node without changing any. It serves --dry-run,
# --confirm, and the checks for a stale plan and for the deployer's own reboot.

# review_steps [HINT]: shows the steps and asks, as the flags say, and ends a dry run. With HINT,
# a run that one node would refuse begins on none.
review_steps() {
	local surveys
	surveys=$dry_run$confirm$plan_id${1-}
	[ -z "$surveys" ] || survey
	[ -z "$dry_run$confirm" ] || show_preview
	[ -z "$dry_run" ] || exit 0
	[ $# -eq 0 ] || refuse_conflicts "$1"
	check_own_reboot "$surveys"
	[ -z "$confirm" ] || ask_to_go_on
}

# survey: looks, and refuses a stale plan.
survey() {
	local surveyed more_members hold warning_line
	[ -e "$work/idle" ] || look_at_all
	find_held_nodes
	[ -z "$stopping" ] || exit "${interrupted:-2}"
	while read -r surveyed; do
		load_node "$surveyed"
		load_record decision "$job.decision" || refuse "$node_label: the look at this node was cut short"
		more_members=''
		if [ -s "$job.held" ] && IFS= read -r hold <"$job.held"; then
			to_json "$hold"
			more_members=",\"held\":$json"
		fi
		if [ -n "$events" ] && [ -s "$work/idle" ] && grep -qxF -e "$node_label" "$work/idle"; then
			more_members="$more_members,\"idle\":true"
		fi
		record_event look "\"node\":$node_json,\"look\":${look%?}$more_members}"
	done <"$work/selected"
	[ -z "$events" ] || [ ! -e "$work/warnings" ] || while IFS= read -r warning_line; do
		to_json "$warning_line"
		record_event warning "\"text\":$json"
	done <"$work/warnings"
	if [ -s "$work/stale" ]; then
		sed 's/^/error: /' "$work/stale" >&2
		say "hint: no node was changed; make a new plan" >&2
		exit 2
	fi
}

look_at_all() {
	say "Looking at the nodes" >&2
	run_pool survey "$work/selected"
	[ -z "$stopping" ] || exit "${interrupted:-2}"
}

# show_preview: prints what the survey found, layer by layer.
show_preview() {
	show_waves | run_awk text fields records goals columns warnings preview -- "is_verbose=$verbose" "node_count=$run_size" "$work/names" is_note=1 -
}

# ask_to_go_on: refuses unless the user agrees.
ask_to_go_on() {
	is_agreed "Take these steps?" || refuse "not confirmed; no node was changed"
}

# is_agreed QUESTION
is_agreed() {
	local consent
	printf '%s [y/N] ' "$1" >&2
	read -r consent || consent=''
	case $consent in [Yy] | [Yy][Ee][Ss]) ;; *) return 1 ;; esac
}

# refuse_conflicts HINT
refuse_conflicts() {
	[ -s "$work/conflicts" ] || return 0
	cat "$work/conflicts" >&2
	say "hint: no node was changed; $1" >&2
	exit 2
}

# find_held_nodes: leaves in V.held why a limit would hold that node back.
find_held_nodes() {
	local weighed
	[ -s "$work/limited" ] || return 0
	while read -r surveyed; do
		load_node "$surveyed"
		for weighed in $node_limits; do say "$weighed"; done
	done <"$work/limited" | sort -u | while read -r weighed; do
		load_limit "$weighed"
		say "$limit_members"
	done | tr ' ' '\n' | sort -u >"$work/members"
	run_pool standing "$work/members"
	while read -r surveyed; do
		load_node "$surveyed"
		explain_hold >"$job.held"
	done <"$work/limited"
}
