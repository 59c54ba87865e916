# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Where a session keeps its state on the node.

# choose_state [KEY]: sets the folders for the state and the roots, and the lock's file. With KEY
# they are one profile's, and else the system's. record_folder holds the record, the history and
# the ledger. It is apart from the state only for a login that uploads a system's keys without root.
choose_state() {
	state=/nix/var/waggle/v2 roots=/nix/var/nix/gcroots lock=$boot_folder/waggle.lock
	subfolder=${1:+/profiles/$1} user_folder='' is_homeless=''
	if [ -w "$boot_folder" ] || [ -z "${HOME-}" ]; then
		state=$state$subfolder roots=$roots${1:+/waggle-profiles/$1}
		record_folder=$state
	else
		find_user_folder
		find_record_folder
		[ -z "$subfolder" ] || state=$record_folder roots=$record_folder/roots
	fi
	incoming=$roots/waggle-incoming
}

# find_user_folder: sets user_folder, to one in the home or else to one among the user's profiles.
find_user_folder() {
	local nearest_folder spare_folder
	user_folder=$HOME/.local/state/waggle
	nearest_folder=$user_folder
	while [ ! -d "$nearest_folder/" ]; do nearest_folder=${nearest_folder%/*}; done
	spare_folder=/nix/var/nix/profiles/per-user/${USER-}/.waggle
	if [ ! -w "$nearest_folder/" ] || [ -d "$spare_folder" ]; then
		user_folder=$spare_folder is_homeless=yes
	fi
}

# find_record_folder: several machines may mount one home, so each has a folder there. It stays with
# the machine when that gets another name or id. Earlier releases wrote straight into user_folder.
find_record_folder() {
	local machine_folder
	read_identity
	record_folder=$user_folder/machines/$host_name-$machine
	lock=$record_folder/lock record_folder=$record_folder$subfolder
	[ ! -e "$record_folder/record" ] || return 0
	for machine_folder in "$user_folder"/machines/* "$user_folder"; do
		if is_own_folder "$machine_folder$subfolder"; then
			record_folder=$machine_folder$subfolder
			return 0
		fi
	done
}

# is_home_shared: whether another machine has deployed this profile in the same home.
is_home_shared() {
	local machine_folder
	[ -n "$user_folder" ] || return 1
	for machine_folder in "$user_folder"/machines/* "$user_folder"; do
		if [ "$machine_folder$subfolder" != "$record_folder" ] && [ -e "$machine_folder$subfolder/record" ]; then
			return 0
		fi
	done
	return 1
}
