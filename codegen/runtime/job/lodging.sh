# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Lodging: a profile's user who has no writable home needs a folder, which only root can make.

# lodge_owner: after a look, has that folder made if the node has asked for it. The session
# that makes it is root's, so it runs in a subshell, and the next one finds the folder.
lodge_owner() {
	local lodger
	! has_boots || return 0
	lodger=$(sed -n 's/^waggle homeless //p' "$job.facts")
	[ -n "$lodger" ] || return 0
	finish_session
	(lodge_as_root) && return
	# A push goes on without a root for what it brings.
	[ -z "$aim_unprivileged" ] || return 0
	set_advice "give that user a home, or run this as root on the node: install -d -o $lodger /nix/var/nix/profiles/per-user/$lodger"
	fail "the user $lodger has no writable home, and no other folder can be made: $(cat "$job.trouble")"
}

lodge_as_root() {
	local was_lodged
	escalate_past_owner
	reset_session
	reset_remote
	insist 120 root lodge "$lodger"
	was_lodged=$?
	finish_session
	say "$trouble" >"$job.trouble"
	return "$was_lodged"
}
