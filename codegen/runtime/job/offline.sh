# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Nodes that may be offline, by deployment.optional or --allow-unreachable.

# is_excused: after a failed login, whether the node is offline and may be. An error that
# is not known to mean that is a failure.
is_excused() {
	[ -n "$node_may_be_offline" ] && [ "$login_failure" = silence ]
}

# end_unreached: ends a job whose login failed before any change.
end_unreached() {
	[ -z "$node_may_be_offline" ] || is_excused || end_job failed "it is not offline, but the login failed: $(name_refuser)"
	end_job unreachable "$trouble"
}

# name_refuser: prints the trouble without "no answer", but with the jump host if that has refused.
name_refuser() {
	case $trouble in "no answer from "*) say "${trouble#no answer from }" ;; *) say "${trouble#no answer*: }" ;; esac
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
