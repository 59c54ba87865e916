# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Requests that only read.

# request_look SYSTEM RUN: all that decides the steps towards SYSTEM, which may be
# the word "installed" for the profile's, or may end in /specialisation/NAME. The name may be
# "/", for none.
request_look() {
	local described booted point
	request_state "$2"
	tell_boot_danger || :
	described=${1%/specialisation//}
	set -- "${1%%/specialisation/*}" "$1"
	if [ "$1" = installed ]; then
		set -- "$installed" "$installed"
		described=$1
		tell_staging
	fi
	# A node stays in its specialisation until its system changes, or it is told otherwise.
	if [ -n "$specialisation" ] && [ "$2" = "$running" ]; then
		described=$2/specialisation/$specialisation
	fi
	resolve /run/booted-system
	booted=$resolved
	name_wrapper /run/booted-system
	fact booted "$resolved"
	[ -n "$1" ] || return 0

	if tell_presence "$1"; then
		# shellcheck disable=SC3013
		if [ "$described" -ef /run/current-system ] && [ "$described" -ef "$booted" ]; then return 0; fi
		request_describe "$described"
	fi
	[ -z "$booted" ] || tell_boot_parts booted "$booted"
	[ -z "$running" ] || tell_live_parts running /run/current-system
	[ ! -r /proc/mounts ] || while read -r _ point _; do fact mounted "$point"; done </proc/mounts
}

# tell_staging: whether the profile has been set since the running system was activated.
# If it was the other way round, the node is running a test.
tell_staging() {
	if [ "$running" != "$installed" ] && [ -n "$(find "$profile" -maxdepth 0 -newer /run/current-system 2>/dev/null)" ]; then
		fact staged yes
	fi
}

# request_describe SYSTEM: the parts of the new system that bear on a reboot. It
# runs on the deployer when the node does not have the system yet.
request_describe() {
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
	[ -x "$1/bin/switch-to-configuration" ] || fact unswitchable yes
	fact described yes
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
