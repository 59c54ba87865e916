# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Going ahead of one's turn. Where the order may give way, a member that is out of service goes
# before the node that it waits for, if that node can only wait for its repair. Those that wait for
# the member are still released no sooner than its own turn has come.
#
# A member's entry in the table "course" is one of these:
#
#   due      its turn has come
#   ahead    it has been started before that
#   ended    and has ended too; release's arguments follow
#   passed   and then its turn has come; the arguments follow too

# note_holders 'VERTEX MEMBER...': notes the members for whose repair a job is deferred.
note_holders() {
	remember holders "${1%% *}" "${1#* }"
}

# send_holders_ahead VERTICES: starts the holders of those nodes, if they still wait for their turn. Fails if none does.
send_holders_ahead() {
	local held holder_vertex holder_awaits sent_any
	[ -n "$run_spares" ] || return 1
	sent_any=''
	for held in $1; do
		recall holders "$held"
		for holder_vertex in $recalled; do
			recall course "$holder_vertex"
			[ -z "$recalled" ] || continue
			# A member that is not selected has no edges.
			read -r _ holder_awaits _ 2>/dev/null <"$work/$holder_vertex.edges" || continue
			[ "$holder_awaits" -gt 0 ] || continue
			load_node "$holder_vertex"
			say "$node_label${tab}goes ahead of its turn, since a limit holds others back until it is repaired" >&2
			remember course "$holder_vertex" ahead
			enqueue "$holder_vertex" 0
			sent_any=yes
		done
	done
	[ -n "$sent_any" ]
}

# note_due VERTEX: notes that its turn has come. Fails if its job is under way already.
note_due() {
	[ -n "$run_spares" ] || return 0
	recall course "$1"
	case $recalled in
	ended*) remember course "$1" "passed${recalled#ended}" ;;
	*) remember course "$1" due ;;
	esac
	[ "$recalled" != ahead ]
}

# has_ended_ahead VERTEX BLOCKER [changed]: whether it has ended before its turn. If so, keeps the rest for then.
has_ended_ahead() {
	[ -n "$run_spares" ] || return 1
	recall course "$1"
	[ "$recalled" = ahead ] && remember course "$1" "ended '$2' ${3-}"
}

# pass_over VERTEX BLOCKER: if it has ended before its turn, releases those that wait for it.
pass_over() {
	[ -n "$run_spares" ] || return 1
	recall course "$1"
	case $recalled in passed*) ;; *) return 1 ;; esac
	eval "set -- \"\$@\" ${recalled#passed}"
	release "$1" "${2:-$3}" ${4:+"$4"}
	return 0
}
