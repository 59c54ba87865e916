# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The list of the keys that the node's last change has replaced or removed. Its lines are:
#
#   kept PATH   the earlier key lies beside PATH, with its owner and mode
#   gone PATH   it does not
#   back        those that were kept are in place again
#   dropped     they have been deleted

# name_kept_key PATH: sets kept_key. In the same folder, it is as private as it was, and on no other disk. Until a
# trial boot has begun, the earlier key is in place, and the new one waits in tried_key.
name_kept_key() {
	kept_key=${1%/*}/.waggle.earlier.${1##*/} tried_key=${1%/*}/.waggle.tried.${1##*/}
}

# has_kept_keys LIST
has_kept_keys() {
	local fate holds_keys
	holds_keys=''
	[ ! -r "$1" ] || while read -r fate _; do
		case $fate in kept) holds_keys=yes ;; back | dropped) holds_keys='' ;; esac
	done <"$1"
	[ -n "$holds_keys" ]
}

# each_kept_key LIST FUNCTION: calls it with each PATH.
each_kept_key() {
	local kept_line
	while IFS= read -r kept_line; do
		[ "${kept_line%% *}" = kept ] || continue
		name_kept_key "${kept_line#* }"
		"$2" "${kept_line#* }" </dev/null || return
	done <"$1"
}

# bring_keys_back LIST
bring_keys_back() {
	has_kept_keys "$1" || return 0
	each_kept_key "$1" bring_key_back && echo back >>"$1"
}

bring_key_back() {
	[ ! -e "$tried_key" ] || rm -f "$tried_key" || return
	[ -e "$kept_key" ] || [ -h "$kept_key" ] || return 0
	move_over "$kept_key" "$1" && printf 'put back the earlier key %s\n' "$1" >&2
}
