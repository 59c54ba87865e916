# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Room for a system's kernels, where the boot loader keeps copies. Every figure errs towards a fit.

tell_kernels() {
	fact kernels "$(print_kernels "$1")"
}

# print_kernels SYSTEM: the configurationLimit of its installer of systemd-boot, and then NAME:BYTES for each file that it would copy.
print_kernels() {
	local file installer
	installer=$(print_setting "$1" INSTALL_BOOTLOADER)
	# The setting names a shell script, which names the installer. Without a limit to read, the lowest frees the most.
	{ grep -so '/[^ "]*/bin/systemd-boot' "$installer" | xargs grep -sh '^CONFIGURATION_LIMIT = ' /dev/null | tr -cd '0-9\n' && echo 1; } | head -n 1
	for file in "$1"/kernel "$1"/initrd "$1"/specialisation/*/kernel "$1"/specialisation/*/initrd; do
		[ -f "$file" ] || continue
		file=$(readlink -f "$file")
		printf '%s:%s\n' "${file#/nix/store/}" $(($(wc -c <"$file")))
	done | tr / - | sort -u
}

# tell_boot_room SYSTEM KERNELS: what it needs there, and what the installer frees first. A trial boot has to keep every generation's files.
tell_boot_room() {
	local copies limit
	find_loader
	find_systems
	copies=${menu%/*/*}
	case $loader in
	systemd-boot) copies=$copies/EFI/nixos ;;
	grub) copies=$copies/kernels ;;
	*) copies=$copies/nixos ;;
	esac
	[ -d "$copies" ] || return 0
	# GRUB reads the store itself, if that is on the same file system.
	[ "$loader" != grub ] || [ "$(stat -c %d "$copies")" != "$(stat -c %d /nix/store)" ] || return 0
	! is_compressed "$copies" || fact boot-gives "its file system may compress"
	# shellcheck disable=SC2046,SC2086 # plain words
	set -- "$1" ${2:-$(print_kernels "$1")}
	limit=$2
	[ "$limit" = 0 ] && limit=+1 || [ "$installed" = "$1" ] || limit=$((limit - 1))
	shift 2
	weigh_copies boot "$(list_kept_copies "$limit")" "$@"
	weigh_copies trial "$(list_kept_copies +1)" "$@"
}

# list_kept_copies COUNT: the names of those that stay while an installer writes, if it lists so many of the generations, as tail
# counts. Only that of systemd-boot deletes first.
list_kept_copies() {
	local link
	[ "$loader" = systemd-boot ] || { ls "$copies" && return; }
	{
		for link in "$profile"-*-link; do ! is_generation "$link" || echo "$link"; done | sort -V | tail -n "$1"
		for link in "$other_profiles"/*; do case $link in *-link) ;; *) echo "$link" ;; esac; done
	} | while read -r link; do
		for link in "$link" "$link"/specialisation/*; do
			[ ! -e "$link" ] || { find_base "$(readlink -f "$link")" && list_entries_of "$base"; }
		done
	done | xargs sed -n 's,^\(linux\|initrd\|devicetree\) .*/,,p' /dev/null
}

# weigh_copies WHICH KEPT NAME:BYTES...
weigh_copies() {
	local which kept copy
	which=$1 kept=$newline$2$newline
	shift 2
	fact "$which-needs" "$(for copy; do
		case $kept in *"$newline${copy%:*}$newline"* | *"$newline${copy%:*}.efi$newline"*) ;; *) echo "${copy##*:}" ;; esac
	done | print_kib_sum)"
	fact "$which-freed" "$(for copy in "$copies"/*; do
		case $kept in *"$newline${copy##*/}$newline"*) ;; *) [ ! -f "$copy" ] || wc -c <"$copy" ;; esac
	done | print_kib_sum)"
}
