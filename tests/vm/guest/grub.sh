#!/bin/sh
# Stands in for NixOS's installer of GRUB: the caller's entry first, and then a submenu of all generations.
# shellcheck disable=SC2016 # GRUB's variables
set -eu
mkdir -p /boot/kernels

print_copy() {
	source=$(readlink -f "$1")
	copy=/kernels/$(echo "${source#/nix/store/}" | tr / -)
	[ -e "/boot$copy" ] || cp "$source" "/boot$copy"
	echo "$copy"
}

print_entry() {
	printf 'menuentry "%s" --class nixos {\n  linux %s init=%s/init %s\n  initrd %s\n}\n\n' "$1" \
		"$(print_copy "$2/kernel")" "$2" "$(cat "$2/kernel-params")" "$(print_copy "$2/initrd")"
}

{
	printf '%s\n' 'if [ -s $prefix/grubenv ]; then load_env; fi' 'if [ "$next_entry" ]; then' '  set default="$next_entry"' '  set next_entry=' \
		'  save_env next_entry' 'else' '  set default=0' 'fi' 'set timeout=0'
	print_entry NixOS "$1"
	echo 'submenu "All configurations" {'
	for link in /nix/var/nix/profiles/system-*-link /nix/var/nix/profiles/system-profiles/*-link; do
		[ ! -e "$link" ] || print_entry "${link##*/}" "$(readlink -f "$link")"
	done
	echo '}'
} >/boot/grub/grub.cfg.tmp
mv /boot/grub/grub.cfg.tmp /boot/grub/grub.cfg
sync -f /boot
