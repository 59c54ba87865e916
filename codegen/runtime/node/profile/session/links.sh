# shellcheck shell=sh disable=SC2034,SC2154
# The link of any other profile.

settle_in() {
	enter_home
	if [ "${profile_link%/*}" = "/nix/var/nix/profiles/per-user/$USER" ] || [ "${profile_link%/*}" = "$user_state/nix/profiles" ]; then
		settle_as "${profile_link##*/}" "$profile_link"
	elif [ -n "$profile_link" ]; then
		settle_as "$(printf %s "$profile_link" | sed 's/%/%25/g; s|/|%2F|g')" "$profile_link"
	else
		find_user_profile "$profile_name"
		settle_as "$profile_name" "$user_profile"
	fi
}

# find_user_profile NAME: sets user_profile to where deploy-rs would keep it, unless it is in the other place already.
find_user_profile() {
	user_profile=$user_state/nix/profiles/$1
	per_user=/nix/var/nix/profiles/per-user/$USER
	if [ "$is_wrapped:$USER:$1" = yes:root:system ]; then
		user_profile=/nix/var/nix/profiles/system
	elif [ -h "$per_user/$1" ] || { [ ! -h "$user_profile" ] && { [ "$USER" = root ] || [ -d "$per_user" ]; }; }; then
		user_profile=$per_user/$1
	fi
}

# find_systems: the profile counts as running, but while a change is unfinished, what it held before does.
#
# A home that deploy-rs has wrapped tells by itself. If that profile is called home-manager, the
# activation puts the bare package there.
find_systems() {
	resolve "$profile"
	installed=$resolved variant=''
	if is_wrapped_home; then
		[ -e "$profile/deploy-rs-activate" ] || { name_wrapper "$profile" && installed=$resolved; }
		name_wrapper "$current_home"
	elif [ -e "$state/unfinished-boot" ]; then
		resolve "$state/origin"
	fi
	running=$resolved
}

is_wrapped_home() {
	[ -n "$is_wrapped" ] && [ -e "$profile/home-files" ]
}
