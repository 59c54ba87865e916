# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# What a look tells of trial boots: one that has left traces, and whether another could be armed.

# tell_trial: after tell_next_boot. Its "profile" and "boot" are what the node is to be left with if nothing more is deployed.
# Sets staged_for_trial, if the system that was to boot next is no longer the default only because of the trial.
# shellcheck disable=SC3013
tell_trial() {
	local kept_profile kept_boot
	staged_for_trial=''
	read_trial || return 0
	kept_profile=$installed kept_boot=$next_boot
	if [ "$trial_profile" -ef "$profile" ] && [ "$trial_fallback" -ef "$next_boot" ]; then
		if [ ! "$trial_default/activate" -ef "$trial_system/activate" ]; then
			kept_boot=$trial_default
		else
			staged_for_trial=$trial_system
			fact trial.staged yes
			if [ "$trial_state" = armed ]; then kept_boot=$trial_system; else kept_profile=${trial_fallback%%/specialisation/*}; fi
		fi
	fi
	fact trial "$trial_state"
	fact trial.system "$trial_system"
	fact trial.fallback "$trial_fallback"
	fact trial.holder "$trial_holder"
	fact trial.profile "$kept_profile"
	fact trial.boot "${kept_boot:-$kept_profile}"
}

# tell_protection: the systems that the node could fall back to, the best first, and what keeps its loader from a trial.
tell_protection() {
	case $trial_state in armed | running) tell_fallback "$trial_fallback" ;; esac
	if [ "$trial_state" != running ]; then
		read_record
		offer_fallback "$running${specialisation:+/specialisation/$specialisation}"
		offer_fallback "$recorded_from${recorded_from_variant:+/specialisation/$recorded_from_variant}"
		name_system /run/booted-system "$state/activated"
		offer_fallback "$resolved${variant:+/specialisation/$variant}"
	fi
	if is_container; then
		fact unprotected "it is a container"
	elif [ -z "$is_boot_read" ] || [ "$loader" = extlinux ]; then
		fact unprotected "its boot loader is not a systemd-boot or a GRUB whose default Waggle can read"
	elif [ -n "$efi_choice" ]; then
		fact unprotected "the EFI variable $efi_choice chooses its boot entry"
	elif [ "$loader" = grub ] && ! can_grub_write; then
		fact unprotected "GRUB can clear a one-shot only on a plain partition with ext4, XFS or FAT"
	fi
	set -- "$efi_variables/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
	[ ! -r "$1" ] || [ "$(od -An -j4 -tu1 "$1")" -eq 0 ] || fact secure-boot yes
}

# offer_fallback SYSTEM: only a system that starts as the booted one did is known to boot.
offer_fallback() {
	local part own booted_with
	[ -x "$1/bin/switch-to-configuration" ] || return 0
	for part in kernel initrd kernel-modules dtbs; do
		# shellcheck disable=SC3013
		[ "$1/$part" -ef "/run/booted-system/$part" ] || [ ! -e "$1/$part" ] || return 0
	done
	own='' booted_with=''
	read -r own <"$1/kernel-params"
	read -r booted_with </run/booted-system/kernel-params
	[ "$own" != "$booted_with" ] || tell_fallback "$1"
} 2>/dev/null

# tell_fallback SYSTEM: after the number of a generation that has it, or 0.
tell_fallback() {
	local link number
	number=0
	for link in "$profile"-*-link; do
		# shellcheck disable=SC3013
		if is_generation "$link" && [ "$link" -ef "${1%%/specialisation/*}" ]; then link=${link%-link} && number=${link##*-}; fi
	done
	fact fallback "$number $1"
}

# can_grub_write: it writes in place, and through no layer such as RAID, LVM or LUKS.
can_grub_write() {
	# shellcheck disable=SC2046 # two words
	set -- $(findmnt -no FSTYPE,SOURCE -T "$menu" | tail -n 1)
	case ${1-} in ext[234] | xfs | vfat) ;; *) return 1 ;; esac
	case $(lsblk -dno TYPE "${2%%\[*}") in part | disk) grep -q 'save_env next_entry' "$menu" ;; *) false ;; esac
}
