#!/bin/sh
# Stands in for NixOS's installer of systemd-boot: an entry for each generation of each profile, with the caller's as the default.
# While /etc/boot-counting is there, a new entry has tries.
set -eu
mkdir -p /boot/EFI/nixos /boot/loader/entries
kept='' default='nixos-*' tries=''
[ ! -e /etc/boot-counting ] || tries=+3

for link in /nix/var/nix/profiles/system-*-link /nix/var/nix/profiles/system-profiles/*-link; do
	[ -e "$link" ] || continue
	system=$(readlink -f "$link") id=nixos-${link##*/} number=${link%-link}
	id=$id-$(cat "$system/nixos-version") files=''
	for part in linux:kernel initrd:initrd; do
		source=$(readlink -f "$system/${part#*:}")
		copy=/EFI/nixos/$(echo "${source#/nix/store/}" | tr / -).efi
		[ -e "/boot$copy" ] || cp "$source" "/boot$copy"
		kept="$kept /boot$copy" files="$files${part%:*} $copy\n"
	done
	entry=/boot/loader/entries/$id$tries.conf
	for counted in "/boot/loader/entries/$id".conf "/boot/loader/entries/$id"+*.conf; do
		[ ! -e "$counted" ] || entry=$counted
	done
	printf 'title NixOS\nversion Generation %s\n%boptions init=%s/init %s\nsort-key nixos' "${number##*-}" "$files" "$system" "$(cat "$system/kernel-params")" >"$entry"
	kept="$kept $entry"
	[ "$system" != "$1" ] || default=$id.conf
done
for file in /boot/EFI/nixos/* /boot/loader/entries/nixos-*; do
	case "$kept " in *" $file "*) ;; *) rm "$file" ;; esac
done
[ -z "$tries" ] || default="nixos-*\npreferred $default"
printf 'timeout 0\ndefault %b\n' "$default" >/boot/loader/loader.conf
sync -f /boot
