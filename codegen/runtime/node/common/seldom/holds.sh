# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Setting and ending a hold. ../holds.sh describes the file.

# request_hold LINE: adds it, with what tells this machine from a clone.
request_hold() {
	need_folder "$record_folder" || return
	read_identity
	umask 077
	{
		! read_hold || tail -n 49 "$holds"
		printf '%s\t' "$1" "machine=$machine" "key=$host_key" "hardware=$hardware" "host=$host_name" && echo end
	} >"$holds.$$" && sync "$holds.$$" && mv -f "$holds.$$" "$holds" && return
	rm -f "$holds.$$"
	return 1
}

tell_past_holds() {
	! read_hold || fact_for_each hold-entry <"$holds"
}
