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
