# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The traces of a trial boot, in which a new system starts once while another stays the default.
#
#   the mark "trial"     says what is tried. It is written first, and removed last
#   two profiles         hold the two systems, so that the installer gives each an entry, whatever its
#                        configurationLimit is. The system profile is not touched until the trial is confirmed
#   the one-shot         a copy of the new system's entry, with more parameters, which the loader starts once
#   "trial-keys"         a program that gives that boot the new keys, and takes them back at its deadline
#   $trial_over          keeps the timer of this boot from ending it

other_profiles=/nix/var/nix/profiles/system-profiles trial_over=/run/waggle-trial-over

# read_trial: fails if there is none. Sets the trial_ values, and trial_state to "armed" in the boot that has
# armed it, to "running" or "failed" in a boot of the one system or the other, and else to "over".
# shellcheck disable=SC3013
read_trial() {
	local name text
	reset_trial
	trial_state=over
	[ -s "$state/trial" ] || return
	while read -r name text; do set_trial "$name=$text"; done <"$state/trial"
	if [ "$trial_boot_id" = "$boot_id" ]; then
		trial_state=armed
	elif [ "$trial_system/activate" -ef /run/booted-system/activate ]; then
		trial_state=running
	elif [ "$trial_fallback/activate" -ef /run/booted-system/activate ]; then
		trial_state=failed
	fi
}

# disarm_trial: takes the one-shot away. The next installer removes GRUB's copy of the entry.
disarm_trial() {
	(
		find_loader
		case $loader in
		systemd-boot) rm -f "$menu"/waggle-trial* && { ! is_one_shot_set || bootctl set-oneshot ''; } && sync -f "$menu" ;;
		grub) ! is_one_shot_set || write_grubenv '' ;;
		esac
	)
}

# is_one_shot_set: after find_loader, whether it is, and is Waggle's.
is_one_shot_set() {
	case $loader in
	grub) grep -qsx next_entry=waggle-trial "${menu%/*}/grubenv" ;;
	*) read_efi_variable LoaderEntryOneShot && [ "$efi_text" = waggle-trial.conf ] ;;
	esac
}

# write_grubenv LINE: puts that, if any, in the place of next_entry. GRUB takes only a block of 1,024 bytes, and grub-editenv need not be installed.
write_grubenv() {
	{
		echo "# GRUB Environment Block"
		grep -sv -e '^#' -e '^next_entry=' "${menu%/*}/grubenv"
		[ -z "$1" ] || echo "$1"
		printf '%1024s' '' | tr ' ' '#'
	} | head -c 1024 | replace_file "${menu%/*}/grubenv"
}

# replace_file PATH: with the input, unless that is empty, in a way that outlasts a power cut.
replace_file() {
	cat >"$1.waggle" && [ -s "$1.waggle" ] && sync "$1.waggle" && mv -f "$1.waggle" "$1" && sync -f "$1" && return
	rm -f "$1.waggle"
	return 1
}

# print_setting SYSTEM NAME: the program that NixOS's wrapper of switch-to-configuration names by that variable.
print_setting() {
	grep -aso "$2[=' ]*/[^' ]*" "$1/bin/switch-to-configuration" | sed -n '1s|^[^/]*||p'
}
