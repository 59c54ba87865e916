# shellcheck shell=sh disable=SC2034,SC2154
# The user whom the session runs as.

# enter_home: sudo may have kept the caller's HOME, and a folder that this user cannot read.
enter_home() {
	USER=$(id -un)
	case $USER in '' | *[!A-Za-z0-9._@-]*) ;; *) eval "HOME=~$USER" ;; esac
	export HOME USER LOGNAME="$USER" PATH="$PATH:$HOME/.nix-profile/bin"
	user_state=${XDG_STATE_HOME:-$HOME/.local/state}
	# home-manager's activation writes this last.
	current_home=$user_state/home-manager/gcroots/current-home
	cd "$HOME" || cd / || return
}

# settle_as KEY|'' PROFILE: chooses the folders for that profile.
settle_as() {
	choose_state ${1:+"$1"}
	profile=$2
}
