# shellcheck shell=sh disable=SC2034,SC2154
# The user whom the session runs as.

# enter_home: sudo may have kept the caller's HOME, and a folder that this user cannot read.
enter_home() {
	USER=$(id -un)
	case $USER in '' | *[!A-Za-z0-9._@-]*) ;; *) eval "HOME=~$USER" ;; esac
	export HOME USER LOGNAME="$USER" PATH="$PATH:$HOME/.nix-profile/bin"
	cd "$HOME" || cd / || return
}

# settle_as KEY|'' PROFILE: chooses the folders for that profile.
settle_as() {
	choose_state ${1:+"$1"}
	profile=$2 old_state=$state
}

# find_user_profile NAME: sets user_profile to where deploy-rs would keep it, unless it is in the other place already.
find_user_profile() {
	user_profile=${XDG_STATE_HOME:-$HOME/.local/state}/nix/profiles/$1
	per_user=/nix/var/nix/profiles/per-user/$USER
	if [ "$is_wrapped:$USER:$1" = yes:root:system ]; then
		user_profile=/nix/var/nix/profiles/system
	elif [ -h "$per_user/$1" ] || { [ ! -h "$user_profile" ] && { [ "$USER" = root ] || [ -d "$per_user" ]; }; }; then
		user_profile=$per_user/$1
	fi
}

# settle_in_profile: for the profile that the hive names.
settle_in_profile() {
	if [ -n "$profile_link" ]; then
		settle_as "$(printf %s "$profile_link" | sed 's/%/%25/g; s|/|%2F|g')" "$profile_link"
	else
		find_user_profile "$profile_name"
		settle_as "$profile_name" "$user_profile"
	fi
}
