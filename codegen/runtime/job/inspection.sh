# shellcheck shell=sh disable=SC2034,SC2154
# Inspection: the workers of status and history, which change nothing on a node.

# inspect_node: leaves the node's facts in $job.facts, and for an event in $job.found.
inspect_node() {
	begin_job
	if ! connect; then
		tell_unreached
	elif ! { : >"$job.facts" && gather history && { [ "$goal" != status ] || gather_state; }; }; then
		tell_unread
	fi
	leave_node
	export WAGGLE_JOB="$job" WAGGLE_GOAL="$goal" WAGGLE_SYSTEM="$node_system" WAGGLE_LABEL="$node_label" WAGGLE_SECOND_NAME="$node_second_name" WAGGLE_VARIANT="$node_specialisation"
	weigh_facts findings >"$job.found"
}

# gather REQUEST [ARGUMENT...]: adds its facts to the node's.
gather() {
	insist 120 root "$@" || return
	cat "$job.answer" >>"$job.facts" || leave_job "cannot write to $work"
}

# add_fact TEXT
add_fact() {
	say "waggle $1" >>"$job.facts" || leave_job "cannot write to $work"
}

gather_state() {
	gather look installed "$run_id" || return
	use_recorded_checks
	gather failing || return
	while next_check; do
		hear_check && continue
		case $reply in failed | late) add_fact "failing-check $check_label" ;; *) return 1 ;; esac
	done
	[ -z "$send_keys" ] || gather_keys
}

# gather_keys: compares the keys by their digests, and so sends none.
gather_keys() {
	compared=''
	for compared_key in $node_keys; do
		locate_key "$compared_key"
		add_fact "key-name $compared_key $key_label"
		if prepare_key "$compared_key"; then
			quote_all "$key_path" "$key_user" "$key_group" "$key_mode" "$digest" "$compared_key" "$key_size"
			compared=$compared$words
		else
			flatten "$trouble"
			add_fact "key-fault $compared_key unread $flat"
		fi
	done
	[ -z "$compared" ] || eval "gather compare $compared" || return
	find_leftovers && cat "$job.leftovers" >>"$job.facts"
}
