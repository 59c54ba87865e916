# shellcheck shell=sh disable=SC2034,SC2154
# Nodes that may be offline, by deployment.optional or --allow-unreachable.

# is_excused: after a failed login, whether the node is offline and may be. A machine that
# answers with another host key, or refuses this user, is not offline.
is_excused() {
	case $trouble in *"ost key"* | *"Permission denied"*) return 1 ;; esac
	[ -n "$node_may_be_offline" ]
}

# end_unreached: ends a job whose login failed before any change.
end_unreached() {
	[ -z "$node_may_be_offline" ] || is_excused || end_job failed "it is not offline, but the login failed: ${trouble#no answer*: }"
	end_job unreachable "$trouble"
}

# has_gone_away: after a failure, whether its cause is that such a node has gone offline.
# Silence alone may be a request that hangs, so a new login has to fail too.
has_gone_away() {
	[ -n "$node_may_be_offline" ] && [ ! -e "$work/abandoned" ] || return 1
	case $reply in lost | late) ;; *) return 1 ;; esac
	give_up_lock
	disconnect
	! connect && is_excused
}
