# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Bases: a delta needs the node's system on this machine too, so the last one that each
# node was given keeps a garbage-collector root here.

# keep_bases: replaces the folder of those roots by one that has this run's systems too.
# A failure only costs the next run its deltas.
keep_bases() {
	local base_folder new_bases base base_list
	[ -n "$use_deltas" ] && [ -n "$compressor" ] && [ -z "$local_run" ] && [ -s "$work/deployed" ] &&
		[ -n "${XDG_STATE_HOME-}${HOME-}" ] || return 0
	base_folder=${XDG_STATE_HOME:-$HOME/.local/state}/waggle/bases
	set +f
	set -- "$base_folder"/*/list
	set -f
	[ -e "$1" ] || shift
	read_clock
	cat "$@" </dev/null | run_awk text bases -- "today=$((${now%.*} / 86400))" >"$work/bases" || return 0
	new_bases=$base_folder/$run_id
	(umask 077 && mkdir -p -- "$new_bases") || return 0
	# A node that builds its own system has one that is not here.
	if while read -r _ base _; do [ ! -e "$base" ] || say "$base"; done <"$work/bases" |
		shielded xargs nix-store --realise --option substitute false --indirect --add-root "$new_bases/system" >/dev/null &&
		cat "$work/bases" >"$new_bases/list"; then
		for base_list; do rm -rf -- "${base_list%/list}"; done
	else
		rm -rf -- "$new_bases"
	fi
} 2>/dev/null
