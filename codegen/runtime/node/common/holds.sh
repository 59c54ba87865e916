# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Holds. The file has a line for each of the last that were set or ended. The last line counts, unless it came with a cloned image.

holds=$record_folder/holds

tell_hold() {
	read_hold && case $last_hold in hold*) fact hold "$last_hold" ;; esac
	return 0
}

# read_hold: sets last_hold. Fails if this machine has never had one.
read_hold() {
	last_hold=''
	[ -r "$holds" ] && last_hold=$(tail -n 1 "$holds") || return
	(
		set -f
		reset_recorded
		IFS='	'
		# shellcheck disable=SC2086 # parted at the tabs
		set_recorded $last_hold
		unset IFS
		set +f
		is_own_record
	)
}
