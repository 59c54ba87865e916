# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Mates: the other parts on a machine, selected or not. A reboot takes them down too, so the node that has
# rebooted is done only when each has its keys, has been activated again, and passes its checks.

step_parts() {
	revive_mates || fail "$trouble"
}

# revive_mates: on failure sets trouble. A mate that ends in "?" has a job in this wave, and if that is still to come, it sees to all this.
revive_mates() {
	local mate mate_status mate_cause
	for mate in $node_mates; do
		case $mate in *\?) [ -e "$work/${mate%?}.judged" ] || continue ;; esac
		mate=${mate%\?}
		# The profiles of root have the system's lock.
		finish_session
		true >"$job-$mate.ended"
		(revive_mate "$mate")
		leave_if_abandoned
		read -r mate_status mate_cause <"$job-$mate.ended" || mate_status=failed mate_cause="its job was cut short"
		case $mate_status in done | unchanged) continue ;; esac
		set_trouble "$(load_node "$mate" && say "$node_label"), on the same machine, has not come back: $mate_cause"
		return 1
	done
}

# revive_mate VERTEX: makes this subshell a job on that part.
revive_mate() {
	set -- "$1" "${aim_keys:+wiped}"
	load_visit "$1" "$job-$1"
	say "seeing to $node_label"
	join_fields aim goal=reboot boots=installed reboot=never passes_holds=yes "keys=$2" "extras=${2:+${node_keys:+early-keys keys}} ${node_checks:+health}"
	give_node_aim "$record_line"
	begin_job
	connect || fail "$trouble"
	# The system that makes its user may never have been deployed.
	if ! insist 60 root links && lacks_owner; then end_job unchanged ''; fi
	reach_aim
}
