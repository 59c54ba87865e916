# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Requests that only read.

# request_look SYSTEM RUN: all that decides the steps towards SYSTEM, which may be
# the word "installed" for the one that boots next, or may end in /specialisation/NAME. The name may be
# "/", for none.
request_look() {
	local described booted point
	request_state "$2"
	tell_boot_danger || :
	tell_next_boot
	tell_trial
	tell_room "${loader:+${menu%/*/*}}"
	described=${1%/specialisation//}
	set -- "${1%%/specialisation/*}" "$1"
	if [ "$1" = installed ]; then
		described=${staged_for_trial:-${next_boot:-$installed}}
		set -- "${described%%/specialisation/*}"
		fact installed "$1"
		tell_staging
	elif [ -n "$specialisation" ] && [ "$2" = "$running" ]; then
		# A node stays in its specialisation until its system changes, or it is told otherwise.
		described=$2/specialisation/$specialisation
	fi
	resolve /run/booted-system
	booted=$resolved
	name_system /run/booted-system "$state/activated"
	fact booted "$resolved"
	[ -n "$1" ] || return 0

	if tell_presence "$1"; then
		# shellcheck disable=SC3013
		if [ "$described" -ef /run/current-system ] && [ "$described" -ef "$booted" ]; then return 0; fi
		request_describe "$described"
	fi
	tell_protection
	[ -z "$booted" ] || tell_boot_parts booted "$booted"
	[ -z "$running" ] || tell_live_parts running /run/current-system
	[ ! -r /proc/mounts ] || while read -r _ point _; do fact mounted "$point"; done </proc/mounts
}

# find_next_boot: sets next_boot to the system that would boot, which may end in /specialisation/NAME, or
# to nothing if that is not known. Call find_systems first.
find_next_boot() {
	read_next_boot
	next_boot=''
	[ -n "$boot_system" ] || return 0
	name_system "$boot_system" "$profile"
	next_boot=$resolved${variant:+/specialisation/$variant}
}

# tell_next_boot: that, and what keeps the loader from starting the profile's system.
tell_next_boot() {
	! boots_profile || fact boots-profile yes
	find_next_boot
	[ -n "$next_boot" ] || return 0
	fact next-boot "$next_boot"
	if [ "${next_boot%%/specialisation/*}" != "$installed" ] && explain_next_boot "$installed"; then
		fact overruled "$overruler"
		fact overruled-remedy "$overruler_remedy"
	fi
}

# tell_boot_danger: succeeds, and says so, if an installer may have failed here and no entry can be
# shown. The mark "unbootable" tells of such a failure where the loader cannot be read.
tell_boot_danger() {
	has_mark unbootable || { has_mark unfinished-boot && can_read_loader; } || return
	! is_bootable && fact danger "no boot entry can be shown"
}

# tell_staging: whether the next boot would bring another system, and none has been put over that as a
# test since the profile or the mark "staged" was set. A boot that has fallen back is no test, although it links the system that it runs.
tell_staging() {
	[ "${next_boot:-$installed}" != "$running${next_boot:+${specialisation:+/specialisation/$specialisation}}" ] || return 0
	set -- -newer "$profile" -newer /run/booted-system
	! has_mark staged || set -- "$@" -newer "$state/staged"
	[ -n "$(find /run/current-system -maxdepth 0 "$@" 2>/dev/null)" ] || fact staged yes
}

# tell_dormancy: a boot activates the system.
tell_dormancy() {
	:
}

# request_describe SYSTEM: the parts of the new system that bear on a reboot. It
# runs on the deployer when the node does not have the system yet.
request_describe() {
	tell_boot_size "${1%%/specialisation/*}"
	resolve "${1%/specialisation//}"
	if [ -z "$resolved" ]; then
		fact undescribed yes
		return 0
	fi
	find_base "$resolved"
	set -- "$base"
	tell_boot_parts target "$1"
	tell_live_parts target "$1"
	tell_text target.platform "$1/system"
	resolve "$1/systemd"
	fact target.systemd "$resolved"
	[ -x "$1/bin/switch-to-configuration" ] || fact unswitchable yes
	fact described yes
}

# tell_boot_size SYSTEM: the most bytes that it could add to /boot.
tell_boot_size() {
	local size total
	total=0
	set -- "$1"/kernel "$1"/initrd "$1"/specialisation/*/kernel "$1"/specialisation/*/initrd
	for size in $(wc -c "$@" 2>/dev/null); do
		case $size in *[!0-9]*) ;; *) total=$size ;; esac
	done
	fact boot-size "$total"
}

# tell_boot_parts WHICH SYSTEM: what only a boot puts in place.
tell_boot_parts() {
	local part
	for part in kernel initrd kernel-modules dtbs firmware; do
		resolve "$2/$part"
		# The path of a part inside the system would differ for every system.
		case $resolved in
		"$2"/*) fact "$1.$part" "$(nix-hash --type sha256 "$resolved")" ;;
		*) fact "$1.$part" "$resolved" ;;
		esac
	done
	tell_text "$1.kernel-params" "$2/kernel-params"
}

# tell_live_parts WHICH SYSTEM: what a live switch cannot change.
tell_live_parts() {
	local device type options
	tell_text "$1.init" "$2/init-interface-version"
	tell_text "$1.inhibitors" "$2/switch-inhibitors"
	[ -r "$2/etc/fstab" ] || return 0
	while read -r device point type options _ || [ -n "$device" ]; do
		case $device in '' | \#*) ;; *) fact "$1.fstab" "$point $device $type $options" ;; esac
	done <"$2/etc/fstab"
}

# tell_text NAME FILE: a file's lines, joined.
tell_text() {
	local text line
	[ -r "$2" ] || return 0
	text=''
	while read -r line || [ -n "$line" ]; do text="${text:+$text }$line"; done <"$2"
	fact "$1" "$text"
}
