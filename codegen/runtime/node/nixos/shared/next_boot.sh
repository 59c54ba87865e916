# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The next boot: what the boot loader would start. Where that cannot be read, $state/installed names the
# system whose installer ran last, and then the one that the profile held.

# read_next_boot: sets boot_system to its path, or to nothing if that is not known. Sets is_boot_read if the loader has told.
read_next_boot() {
	local held_then
	boot_system='' is_boot_read=''
	if boots_profile; then return 0; fi
	if find_default && is_loader_in_use; then
		! is_default_certain || boot_system=$entry_system is_boot_read=yes
	elif [ -s "$state/installed" ] && ! has_mark unfinished-boot; then
		read -r boot_system held_then <"$state/installed"
		# shellcheck disable=SC3013
		[ "$held_then" -ef "$profile" ] || boot_system=''
	fi
}

# boots_profile: whether the machine starts its profile's base system, whichever system has run the installer.
boots_profile() {
	find_loader
	is_container || { [ -n "$menu" ] && [ -z "$loader" ]; }
}

# is_loader_in_use: a machine may keep the files of a loader that no installer writes any more.
is_loader_in_use() {
	is_part_of "$entry_system" "$profile" && return
	find_base "$(readlink -f "$profile")"
	[ -n "$(list_entries_of "$base")" ]
}

# explain_next_boot SYSTEM: after read_next_boot, sets overruler to what keeps the loader from
# starting SYSTEM, and overruler_remedy to what the user can do. Fails if nothing does.
explain_next_boot() {
	local spent_entry
	overruler='' overruler_remedy=''
	case $efi_choice in
	LoaderEntryOneShot) overruler_remedy="run bootctl set-oneshot '' on the node" ;;
	LoaderEntryDefault) overruler_remedy="run bootctl set-default '' on the node" ;;
	esac
	[ -z "$overruler_remedy" ] || overruler="the EFI variable $efi_choice names ${default_entry##*/}"
	find_base "$1"
	for spent_entry in $(list_entries_of "$base"); do
		is_spent "$spent_entry" || continue
		overruler="the boot counter of ${spent_entry##*/} is spent" overruler_remedy="that system has failed to boot; to try it again, remove $spent_entry on the node"
	done
	[ -n "$overruler" ]
}
