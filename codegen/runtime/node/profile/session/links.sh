# shellcheck shell=sh disable=SC2034,SC2154
# The link of any other profile.

settle_in() {
	enter_home
	if [ -n "$profile_link" ]; then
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

# find_systems: nothing but the marks tells what runs from what is installed, unless deploy-rs has
# wrapped a home. If that profile is called home-manager, the activation puts the bare package there.
find_systems() {
	resolve "$profile"
	running=$resolved installed=$resolved variant=''
	[ -n "$is_wrapped" ] && [ -e "$profile/home-files" ] || return 0
	[ -e "$profile/deploy-rs-activate" ] || { name_wrapper "$profile" && installed=$resolved; }
	name_wrapper "$current_home"
	running=$resolved
}
