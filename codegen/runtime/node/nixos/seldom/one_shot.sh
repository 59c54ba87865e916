# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The one-shot of a trial boot. shared/trial.sh describes its traces.

# request_one_shot SECONDS KEYS: has the next boot, and only that, start the tried system. With SECONDS, a timer ends that boot unless
# it is confirmed. If KEYS is set too, only that boot gets the new keys.
request_one_shot() {
	local parameters
	note_phase arming && read_trial && disarm_trial || return
	# shellcheck disable=SC3013
	if ! find_default || ! is_default_certain || [ ! "$entry_system/activate" -ef "$trial_fallback/activate" ]; then
		echo "the default of its boot loader is no longer $trial_fallback" >&2
		return 1
	fi
	find_base "$(readlink -f "$trial_system")"
	parameters="panic=5 boot.panic_on_fail systemd.crash_action=reboot systemd.watchdog_sec=60 systemd.mask=systemd-bless-boot.service${1:+ $(print_units "$@")}"
	[ -z "$2" ] || hold_keys_back || return
	if [ "$loader" = grub ]; then arm_grub; else arm_systemd_boot; fi >&2 && return
	disarm_trial
	return 1
}

# hold_keys_back: the fallback may not be reachable with the new keys, so a kernel that fails has to leave the earlier ones in place.
# shellcheck disable=SC2016 # the program's variables
hold_keys_back() {
	printf '%s\n' 'PATH=/run/current-system/sw/bin:$PATH' "$shared_program" \
		'try_key() { [ ! -e "$tried_key" ] || { copy_beside "$1" "$kept_key" && move_over "$tried_key" "$1"; }; }' \
		"list=$replaced_keys" 'if [ $# = 0 ]; then bring_keys_back "$list"; else ! has_kept_keys "$list" || each_kept_key "$list" try_key; fi' |
		replace_file "$state/trial-keys" || return
	! has_kept_keys "$replaced_keys" || each_kept_key "$replaced_keys" hold_key_back
}

hold_key_back() {
	[ ! -e "$kept_key" ] || [ ! -e "$1" ] || { copy_beside "$1" "$tried_key" && move_over "$kept_key" "$1" && sync -f "$1"; }
}

# print_units SECONDS KEYS: the kernel parameters that give systemd a timer and its service, in the initrd too, and a service for the keys.
print_units() {
	local unless start
	unless="ConditionPathExists=!$trial_over" start="[Service]${newline}Type=oneshot${newline}TimeoutSec=30${newline}ExecStart=/bin/sh $state/trial-keys"
	print_unit .timer '[Timer]' "OnBootSec=$1" AccuracySec=1
	print_unit .service "$unless" SuccessAction=reboot-force ${2:+FailureAction=reboot-force "$start"}
	if [ -n "$2" ]; then
		print_unit -keys.service "$unless" After=local-fs.target 'Before=sysinit.target systemd-networkd.service' "$start new"
		printf 'systemd.wants=waggle-trial-keys.service '
	fi
	echo systemd.wants=waggle-trial.timer rd.systemd.wants=waggle-trial.timer
}

# print_unit ENDING LINE...
print_unit() {
	printf 'systemd.set_credential_binary=systemd.extra-unit.waggle-trial%s:' "$1"
	shift
	printf '%s ' "$(printf '%s\n' '[Unit]' DefaultDependencies=no IgnoreOnIsolate=yes "$@" | base64 -w 0)"
}

# arm_systemd_boot: the entry has one try, so the loader reboots if it cannot load the kernel. Without EFI variables, the default
# becomes a pattern for it and for a copy of the default entry. It sorts first until its try is spent.
arm_systemd_boot() {
	local tried_entry boot_path
	tried_entry=$(list_entries_of "$base" | head -n 1)
	copy_entry "$tried_entry" waggle-trial+1 "title Waggle trial boot" "sort-key waggle-1" "options $parameters" || return
	if bootctl set-oneshot waggle-trial.conf 2>/dev/null && is_one_shot_set; then return 0; fi
	copy_entry "$default_entry" waggle-back "title Before the Waggle trial boot" "sort-key waggle-2" || return
	for boot_path in $boot_folders; do
		[ -f "$boot_path/loader/loader.conf" ] || continue
		{
			grep -v -e '^default ' -e '^preferred ' "$boot_path/loader/loader.conf"
			echo 'default waggle-*'
		} | replace_file "$boot_path/loader/loader.conf"
		return
	done
	return 1
}

# copy_entry FILE NAME LINE...: with those lines, and without its title and sort key.
copy_entry() {
	local copy
	copy=$(grep -v -e '^title ' -e '^sort-key ' "$1") || return
	printf '%s\n' "$copy" "$3" "$4" "${5-}" | replace_file "$menu/$2.conf"
}

# arm_grub: GRUB has cleared next_entry by the time that it reads these lines. If that has not reached the disk, the
# trial would repeat for ever, so it is not begun.
arm_grub() {
	local copy rest
	copy=$(sed -n "/^menuentry /h; /^menuentry /!H; /^}/{x; \\| init=$base/init |{s|\\n *linux [^\\n]*|& $parameters|p; q}}" "$menu")
	rest=$(sed '/^menuentry .* --id waggle-trial /,$d' "$menu")
	[ -n "$copy" ] && [ -n "$rest" ] || return
	# shellcheck disable=SC2016 # GRUB's variables
	printf '%s\n' "$rest" 'menuentry "Waggle trial boot" --id waggle-trial --unrestricted {' "${copy#*"$newline"}" \
		'if [ "$default" = waggle-trial ]; then' '  set fallback=0' '  load_env next_entry' '  if [ "$next_entry" ]; then set default=0; fi' 'fi' |
		replace_file "$menu" && write_grubenv next_entry=waggle-trial && is_one_shot_set
}
