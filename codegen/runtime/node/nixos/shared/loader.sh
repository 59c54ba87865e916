# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Reading the boot loader's entries: those of systemd-boot, GRUB and extlinux. Nothing here
# writes. An entry is known by its "init=SYSTEM/init", since the names differ between releases.

boot_folders="/boot /efi /boot/efi" efi_variables=/sys/firmware/efi/efivars

# find_default: sets entry_system to the system of the default entry. Fails unless all that it loads is
# there. GRUB's default is taken to be its first entry of NixOS.
find_default() {
	find_loader
	entry_system=''
	case $loader in
	systemd-boot) choose_entry && read_entry "$default_entry" && has_entry_files "${default_entry%/loader/*}" ;;
	grub) read_entry "$menu" && has_entry_files "${menu%/grub/*}" ;;
	extlinux) read_entry "$menu" && has_entry_files "${menu%/*}" ;;
	*) false ;;
	esac
}

print_next_boot() {
	(find_default && printf '%s\n' "$entry_system")
}

# is_default_certain: after find_default, whether nothing leads the loader to an entry that Waggle cannot read.
is_default_certain() {
	case $loader in
	grub) grep -qs '^ *set default=0$' "$menu" && { ! grep -qs '^next_entry=.' "${menu%/*}/grubenv" || is_one_shot_set; } ;;
	*) [ "$efi_choice" != unread ] ;;
	esac
}

# has_boot_entry SYSTEM: whether any entry names it.
has_boot_entry() {
	(
		find_loader
		[ -n "$loader" ] && [ -n "$(list_entries_of "$1")" ]
	)
}

# list_entries_of SYSTEM: after find_loader, prints the files that have an entry for it.
list_entries_of() {
	# shellcheck disable=SC2086 # plain paths
	grep -lsF "init=$1/init" /dev/null ${entry_list:-$menu}
}

can_read_loader() {
	(
		find_loader
		[ -n "$loader" ]
	)
}

# find_loader: sets loader to its name, or to nothing for any other, and menu to where its entries
# are. It lists systemd-boot's in entry_list. A machine keeps the files of the loaders that it once had, so the newest ones count.
find_loader() {
	local boot_path sign
	set +f
	loader='' menu='' entry_list='' efi_choice=''
	for boot_path in $boot_folders; do
		for sign in "$boot_path"/loader/entries "$boot_path"/grub/grub.cfg "$boot_path"/extlinux/extlinux.conf \
			"$boot_path"/EFI/Linux/nixos-*.efi "$boot_path"/limine/limine.conf "$boot_path"/EFI/refind/refind.conf; do
			# shellcheck disable=SC3013
			if [ -e "$sign" ] && { [ -z "$menu" ] || [ "$sign" -nt "$menu" ]; }; then menu=$sign; fi
		done
	done
	case $menu in
	*/entries) loader='systemd-boot' && list_entries ;;
	*/grub.cfg) loader=grub ;;
	*/extlinux.conf) loader=extlinux ;;
	esac
}

# list_entries: systemd-boot's may be on two partitions. That of a trial boot is never the default.
list_entries() {
	local boot_path
	for boot_path in $boot_folders; do
		for entry_file in "$boot_path"/loader/entries/*.conf; do
			case $entry_file in */waggle-trial*) ;; *) [ ! -f "$entry_file" ] || entry_list="$entry_list $entry_file" ;; esac
		done
	done
}

# choose_entry: sets default_entry to the file of the entry that systemd-boot would start. It obeys the first
# setting that matches an entry. Sets efi_choice to the EFI variable that has decided, if any, or to
# "unread" if one names an entry that has no file, such as that of Windows.
choose_entry() {
	local efi_variable
	for efi_variable in LoaderEntryOneShot LoaderEntryDefault; do
		read_efi_variable "$efi_variable" || continue
		case $efi_text in auto-* | @*) efi_choice=unread ;; esac
		match_entry "$efi_text" || continue
		efi_choice=${efi_choice:-$efi_variable}
		return 0
	done
	match_setting preferred || match_setting default || match_entry 'nixos*'
}

# read_efi_variable NAME: sets efi_text from one of systemd-boot's. That is in UTF-16, after four bytes of flags.
read_efi_variable() {
	efi_text=''
	set -- "$efi_variables/$1-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f"
	[ -r "$1" ] && efi_text=$(tail -c +5 "$1" | tr -d '\000')
}

# match_setting NAME: as match_entry, for its value in loader.conf.
match_setting() {
	local boot_path keyword words
	for boot_path in $boot_folders; do
		[ -r "$boot_path/loader/loader.conf" ] || continue
		while read -r keyword words; do
			if [ "$keyword" = "$1" ] && match_entry "$words"; then return 0; fi
		done <"$boot_path/loader/loader.conf"
		break
	done
	return 1
}

# match_entry PATTERN: sets default_entry. Of several entries, the highest version counts.
match_entry() {
	local pattern entry_id
	pattern=$1
	set --
	for entry_file in $entry_list; do
		entry_id=${entry_file##*/}
		! is_spent "$entry_id" || continue
		# A counter of tries is no part of the id.
		case $entry_id in *+[0-9]*) entry_id=${entry_id%+*}.conf ;; esac
		# shellcheck disable=SC2254 # a pattern
		case $entry_id in $pattern | $pattern.conf) set -- "$@" "$entry_file" ;; esac
	done
	default_entry=${1-}
	[ $# -le 1 ] || default_entry=$(grep -H '^version ' "$@" | sort -t : -k 2V | tail -n 1 | cut -d : -f 1)
	[ $# -gt 0 ]
}

# is_spent ENTRY: whether it has no tries left, and so has failed to boot.
is_spent() {
	case $1 in *+0.conf | *+0-*) ;; *) return 1 ;; esac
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
