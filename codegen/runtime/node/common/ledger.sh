# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The ledger of keys: the files that were put in place as the hive's keys. A line is "STAMP PATH".
# The stamp tells the file from one that something else has put there since, and, unlike a
# digest, says nothing of a secret.

ledger=$record_folder/keys

# is_in_ledger PATH
is_in_ledger() {
	local listed
	[ -r "$ledger" ] || return
	while IFS= read -r listed; do
		[ "${listed#* }" != "$1" ] || return 0
	done <"$ledger"
	return 1
}

# add_to_ledger PATH: lists the file, and drops those that are gone. A key that cannot be
# listed is only never pruned, so this does not fail.
add_to_ledger() {
	case $1 in *[[:cntrl:]]*) return 0 ;; esac
	{ need_folder "${ledger%/*}" && (umask 077 && list_with "$1" >"$ledger.$$") && mv -f "$ledger.$$" "$ledger"; } || rm -f "$ledger.$$" || :
} 2>/dev/null

list_with() {
	local listed stamp
	[ ! -r "$ledger" ] || while IFS= read -r listed; do
		if [ "${listed#* }" != "$1" ] && [ -e "${listed#* }" ]; then
			printf '%s\n' "$listed"
		fi
	done <"$ledger"
	stamp=$(stamp_of "$1") && printf '%s %s\n' "$stamp" "$1"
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
