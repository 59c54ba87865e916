# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Room: the figures by which decide/room.awk tells whether a change fits. A rough sum comes first, so
# that a node with room to spare is asked nothing more.

# measure_room here|there: adds them to $job.facts, for a system that this machine has, or the node. The look stays the last answer.
measure_room() {
	find_fact boot-size "$job.facts"
	if is_count "${fact_text##* }" && is_beyond $(((${fact_text##* } + 1023) / 1024)) boot; then
		[ "$1" = there ] || look_here tell_kernels "$node_system" || return
		find_fact kernels "$job.facts"
		gather_aside boot_room "$node_system" "$fact_text" || return
	fi
	[ "$1" = there ] || measure_store
}

measure_store() {
	local needs
	list_closure "$node_system" 2>/dev/null && is_beyond "$(print_size_of "$closure")" store || return 0
	cat "$job.answer" >"$job.aside" && insist 300 "$node_reader" lacking "$closure" || return
	needs=$(print_size_of "$seen_lacks")
	take_back_answer
	add_fact "$job.facts" "store-needs $needs"
	! is_beyond "$needs" store || gather_aside store_room
}

# is_beyond KIB store|boot: whether the look has shown less room there.
is_beyond() {
	find_fact "$2-free" "$job.facts" && is_count "$fact_text" && [ "$1" -gt "$fact_text" ]
}

# print_size_of PATHS: in KiB.
print_size_of() {
	say "$1" | xargs nix-store --query --size | awk '{ sum += $1 } END { printf "%.0f\n", sum / 1024 }'
}

gather_aside() {
	cat "$job.answer" >"$job.aside" && gather "$job.facts" "$@" && take_back_answer
}

take_back_answer() {
	mv -f "$job.aside" "$job.answer" && read_facts
}

# fail_for_room CAUSE REMEDY: a copy ahead of its turn that ends so stops the run.
fail_for_room() {
	[ "$run_pool" != push ] || say "error: $node_label: $1${2:+${newline}hint: $2}" >>"$work/conflicts"
	set_advice "$2"
	fail "$1"
}

# fail_copy: for one that may have run out of room after all.
fail_copy() {
	grep -q 'No space left on device' "$job.said" || fail "$trouble"
	set -- "$trouble"
	if connect; then just_ask 120 "$node_reader" store_room >/dev/null; fi
	find_fact store-remedy
	fail_for_room "$1" "$fact_text"
}
