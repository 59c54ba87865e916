# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The user whom the session runs as.

# enter_home: sudo may have kept the caller's HOME, and a folder that this user cannot read.
enter_home() {
	USER=$(id -un)
	case $USER in '' | *[!A-Za-z0-9._@-]*) ;; *) eval "HOME=~$USER" ;; esac
	export HOME USER LOGNAME="$USER" PATH="$PATH:$HOME/.nix-profile/bin"
	login_state=${XDG_STATE_HOME:-$HOME/.local/state} per_user=/nix/var/nix/profiles/per-user/$USER
	join_user_manager
	cd "$HOME" || cd / || return
}

# find_current_home: sets current_home to the link that home-manager's activation writes last, and
# home_state to the state folder that it is in.
find_current_home() {
	find_user_state home-manager/gcroots/current-home nix/profiles/home-manager
	home_state=$user_state current_home=$user_state/home-manager/gcroots/current-home
}

# find_user_state LINK...: sets user_state to the state folder that has the first of these links.
# A deploy may change the XDG_STATE_HOME of the next login, so every folder that has been in use
# counts. If several have the link, the newest wins.
find_user_state() {
	local sought earlier_state
	for sought; do
		user_state=''
		weigh_user_state "$login_state"
		weigh_user_state "$HOME/.local/state"
		if [ -r "$state/state-homes" ]; then
			while IFS= read -r earlier_state; do weigh_user_state "$earlier_state"; done <"$state/state-homes"
		fi
		[ -z "$user_state" ] || return 0
	done
	user_state=$login_state
}

weigh_user_state() {
	[ -e "$1/$sought" ] && [ "$1" != "$user_state" ] || return 0
	# Unlike test, ls compares the times of the links themselves.
	# shellcheck disable=SC2012
	if [ -z "$user_state" ] || [ "$(ls -dt "$1/$sought" "$user_state/$sought" | head -n 1)" = "$1/$sought" ]; then
		user_state=$1
	fi
}
