# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The link of any other profile.

settle_in() {
	enter_home
	profile=$profile_link
	if [ -z "$profile" ]; then
		choose_state "$profile_name"
		find_user_profile "$profile_name"
	else
		choose_state "$(printf %s "$profile" | sed 's/%/%25/g; s|/|%2F|g')"
		# In one of the usual places, it has the state that it would have without a profilePath.
		case ${profile%/*} in
		"$per_user" | "$login_state/nix/profiles" | "$HOME/.local/state/nix/profiles") [ -e "$state/record" ] || choose_state "${profile##*/}" ;;
		esac
	fi
	find_current_home
}

# find_user_profile NAME: sets profile to where deploy-rs would keep it, unless it is in the other place already.
find_user_profile() {
	find_user_state "nix/profiles/$1"
	profile=$user_state/nix/profiles/$1
	if [ "$is_wrapped:$USER:$1" = yes:root:system ]; then
		profile=/nix/var/nix/profiles/system
	elif [ -h "$per_user/$1" ] || [ -n "$is_homeless" ]; then
		profile=$per_user/$1
	elif [ ! -h "$profile" ] && { [ "$USER" = root ] || [ -d "$per_user" ]; }; then
		profile=$per_user/$1
	fi
}

# find_systems: the profile counts as running, but while a change is unfinished, what it held before does.
# A NixOS system counts only if the node does run it.
#
# A home that deploy-rs has wrapped tells by itself. If that profile is called home-manager, the
# activation puts the bare package there.
find_systems() {
	resolve "$profile"
	installed=$resolved specialisation=''
	if is_wrapped_home; then
		[ -e "$profile/deploy-rs-activate" ] || { name_wrapper "$profile" && installed=$resolved; }
		name_wrapper "$current_home"
	elif [ -e "$state/unfinished-boot" ]; then
		resolve "$state/origin"
	fi
	running=$resolved
	if is_nixos "$running" && ! is_current_system "$running"; then find_current_generation; fi
}

# find_current_generation: sets running to the profile's generation that the node runs, if there is one.
find_current_generation() {
	local held_system
	running=''
	for held_system in "$state/origin" "$profile"-*-link; do
		[ "$held_system" = "$state/origin" ] || is_generation "$held_system" || continue
		is_current_system "$held_system" || continue
		resolve "$held_system"
		running=$resolved
		break
	done
}

is_nixos() {
	[ -e "$1/nixos-version" ] && [ -e "$1/activate" ]
}

# is_current_system SYSTEM: whether the node runs it, or one of its specialisations. It may be in a wrapper.
is_current_system() {
	local candidate
	for candidate in "$1" "$1"/specialisation/*; do
		# shellcheck disable=SC3013
		[ ! "$candidate/activate" -ef /run/current-system/activate ] || return 0
	done
	return 1
}

is_wrapped_home() {
	[ -n "$is_wrapped" ] && [ -e "$profile/home-files" ]
}
