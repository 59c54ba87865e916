# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Files and users on Linux, with GNU's utilities.

# modified_at FILE: prints that in seconds.
modified_at() {
	stat -c %Y "$1"
}

# stamp_of FILE: prints its inode, size and exact time.
stamp_of() {
	stat -c %i:%s:%.9Y "$1"
}

# ownership_of FILE: prints its user, group and mode, as numbers.
ownership_of() {
	stat -c '%u %g %a' "$1"
}

# describe_links LINK...: prints for each its path, when it was made, and what it holds.
describe_links() {
	find "$@" -maxdepth 0 -printf '%p %Ts %l\n'
}

# print_digest: prints a line that starts with the SHA-256 of the input.
print_digest() {
	sha256sum
}

# look_up_id passwd|group NAME
look_up_id() {
	getent -- "$1" "$2" | cut -d : -f 3
}

# write_key PATH MODE DIGEST -f|-n: puts the input in place at once, owned by $uid and $gid.
write_key() {
	local draft
	draft=$(mktemp -u "${1%/*}/.waggle.XXXXXXXXXXXX") || return
	(umask 077 && set -C && { umask 022 && fill_draft "$2" "$3"; } 5>"$draft") && mv "$4" -T "$draft" "$1"
	outcome=$?
	[ ! -e "$draft" ] || rm -f "$draft"
	return "$outcome"
}

# fill_draft MODE DIGEST: writes a key to descriptor 5. Whoever owns the folder could
# put a link in the place of the draft's name, so that name is not used again.
fill_draft() {
	cat >&5 || return
	is_whole /proc/self/fd/5 "$2" || return
	chown "+$uid:+$gid" /proc/self/fd/5 5>&5 && chmod -- "$1" /proc/self/fd/5 5>&5 && sync /proc/self/fd/5 5>&5
}

# is_of_this_boot LINK: whether the clock shows that it was made since /proc was mounted.
is_of_this_boot() {
	[ -n "$(find "$1" -newer /proc)" ]
}

# is_compressed FOLDER: whether files there may take less room than their size.
is_compressed() {
	case $(stat -f -c %T "$1") in btrfs | zfs | bcachefs | f2fs) ;; *) return 1 ;; esac
}
