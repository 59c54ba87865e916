# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Reading the boot loader's entries: those of systemd-boot, GRUB and extlinux. Nothing here
# writes. An entry is known by its "init=SYSTEM/init", since the names differ between releases.

boot_folders="/boot /efi /boot/efi"

# print_next_boot: prints the system of the default entry, if all that it loads is there.
# GRUB's default is taken to be its first entry of NixOS.
print_next_boot() {
	local entry_system entry_files
	(
		find_loader
		case $loader in
		systemd-boot) choose_entry && read_entry "$menu" && has_entry_files "${menu%/loader/*}" ;;
		grub) read_entry "$menu" && has_entry_files "${menu%/grub/*}" ;;
		extlinux) read_entry "$menu" && has_entry_files "${menu%/*}" ;;
		*) false ;;
		esac && printf '%s\n' "$entry_system"
	)
}

# has_boot_entry SYSTEM: whether any entry names it.
has_boot_entry() {
	(
		find_loader
		[ "$loader" != systemd-boot ] || menu=$(list_entries)
		# shellcheck disable=SC2086 # plain paths
		[ -n "$loader" ] && grep -qsF "init=$1/init" /dev/null $menu
	)
}

can_read_loader() {
	(
		find_loader
		[ -n "$loader" ]
	)
}

# find_loader: sets loader to its name, or to nothing for any other, and menu to where its entries
# are. A machine keeps the files of the loaders that it once had, so the newest ones count.
find_loader() {
	local boot_path sign
	set +f
	loader='' menu=''
	for boot_path in $boot_folders; do
		for sign in "$boot_path"/loader/entries "$boot_path"/grub/grub.cfg "$boot_path"/extlinux/extlinux.conf \
			"$boot_path"/EFI/Linux/nixos-*.efi "$boot_path"/limine/limine.conf "$boot_path"/EFI/refind/refind.conf; do
			# shellcheck disable=SC3013
			if [ -e "$sign" ] && { [ -z "$menu" ] || [ "$sign" -nt "$menu" ]; }; then menu=$sign; fi
		done
	done
	case $menu in
	*/entries) loader='systemd-boot' ;;
	*/grub.cfg) loader=grub ;;
	*/extlinux.conf) loader=extlinux ;;
	esac
}

# list_entries: prints the files of systemd-boot's entries, which may be on two partitions.
list_entries() {
	local boot_path
	for boot_path in $boot_folders; do
		for entry_file in "$boot_path"/loader/entries/*.conf; do
			[ ! -f "$entry_file" ] || printf '%s\n' "$entry_file"
		done
	done
}

# choose_entry: sets menu to the file of the entry that systemd-boot would start. It obeys the
# first setting that matches an entry, and of several entries it takes the highest version.
choose_entry() {
	local entry_list pattern entry_id
	entry_list=$(list_entries)
	for pattern in "$(print_efi_text LoaderEntryOneShot)" "$(print_efi_text LoaderEntryDefault)" \
		"$(print_setting preferred)" "$(print_setting default)" 'nixos*'; do
		set --
		for entry_file in $entry_list; do
			entry_id=${entry_file##*/}
			# A counter of tries is no part of the id. An entry that has none left has failed to boot.
			case $entry_id in *+0.conf | *+0-*) continue ;; *+[0-9]*) entry_id=${entry_id%+*}.conf ;; esac
			# shellcheck disable=SC2254 # a pattern
			case $entry_id in $pattern | $pattern.conf) set -- "$@" "$entry_file" ;; esac
		done
		[ $# -gt 0 ] || continue
		menu=$1
		[ $# -eq 1 ] || menu=$(grep -H '^version ' "$@" | sort -t : -k 2V | tail -n 1 | cut -d : -f 1)
		return 0
	done
	return 1
}

# print_efi_text NAME: prints that variable of systemd-boot. It is in UTF-16, after four bytes of flags.
print_efi_text() {
	set -- "/sys/firmware/efi/efivars/$1-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f"
	[ ! -r "$1" ] || tail -c +5 "$1" | tr -d '\000'
}

# print_setting NAME: prints its value in loader.conf.
print_setting() {
	local boot_path keyword words
	for boot_path in $boot_folders; do
		[ -r "$boot_path/loader/loader.conf" ] || continue
		while read -r keyword words; do
			[ "$keyword" != "$1" ] || printf '%s\n' "$words"
		done <"$boot_path/loader/loader.conf"
		return
	done
}

# read_entry FILE: sets entry_system and entry_files from its first entry that starts a NixOS.
read_entry() {
	local keyword words
	entry_system='' entry_files=''
	while read -r keyword words || [ -n "$keyword" ]; do
		case $keyword in
		menuentry | LABEL) if [ -z "$entry_system" ]; then entry_files=''; else break; fi ;;
		linux | LINUX | initrd | INITRD | devicetree | FDT) entry_files="$entry_files ${words%% *}" ;;
		esac
		case "$keyword $words" in
		linux*" init=/"* | options*" init=/"* | APPEND*" init=/"*)
			words=" $words"
			words=${words#*" init="}
			words=${words%% *}
			entry_system=${words%/init}
			;;
		esac
	done <"$1"
	[ -n "$entry_files" ] && [ -d "$entry_system" ]
}

# has_entry_files FOLDER: whether the entry's files are under that folder.
has_entry_files() {
	for entry_file in $entry_files; do
		case $loader:$entry_file in
		grub:*/kernels/*) entry_file=kernels/${entry_file##*/} ;;
		# These are in the store, where the system keeps them.
		grub:*) continue ;;
		esac
		[ -s "$1/$entry_file" ] || return 1
	done
}
