# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Inspection: the workers of status and history, which change nothing on a node.

status_node() {
	inspect_node gather_state with_state=yes
}

history_node() {
	inspect_node : with_state=
}

# inspect_node FUNCTION ASSIGNMENT: leaves the node's history and what FUNCTION gathers in $job.facts,
# and for an event in $job.found.
inspect_node() {
	begin_job
	if ! connect; then
		tell_unreached
	elif ! { : >"$job.facts" && gather history && "$1"; }; then
		tell_unread
	fi
	leave_node
	weigh_facts findings "$2" >"$job.found"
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
	tell_deployers_facts >>"$job.facts" || leave_job "cannot write to $work"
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
	local compared compared_key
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
