# shellcheck shell=sh disable=SC2034,SC2154
# The stream of a copy: a manifest with each path's references, hash and signatures, and
# then the archives. Both come from this machine's "nix-store --serve". It goes over the
# job's own session, and node/common/receive.sh is its other end.

# send_lacking: sends the paths that the node has just named, and sets reply. The
# end of the session's input is the end of the stream, so the session ends too.
send_lacking() {
	[ -n "$seen_lacks" ] || return 0
	for path in $seen_lacks; do
		say "$path"
		[ -z "$verbose" ] || say "copying path '$path'" >&5
	done 5>&1 >"$job.lacks"
	pack_paths "$seen_unpacks" >&7 2>"$job.packing" 3>&- 7>&- 8<&- &
	packer=$!
	exec 7>&-
	bounded "$forever" read_answer <&8
	read_status
	judge_answer
	finish_session
	wait "$packer"
	[ "$reply" != ok ] || return 0
	# A stream that stopped here is the cause of what the node says, not its result.
	! grep -v 'Broken pipe' "$job.packing" >"$job.fault" || [ "$reply" != failed ] || tee "$job.said" <"$job.fault"
	return 1
}

# pack_paths [zstd]: prints the stream for the paths in $job.lacks.
pack_paths() {
	if [ -n "$1" ]; then
		pack_paths '' | shielded zstd -q -c
	else
		ask_own_store describe | od -An -v -to1 | run_awk wire manifest -- && ask_own_store dump
	fi
}

# ask_own_store describe|dump: prints this machine's answer for each path in $job.lacks.
ask_own_store() {
	run_awk wire queries -- "query=$1" "$job.lacks" | while read -r format; do
		# shellcheck disable=SC2059 # a format is how a shell writes any byte
		printf "$format" || exit
	done | shielded nix-store --serve
}
