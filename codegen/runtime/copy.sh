# shellcheck shell=sh disable=SC2034,SC2154
# The copy: the node is asked once which paths it lacks, and then gets them as one
# stream over the job's own session. node/receive.sh is the other end.
#
# The stream is a manifest with each path's references, hash and signatures, and
# then the archives. Both come from this machine's "nix-store --serve".

# copy_closure PATH...: copies those paths and all that they need. The node takes
# them as the login's user, so its Nix decides whom to trust.
copy_closure() {
	closure=$(shielded nix-store --query --requisites "$@") || fail "cannot read $1 in this machine's store"
	for attempt in first second last; do
		[ "$attempt" = first ] || connect_again || fail "$trouble"
		ask "$forever" user receive "$substitute" "$compressor" "$closure" && send_lacking && return 0
		[ "$reply" = lost ] || break
	done
	if grep -q 'lacks a.* signature' "$job.said"; then
		advice="add this user to nix.settings.trusted-users on the node, or sign the system with a key that it trusts"
		fail "the node's Nix does not trust this user"
	fi
	explain_reply "$forever" user
	fail "$trouble"
}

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
