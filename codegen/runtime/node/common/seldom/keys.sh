# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Requests about keys that place none: comparing them, bringing earlier ones back, and pruning.

# request_compare [PATH USER GROUP MODE DIGEST NUMBER SIZE]...: names the keys that are not in place.
request_compare() {
	each_key compare_key "$@"
}

compare_key() {
	find_owner "$2" "$3"
	if [ ! -e "$1" ] && [ ! -h "$1" ]; then
		fact key-fault "$6 missing"
	elif ! is_in_place "$1" "$4" "$5"; then
		fact key-fault "$6 differs"
	fi
}

# request_old_keys: puts the earlier keys back, unless the activation has, and names those that a boot has wiped.
request_old_keys() {
	[ -r "$replaced_keys" ] || return 0
	! has_kept_keys "$replaced_keys" || each_kept_key "$replaced_keys" tell_if_wiped
	bring_keys_back "$replaced_keys" && each_kept_key "$replaced_keys" add_to_ledger
}

tell_if_wiped() {
	[ -e "$kept_key" ] || [ -h "$kept_key" ] || [ -e "$tried_key" ] || fact warning "the earlier key $1 does not come back: a reboot has wiped it"
}

# request_drop_keys RUN...: deletes the earlier keys, if the last change is one of those runs'.
request_drop_keys() {
	read_record
	case " $* " in *" ${recorded_change%.*} "*) drop_kept_keys ;; esac
}

# request_leftovers PATH...: names the listed files that are none of the hive's keys any more. One file may go by two paths.
request_leftovers() {
	local listed key_path
	[ ! -r "$ledger" ] || while IFS= read -r listed; do
		for key_path; do
			# shellcheck disable=SC3013
			[ ! "$key_path" -ef "${listed#* }" ] || continue 2
		done
		! is_as_listed "$listed" || fact leftover "${listed#* }"
	done <"$ledger"
}

# is_as_listed LINE
is_as_listed() {
	[ "$(stamp_of "${1#* }" 2>/dev/null)" = "${1%% *}" ]
}

# request_prune kept|gone PATH...: removes those leftovers, with a way back or without.
request_prune() {
	local fate_of_all listed leftover
	fate_of_all=$1
	shift
	while IFS= read -r listed; do
		for leftover; do
			if [ "$leftover" = "${listed#* }" ] && is_as_listed "$listed"; then
				{ note_replaced "$fate_of_all" "$leftover" && rm -f "$leftover"; } </dev/null || return
				printf 'removed the key %s\n' "$leftover" >&2
			fi
		done
	done <"$ledger"
}
