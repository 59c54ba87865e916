# shellcheck shell=sh disable=SC2034,SC2154
# Requests that change the node's system.

# need_folder PATH: makes it. Most are there already, and a test takes no process.
need_folder() {
	[ -d "$1" ] || mkdir -p "$1"
}

# record [NAME TEXT]...: writes records that must outlast a power cut.
record() {
	need_folder "$state" || return
	written=''
	while [ $# -gt 0 ]; do
		printf '%s\n' "$2" >"$state/$1" || return
		written="$written $state/$1"
		shift 2
	done
	# shellcheck disable=SC2086 # plain paths
	sync $written "$state" 2>/dev/null || :
}

# request_hold SYSTEM: roots a system that is about to arrive. There is one such
# root, and the next activation removes it.
request_hold() {
	need_folder "${incoming%/*}" && ln -sfn "$1" "$incoming"
}

# request_tools PATH...: roots the paths that checks and hooks name, in the place
# of an earlier deploy's, and says which are lacking.
request_tools() {
	rm -rf "${incoming%/*}/waggle-tools" && mkdir -p "${incoming%/*}/waggle-tools" || return
	for tool; do
		ln -sfn "$tool" "${incoming%/*}/waggle-tools/${tool##*/}" || return
		nix-store --check-validity "$tool" 2>/dev/null || fact tool "$tool"
	done
}

# request_build DERIVATION SUBSTITUTE: builds the system here.
request_build() {
	if [ -n "$2" ]; then set -- "$1"; else set -- "$1" --option substitute false; fi
	nix-store --realise --no-gc-warning "$@" >/dev/null
}

# request_profile SYSTEM: sets the profile. Until an activation has installed it,
# the boot loader does not agree with it.
request_profile() {
	record unfinished-boot "$1" && nix-env --profile "$profile" --set "$1" >&2
}

# request_reboot BOOT PLAN: reboots, unless that boot is over already.
request_reboot() {
	[ "$boot_id" = "$1" ] || return 0
	[ -z "$2" ] || record rebooted-for "$2 $boot_id" || return
	reboot >&2
}
