# shellcheck shell=sh disable=SC2034,SC2154
# Where a session keeps its state on the node.

# choose_state [KEY]: sets where the session keeps things. With KEY they are one profile's, and
# else the system's. A user other than root has a folder for the lock and the books, which are
# the record, the history and the ledger. With those, such a login may still upload keys.
choose_state() {
	state=/nix/var/waggle/v2 roots=/nix/var/nix/gcroots own_folder=''
	[ -w "$boot_folder" ] || own_folder=${HOME:+$HOME/.local/state/waggle}
	books=${own_folder:-$state}
	if [ $# -gt 0 ]; then
		state=$books/profiles/$1 roots=$roots/waggle-profiles/$1
		books=$state
		[ -z "$own_folder" ] || roots=$state/roots
	fi
	incoming=$roots/waggle-incoming
}
