# shellcheck shell=sh disable=SC2034,SC2154
# The request that writes keys.

# request_keys OWNERS [PATH USER GROUP MODE BASE64]...: puts each key in place.
# Unless OWNERS is "required", a key whose owner does not exist yet stays root's.
request_keys() {
	owners=$1
	shift
	while [ $# -gt 0 ]; do
		place_key "$@" || return
		shift 5
	done
}

# place_key PATH USER GROUP MODE BASE64: writes one key, if it differs.
place_key() {
	if ! { find_id passwd "$2" && uid=$id && find_id group "$3" && gid=$id; }; then
		if [ "$owners" = required ]; then
			printf 'the owner of the key %s, %s:%s, does not exist\n' "$1" "$2" "$3" >&2
			return 1
		fi
		printf 'the key %s belongs to root until %s:%s exists\n' "$1" "$2" "$3" >&2
		uid=$(id -u) gid=$(id -g)
	fi

	if [ -f "$1" ] && [ ! -h "$1" ] && [ "$(printf %s "$5" | base64 -d | sha256sum)" = "$(sha256sum <"$1")" ]; then
		[ "$(stat -c '%u %g %a' "$1")" != "$uid $gid $(printf %o "0$4" 2>/dev/null)" ] || return 0
		chown "+$uid:+$gid" "$1" && chmod -- "$4" "$1"
		return
	fi

	mkdir -p "${1%/*}/" && draft=$(mktemp "${1%/*}/.waggle.XXXXXXXX") || return
	if printf %s "$5" | base64 -d >"$draft" && chown "+$uid:+$gid" "$draft" && chmod -- "$4" "$draft" &&
		sync "$draft" && mv -fT "$draft" "$1"; then
		printf 'uploaded the key %s\n' "$1" >&2
	else
		rm -f "$draft"
		return 1
	fi
}

# find_id passwd|group NAME: sets id to the number of a user or group.
find_id() {
	case $2 in
	*[!0-9]*)
		id=$(getent -- "$1" "$2") || return
		id=${id#*:*:}
		id=${id%%:*}
		;;
	*) id=$2 ;;
	esac
}
