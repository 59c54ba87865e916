# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Slices: cutting a stream into them, and packing each once for all nodes that need it.

# send_slices SHARING: reads the lines of $job.slices, and prints those slices. The new
# archives come on descriptor 5, and their bases on 6.
send_slices() {
	local shared_slice slice_key old_bytes new_bytes packing packed used_bytes packed_bytes saved_bytes
	shared_slice=''
	while read -r slice_key old_bytes new_bytes; do
		take_bytes "$new_bytes" "$job.slice" <&5 && take_bytes "$old_bytes" "$job.base" <&6 || return
		shared_slice=$work/slices/$slice_key
		if [ -z "$1" ] || claim_slice; then
			pack_slice "$1"
			packing=$?
			[ -z "$1" ] || leave_slice "$packing" 2>/dev/null
			[ "$packing" = 0 ] || return
		elif ! await_slice; then
			pack_slice '' || return
		fi
		send_slice "$packed" "$used_bytes" "$new_bytes" "$packed_bytes" "$saved_bytes" || return
	done
}

# take_bytes COUNT FILE: moves just so many bytes of the input to FILE. Of the POSIX
# utilities only dd reads no further than it is told, and a pipe may give it fewer.
take_bytes() {
	local untaken block untaken_before
	: >"$2" || return
	untaken=$1
	while [ "$untaken" -gt 0 ]; do
		block=$((untaken < 16384 ? untaken : 16384)) untaken_before=$untaken
		dd bs="$block" count=$((untaken / block)) >>"$2" 2>/dev/null || return
		untaken=$(($1 - $(wc -c <"$2")))
		if [ "$untaken" -ge "$untaken_before" ]; then
			say "a path in this machine's store is shorter than Nix has recorded" >&2
			return 1
		fi
	done
}

# pack_plainly [LEVEL]: compresses its input, if the node can undo that.
# shellcheck disable=SC2120
pack_plainly() {
	if [ -n "$codec" ]; then shielded zstd -q -c "$@"; else cat; fi
}

# pack_slice SHARING: packs $job.slice, as a difference from $job.base if there is one. Sets packed
# to the file, and the numbers that send_slice takes. To know what a delta saves takes a
# second compression, whose result is sent if it is the smaller. A whole slice that is packed once
# and sent several times repays a higher level, as long as packing keeps up with the link.
pack_slice() {
	local has_delta plain_bytes
	packed=$job.packed used_bytes=$old_bytes saved_bytes=0
	# Another job may be reading the last one by its other name.
	rm -f "$job.packed" "$job.plain"
	if [ "$old_bytes" = 0 ]; then
		(pack_plainly ${1:+-6}) <"$job.slice" >"$packed" && packed_bytes=$(($(wc -c <"$packed")))
		return
	fi
	pack_plainly <"$job.slice" >"$job.plain" &
	(shielded zstd -q -c --patch-from="$job.base" "$job.slice") >"$packed" 2>/dev/null
	has_delta=$?
	wait "$!" || return
	packed_bytes=$(($(wc -c <"$packed"))) plain_bytes=$(($(wc -c <"$job.plain")))
	if [ "$has_delta" = 0 ] && [ "$packed_bytes" -lt "$plain_bytes" ]; then
		saved_bytes=$((plain_bytes - packed_bytes))
	else
		packed=$job.plain packed_bytes=$plain_bytes used_bytes=-$old_bytes
	fi
}

# send_slice FILE OLD NEW PACKED SAVED: prints a slice, and adds it to the job's tally. A negative
# OLD has the node pass over that much of the bases.
send_slice() {
	{ say "$2 $(($4))" && cat; } <"$1" || return
	say "$3 $(($4)) $5" 2>/dev/null >>"$job.sent" || :
}

# claim_slice: whether this job is the first to want the slice.
claim_slice() {
	(set -C && : >"$shared_slice.claim") 2>/dev/null
}

# leave_slice STATUS: keeps a slice that was packed for the other jobs, unless they have 512 MiB already.
leave_slice() {
	local kept_kib
	kept_kib=$(du -sk "$work/slices")
	if [ "$1" = 0 ] && [ "${kept_kib%%[!0-9]*}" -lt 524288 ] && ln "$packed" "$shared_slice"; then
		say "$used_bytes $packed_bytes $saved_bytes"
	else
		say none
	fi >"$shared_slice.sizes"
}

# await_slice: sets what pack_slice does, from another job's work. Fails if that job has
# not kept the slice, or seems to have died.
await_slice() {
	set_deadline 20
	while [ ! -s "$shared_slice.sizes" ] && time_left "$deadline"; do sleep "$short_pause"; done
	packed=$shared_slice
	read -r used_bytes packed_bytes saved_bytes 2>/dev/null <"$shared_slice.sizes" && [ "$used_bytes" != none ]
}
