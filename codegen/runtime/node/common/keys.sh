# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The requests that write keys, and compare them.

# request_keys restore|replace|keep OWNERS [PATH USER GROUP MODE DIGEST NUMBER SIZE]...: puts each key
# in place. To restore is to write only the missing ones, and tell if another differs. To keep is to replace, with a way back.
# Unless OWNERS is "required", a key whose owner does not exist yet stays root's.
#
# A first answer names the keys that it wants, if any. Each then comes as SIZE bytes,
# whose SHA-256 is DIGEST.
request_keys() {
	local placement owners wanted differs keys_failed number
	placement=$1 owners=$2 wanted='' differs='' keys_failed=''
	shift 2
	each_key weigh_key "$@" </dev/null || return
	if [ -n "$wanted" ]; then
		for number in $wanted; do fact wants "$number"; done
		fact end 0
		each_key take_key "$@"
	fi
	[ -z "$differs" ] || fact key differs
	[ -z "$keys_failed" ]
}

# each_key FUNCTION WORD...: calls it with each key's words.
each_key() {
	local for_key
	for_key=$1
	shift
	while [ $# -gt 0 ]; do
		"$for_key" "$@" || return
		shift 7
	done
}

# weigh_key WORD...: adds the key to wanted, unless it is in place or may not be replaced.
weigh_key() {
	if ! find_owner "$2" "$3"; then
		if [ "$owners" = required ]; then
			printf 'the owner of the key %s, %s:%s, does not exist\n' "$1" "$2" "$3" >&2
			return 1
		fi
		printf 'the key %s belongs to root until %s:%s exists\n' "$1" "$2" "$3" >&2
	fi
	if is_in_place "$1" "$4" "$5"; then
		is_in_ledger "$1" || add_to_ledger "$1"
	elif [ "$placement" = restore ] && { [ -e "$1" ] || [ -h "$1" ]; }; then
		differs=yes
	else
		wanted="$wanted $6"
	fi
}

# find_owner USER GROUP: sets uid and gid. Fails, with this shell's own in them, if one does not exist.
find_owner() {
	local id
	find_id passwd "$1" && uid=$id && find_id group "$2" && gid=$id && return
	uid=$(id -u) gid=$(id -g)
	return 1
}

# take_key WORD...: writes the key if it is wanted. Its bytes are read to the end, or else the
# session ends: the shell must never take them for commands.
take_key() {
	case "$wanted " in *" $6 "*) ;; *) return 0 ;; esac
	{ take_bytes "$7" || kill -KILL "$$"; } | { { [ -z "$keys_failed" ] && place_key "$@"; } || { cat >/dev/null && false; }; } || keys_failed=yes
}

place_key() {
	local overwrite
	find_owner "$2" "$3" </dev/null
	overwrite=-f
	case $placement in
	restore) overwrite=-n ;;
	replace) note_replaced gone "$1" || : ;;
	keep) note_replaced kept "$1" || return ;;
	esac </dev/null
	mkdir -p "${1%/*}/" && write_key "$1" "$4" "$5" "$overwrite" && add_to_ledger "$1" && printf 'uploaded the key %s\n' "$1" >&2
}

# is_in_place PATH MODE DIGEST: whether the file has that content, owner and mode.
is_in_place() {
	[ -f "$1" ] && [ ! -h "$1" ] && [ "$(ownership_of "$1")" = "$uid $gid $(spell_mode "$2")" ] && has_digest "$1" "$3"
}

has_digest() {
	local digest_line
	digest_line=$(print_digest <"$1")
	[ "${digest_line%% *}" = "$2" ]
}

# is_whole DRAFT DIGEST
is_whole() {
	if ! has_digest "$@"; then
		echo "a key has changed since the deployer read it" >&2
		return 1
	fi
}

# spell_mode MODE: prints, as stat does, the mode that a draft gets by it.
spell_mode() {
	local sample
	case $1 in
	*[!0-7]*)
		sample=$(mktemp) || return
		chmod -- "$1" "$sample" && ownership_of "$sample" | cut -d ' ' -f 3
		rm -f "$sample"
		;;
	*) printf %o "0$1" ;;
	esac
}

# find_id passwd|group NAME: sets id to the number of a user or group.
find_id() {
	id=$2
	case $2 in *[!0-9]*) id=$(look_up_id "$1" "$2") && [ -n "$id" ] ;; esac
}
