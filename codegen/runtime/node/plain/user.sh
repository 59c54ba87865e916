# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# What a user's profile needs beyond its package.

# tell_if_activated_elsewhere: in a shared home, the links also show what other machines have done.
tell_if_activated_elsewhere() {
	# shellcheck disable=SC3013
	if [ ! "$state/succeeded" -ef "$installed" ] && is_home_shared; then
		fact reactivate "its home is shared, and it has not been activated on this machine"
	fi
}

# prepare_user: has home-manager go on in the state folder in which it finds its last
# generation, and notes this login's for find_user_state.
prepare_user() {
	if [ -e "$asked_system/home-files" ] && [ "$home_state" != "$login_state" ]; then export XDG_STATE_HOME="$home_state"; fi
	[ "$asked_action" != dry-activate ] || return 0
	if [ "$login_state" != "$HOME/.local/state" ] && ! grep -qsxF -e "$login_state" "$state/state-homes"; then
		printf '%s\n' "$login_state" >>"$state/state-homes" || return
	fi
	# A generation is a root only on the machine that has made it.
	! is_home_shared || add_root "$roots/waggle-activated" "$asked_system"
}
