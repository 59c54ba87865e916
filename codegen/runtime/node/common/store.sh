# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Requests about the node's store.

received=''

# note_received SYSTEM: this session has just seen it whole and rooted.
note_received() {
	received=${1:-$received}
}

# has_system SYSTEM: whether the store has it. Nix is not started for one that this session has received, and that still has its root.
has_system() {
	[ -e "$1" ] || return
	# shellcheck disable=SC3013
	{ [ "$1" = "$received" ] && [ "$incoming" -ef "$1" ]; } || nix-store --check-validity "$1" 2>/dev/null
}

# request_root SYSTEM: roots a system that is about to arrive. There is one such
# root, and the next activation removes it.
request_root() {
	add_root "$incoming" "$1"
}

# request_tools PATH...: roots the paths that checks and hooks name, in the place
# of an earlier deploy's, and says which are lacking.
request_tools() {
	local tool
	set_roots "$roots/waggle-tools" "$@" || return
	for tool; do
		nix-store --check-validity "$tool" 2>/dev/null || fact lacks "$tool"
	done
}

# request_stock RUN ROOTS PATHS: roots the paths that are about to arrive for other nodes, and
# names those of PATHS that are lacking. Roots that a killed run has left go after a day.
request_stock() {
	local stock
	stock=$roots/waggle-site
	# shellcheck disable=SC2086 # store paths
	set_roots "$stock/$1" $2 || return
	find "$stock" -mindepth 1 -maxdepth 1 -mmin +1440 -exec rm -rf {} +
	request_links
	[ -z "$3" ] || list_invalid "$3" | fact_for_each lacks
}

# request_unstock RUN: removes those roots.
request_unstock() {
	rm -rf "$roots/waggle-site/$1"
}

# tell_room FOLDER: the free KiB of the store, and of the boot loader's FOLDER if it has one.
tell_room() {
	local place free
	df -Pk /nix/store ${1:+"$1"} 2>/dev/null | {
		read -r _
		for place in store boot; do
			! read -r _ _ _ free _ || fact "$place-free" "$free"
		done
	}
}

# list_invalid PATHS: prints those that the store lacks.
list_invalid() {
	printf '%s\n' "$1" | xargs nix-store --check-validity --print-invalid
}
