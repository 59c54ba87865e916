# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The repair after a boot loader's installer has failed. That of systemd-boot deletes entries
# before it writes any, so the machine may have none by now. Installers count generations, so
# the profile has to go back without a new one, and the failed one has to go.

deleted=''

# read_boot_before: sets what prepare_activation has noted.
read_boot_before() {
	booted_next='' return_link='' doomed_links=''
	{ read -r booted_next && read -r return_link && read -r doomed_links; } <"$run/boot-before"
}

# delete_failed_generations: deletes those of earlier runs, but not the profile's own. Fails if it deletes none.
delete_failed_generations() {
	local doomed
	read_boot_before
	set --
	for doomed in $doomed_links; do
		if [ -h "$doomed" ] && [ "${doomed##*/}" != "$(readlink "$profile")" ]; then set -- "$@" "$(generation_of "$doomed")"; fi
	done
	[ $# -gt 0 ] && nix-env --profile "$profile" --delete-generations "$@" || return
	deleted="$deleted $*"
}

tell_deletions() {
	[ -z "$deleted" ] || echo "waggle warning deleted what failed runs had left in its profile and never installed: generation$deleted"
}

# repair_boot: sets the stage to "restored" if the profile is back and the earlier system boots next,
# to "bootable" if only the profile could not be put back, and else to "unbootable".
repair_boot() {
	local install_trouble
	echo "putting the profile and the boot loader back"
	read_boot_before
	# The generation may be the last root of a system that a rollback needs.
	ln -sfn "$(readlink -f "$profile")" "$incoming"
	set_stage bootable
	if return_profile "$return_link"; then set_stage restored; fi
	delete_failed_generations
	choose_earlier
	boot_doubt=''
	install_earlier
	[ -n "$boot_doubt" ] || is_container || check_next_boot
	if [ -n "$boot_doubt" ]; then
		echo "do not reboot this node: $boot_doubt"
		set_stage unbootable
		set_marks unbootable "$boot_id"
	elif [ "$stage" = restored ] && is_part_of "$earlier" "$profile"; then
		mark_finished boot
	fi
}

# choose_earlier: sets earlier to the system that is to boot next. That is the one that did before,
# which may be a specialisation, unless nothing shows that this loader's word still counted.
# shellcheck disable=SC3013
choose_earlier() {
	earlier=$booted_next
	if is_part_of "$earlier" "$profile" || [ "$earlier" -ef /run/current-system ] || [ "$earlier" -ef /run/booted-system ]; then return; fi
	find_base "$(readlink -f "${profile%/*}/$return_link")"
	earlier=$base
}

# install_earlier: runs the earlier system's installer. If the failed one was to install the loader
# itself, it may have left half of one, so this one has to do that too.
install_earlier() {
	install_trouble=''
	NIXOS_NO_CHECK=1 "$earlier/bin/switch-to-configuration" boot && return
	install_trouble="the earlier system's installer has failed too, and "
	[ "${NIXOS_INSTALL_BOOTLOADER-}" = 1 ] || return 0
	is_container || boot_doubt="neither system could install the boot loader itself, so it may be damaged"
	NIXOS_NO_CHECK=1 NIXOS_INSTALL_BOOTLOADER='' "$earlier/bin/switch-to-configuration" boot
}

# check_next_boot: sets boot_doubt unless the loader has a whole default entry for the earlier system.
check_next_boot() {
	local shown
	if ! can_read_loader; then
		boot_doubt="${install_trouble:-"the earlier system's installer has succeeded, but "}Waggle cannot read the entries of this boot loader"
	elif ! shown=$(print_next_boot); then
		boot_doubt="${install_trouble}the boot loader has no default entry whose files are there"
	elif [ "$shown" != "$earlier" ]; then
		boot_doubt="${install_trouble}the boot loader would start $shown, not $earlier"
	fi
}

# explain_repair: prints the facts that say what the user has to do.
explain_repair() {
	if [ "$stage" = unbootable ]; then
		printf 'waggle %s\n' "danger $boot_doubt" "advice mend what stops the installer and deploy again, or see for yourself that the node has a boot entry"
	elif grep -q 'No space left on device' "$log"; then
		echo "waggle advice make room in /boot: delete old generations, or lower the boot loader's configurationLimit"
	elif [ -n "$asked_tried" ]; then
		echo "waggle advice a trial boot needs the old system's installer; if that cannot be mended, deploy once without deployment.rollback.enable"
	fi
}
