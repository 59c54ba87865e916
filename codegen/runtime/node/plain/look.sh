# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Looking at a target that no boot bears on.

# request_look SYSTEM RUN: all that decides the steps towards SYSTEM, which may be the word
# "installed" for the profile's.
request_look() {
	request_state "$2"
	if [ "$1" = installed ]; then
		set -- "$installed"
		fact installed "$1"
	fi
	[ ! -s "$ledger" ] || fact placed-keys yes
	tell_needs
	tell_room ''
	if [ -n "$is_homeless" ] && [ ! -w "$per_user" ]; then fact homeless "$USER"; fi
	if [ -n "$1" ] && tell_presence "$1"; then
		request_describe "$1"
	fi
}

# request_describe SYSTEM: nothing in it could call for a reboot.
request_describe() {
	if [ -n "$is_wrapped" ] && [ -e "$1" ] && [ ! -e "$1/deploy-rs-activate" ]; then fact unwrapped yes; fi
	fact described yes
}

# note_origin: before a first try at a change, links $state/origin to what runs.
note_origin() {
	find_systems
	rm -f "$state/origin" && { [ -z "$running" ] || ln -s "$running" "$state/origin"; }
}
