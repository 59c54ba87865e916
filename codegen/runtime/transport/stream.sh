# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The stream of a copy. It goes over the job's own session, and node/common/copying/receive.sh is
# its other end. It carries a manifest with each path's references, hash and signatures,
# and then the archives. Both come from this machine's "nix-store --serve".
#
#   a line      nothing, or the quoted arguments with which the node takes the lock once all has arrived
#   a line      the commands with which the node dumps the bases of deltas from its own store
#   a line      a deadline, and the commands that dump paths from its site's store
#   slices      each a line "OLD PACKED" and then PACKED bytes. They unpack to the next part of the
#               manifest and the archives, with the next OLD bytes of the bases as their reference.
#   "end"

# describe_lacking: describes the paths that the node has just named, in $job.described.
# Sets is_bulky if they are enough to repay the work of deltas, slices and a site.
describe_lacking() {
	local path lacking_kib
	find_fact unpacks
	is_bulky='' codec=$fact_text
	for path in $seen_lacks; do
		say "$path"
		[ -z "$verbose" ] || say "copying path '$path'" >&5
	done 5>&1 >"$job.lacks"
	{ run_awk wire queries -- "$job.lacks" | ask_own_store | od -An -v -to1 | run_awk wire described -- "paths=$job.lacks"; } \
		>"$job.described" 2>"$job.said" && read -r _ lacking_kib lacking_bytes <"$job.described" || return
	[ "$lacking_kib" -lt "$bulky_kib" ] || is_bulky=yes
}

# send_described BASES NEARBY SHARING LOCK: sends those paths, and sets reply. The first two are
# files for slices.awk, or empty. With SHARING, other jobs use the slices that this one packs.
send_described() {
	[ -n "$codec" ] || set -- '' "$2" '' "$4"
	follow_up "$forever" pack_stream "$@" && return
	# A stream that stopped here is the cause of what the node says, not its result.
	if grep -v 'Broken pipe' "$job.packing" >"$job.fault" && [ "$reply" = failed ]; then
		tee "$job.said" <"$job.fault"
	fi
	return 1
}

# pack_stream BASES NEARBY SHARING LOCK: prints the stream. One that fails still ends in good form.
# What goes wrong is told last, when the slices no longer fill the disk that has to take it.
pack_stream() {
	local packing_faults
	say "$4"
	{ packing_faults=$(pack_archives "$@" 2>&1 >&4 4>&- || has_room_to_write || say "cannot write to $work; set TMPDIR to a folder with more room"); } 4>&1
	rm -f "$job.slice" "$job.base" "$job.packed" "$job.plain"
	[ -z "$packing_faults" ] || say "$packing_faults" >&2
	say end
}

pack_archives() {
	if ! lay_out_stream "$1" "$2"; then
		say "$newline"
		return 1
	fi
	cat "$job.opening" || return
	if [ -n "$is_bulky" ]; then pack_in_slices "$3"; else pack_at_once; fi
}

lay_out_stream() {
	if [ -n "$is_bulky" ]; then
		sort "$job.described" | run_awk wire namesakes slices -- "job=$job" "bases=$1" "nearby=$2"
	else
		run_awk wire namesakes slices -- "job=$job" "$job.described"
	fi
}

# pack_at_once: prints a small copy as one slice.
pack_at_once() {
	{ cat "$job.manifest" && ask_own_store <"$job.new"; } | pack_plainly >"$job.packed" &&
		send_slice "$job.packed" 0 "$lacking_bytes" "$(wc -c <"$job.packed")" 0
}

# pack_in_slices SHARING: prints the manifest's slice, and then the archives'.
pack_in_slices() {
	ask_own_store <"$job.new" | {
		take_bytes 16 "$job.slice" && cat "$job.manifest" "$job.slice" | pack_plainly >"$job.packed" &&
			send_slice "$job.packed" 0 0 "$(wc -c <"$job.packed")" 0 || exit
		ask_own_store <"$job.old" 5<&- | { take_bytes 16 "$job.base" && send_slices "$1" 6<&0 <"$job.slices"; }
	} 5<&0
}

# ask_own_store: prints this machine's answers to the commands that it reads, as formats. read would take them byte by byte.
ask_own_store() {
	local format
	# shellcheck disable=SC2013 # they have no spaces
	for format in $(cat); do
		# shellcheck disable=SC2059 # a format is how a shell writes any byte
		printf "$format" || exit
	done | shielded nix-store --serve
}
