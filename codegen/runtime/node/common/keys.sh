# shellcheck shell=sh disable=SC2034,SC2154
# The request that writes keys.

# request_keys restore|replace OWNERS [PATH USER GROUP MODE BASE64]...: puts each key in
# place. To restore is to write only the missing ones, and tell if another differs.
# Unless OWNERS is "required", a key whose owner does not exist yet stays root's.
request_keys() {
	manner=$1 owners=$2
	shift 2
	while [ $# -gt 0 ]; do
		place_key "$@" || return
		shift 5
	done
}

# place_key PATH USER GROUP MODE BASE64: writes one key, if it differs.
place_key() {
	uid='' gid=''
	if ! { find_id passwd "$2" && uid=$id && find_id group "$3" && gid=$id; }; then
		if [ "$owners" = required ]; then
			printf 'the owner of the key %s, %s:%s, does not exist\n' "$1" "$2" "$3" >&2
			return 1
		fi
		printf 'the key %s belongs to root until %s:%s exists\n' "$1" "$2" "$3" >&2
		uid=$(id -u) gid=$(id -g)
	fi
	! is_in_place "$1" "$4" "$5" || return 0
	overwrite=-f
	if [ "$manner" = restore ]; then
		overwrite=-n
		if [ -e "$1" ] || [ -h "$1" ]; then
			fact key differs
			return 0
		fi
	fi
	mkdir -p "${1%/*}/" && draft=$(mktemp -u "${1%/*}/.waggle.XXXXXXXXXXXX") || return
	(umask 077 && set -C && { umask 022 && fill_draft "$4" "$5"; } 5>"$draft") && mv "$overwrite" -T "$draft" "$1"
	outcome=$?
	[ ! -e "$draft" ] || rm -f "$draft"
	[ "$outcome" = 0 ] && printf 'uploaded the key %s\n' "$1" >&2
}

# fill_draft MODE BASE64: writes a key to descriptor 5. Whoever owns the folder could
# put a link in the place of the draft's name, so that name is not used again.
fill_draft() {
	printf %s "$2" | base64 -d >&5 && chown "+$uid:+$gid" /proc/self/fd/5 5>&5 &&
		chmod -- "$1" /proc/self/fd/5 5>&5 && sync /proc/self/fd/5 5>&5
}

# is_in_place PATH MODE BASE64: whether the file has that content, owner and mode.
is_in_place() {
	[ -f "$1" ] && [ ! -h "$1" ] && [ "$(printf %s "$3" | base64 -d | sha256sum)" = "$(sha256sum <"$1")" ] &&
		[ "$(stat -c '%u %g %a' "$1")" = "$uid $gid $(spell_mode "$2")" ]
}

# spell_mode MODE: prints, as stat does, the mode that a draft gets by it.
spell_mode() {
	case $1 in
	*[!0-7]*)
		sample=$(mktemp) || return
		chmod -- "$1" "$sample" && stat -c %a "$sample"
		rm -f "$sample"
		;;
	*) printf %o "0$1" ;;
	esac
}

# find_id passwd|group NAME: sets id to the number of a user or group.
find_id() {
	id=$2
	case $2 in *[!0-9]*) ;; *) return 0 ;; esac
	id=$(getent -- "$1" "$2") || return
	id=${id#*:*:}
	id=${id%%:*}
}
