#!/bin/sh
# Provides QEMU and a machine of Debian testing with systemd, sshd, Nix and two boot loaders
# for tests/vm. Prints the folder that holds its disk, its kernel, Debian's initrd and a small
# one. The machine has no password and no authorized key: each test passes in its own.
set -eu
PATH=$PATH:/usr/sbin:/sbin

cache=${XDG_CACHE_HOME:-$HOME/.cache}/waggle-tests/vm
guest=$(cd "$(dirname "$0")/../vm/guest" && pwd)
root=$cache/root
home=$cache/$(cat "$0" "$guest"/init*.sh "$guest/units.txt" | cksum | tr -d ' ')
packages=linux-image-cloud-amd64,initramfs-tools,systemd-sysv,udev,dbus,libpam-systemd
packages=$packages,openssh-server,nix-bin,nix-setup-systemd,sudo,nftables
packages=$packages,mount,procps,busybox-static,systemd-boot-efi,systemd-boot-tools,grub-pc-bin,grub2-common,dosfstools,e2fsprogs,btrfs-progs,fdisk

refuse() {
	echo "$1" >&2
	exit 1
}

# Installs the programs that build and run the machine, if any is missing.
install_programs() {
	missing=
	for need in bin/qemu-system-x86_64:qemu-system-x86 bin/qemu-img:qemu-utils share/OVMF:ovmf bin/mmdebstrap:mmdebstrap \
		sbin/mke2fs:e2fsprogs bin/xz:xz-utils; do
		# The lab sees only /usr, so a program from elsewhere does not count.
		[ -e "/usr/${need%:*}" ] || missing="$missing ${need#*:}"
	done
	[ -n "$missing" ] || return 0
	echo "Installing with apt-get:$missing" >&2
	apt-get -qq update >&2
	# shellcheck disable=SC2086 # a list of words
	DEBIAN_FRONTEND=noninteractive apt-get -qq install --yes --no-install-recommends $missing >&2
}

# Prints the address from which this machine takes Debian's own packages.
mirror() {
	# shellcheck disable=SC2016 # apt fills in the field
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Component: main' | head -n 1
}

# Installs Debian into $work/root. In namespaces of its own, mmdebstrap can leave no mount and no process behind.
# unpack.sh says why the index may have expired.
bootstrap() {
	address=$(mirror)
	[ -n "$address" ] || refuse "apt knows no Debian mirror: run 'apt-get update' on Debian"
	unshare --mount --pid --fork --kill-child mmdebstrap --mode=root --variant=apt --include="$packages" \
		--aptopt='Acquire::Check-Valid-Until "false"' --dpkgopt=force-unsafe-io forky "$work/root" "$address" >"$work/log" 2>&1 && return
	tail -n 20 "$work/log" >&2
	exit 1
}

# Gives the machine QEMU's address, and takes away what would wake up during a test.
configure() {
	units=$work/root/etc/systemd/system
	echo vm >"$work/root/etc/hostname"
	printf '127.0.0.1 localhost vm\n' >"$work/root/etc/hosts"
	: >"$work/root/etc/resolv.conf"
	printf '[Match]\nType=ether\n[Network]\nAddress=10.0.2.15/24\n' >"$work/root/etc/systemd/network/qemu.network"
	ln -sf /usr/lib/systemd/system/systemd-networkd.service "$units/multi-user.target.wants"
	rm -rf "$units/timers.target.wants" "$work/root/var/cache/apt" "$work/root/var/lib/apt/lists"
}

# Writes /lean, from which init.sh starts a systemd that has little to do.
furnish() {
	rm -rf "$root/lean"
	mkdir -p "$root/lean/units" "$root/lean/generators" "$root/root/.ssh"
	install "$guest/init.sh" "$root/lean/init"
	(cd "$root/lean/units" && awk '$1 == "==" { unit = $2; $0 = "[Unit]" } { print >unit }' "$guest/units.txt")
	for unit in reboot.target systemd-reboot.service shutdown.target umount.target final.target emergency.target emergency.service; do
		cp "$root/usr/lib/systemd/system/$unit" "$root/lean/units"
	done
	ln -s /usr/lib/systemd/system-generators/systemd-debug-generator "$root/lean/generators"
	printf '%s\n' 'HostKey /etc/ssh/ssh_host_ed25519_key' 'KexAlgorithms curve25519-sha256' >"$root/lean/sshd_config"
}

make_initrd() {
	mkdir -p "$work/small/bin" "$work/small/modules" "$work/small/proc" "$work/small/dev" "$work/small/root"
	install "$guest/initrd.sh" "$work/small/init"
	cp "$root/usr/bin/busybox" "$work/small/bin/sh"
	for program in mount insmod ip sleep mkdir ln switch_root; do ln -s sh "$work/small/bin/$program"; done
	for version in "$root"/usr/lib/modules/*; do
		chroot "$root" modprobe --set-version "${version##*/}" --show-depends --all \
			virtio_pci virtio_blk virtio_net ext4 vfat nls_cp437 nls_ascii efivarfs i6300esb
	done | awk '$1 == "insmod" && !seen[$2]++ { print NR + 100, $2 }' | while read -r order module; do
		xz -dcf "$root$module" >"$work/small/modules/$order.ko"
	done
	(cd "$work/small" && find . | "$root/usr/bin/busybox" cpio -o -H newc) >"$work/small-initrd/initrd"
}

# Makes the disk. The kernel and the small initrd are in its Nix store, so that no test has to copy them there.
pack() {
	mkdir "$work/linux" "$work/small-initrd"
	cp "$root"/boot/vmlinuz-* "$work/linux/bzImage"
	cp "$root"/boot/initrd.img-* "$work/initrd"
	make_initrd
	for path in $(nix-store --store "$root" --add "$work/linux" "$work/small-initrd"); do
		ln -sfn "$path" "$root/nix/var/nix/gcroots/${path##*-}"
	done
	mke2fs -q -t ext4 -d "$root" "$work/disk" 2G >&2
	rm -rf "$work/small"
}

if [ "$(uname -sm)" != "Linux x86_64" ] || ! command -v apt-get >/dev/null; then
	refuse "The machine is built on Debian for x86-64 only."
fi
[ "$(id -u)" = 0 ] || refuse "mmdebstrap needs root: run this as 'tests/setup/as-root.sh $0'"
install_programs
mkdir -p "$cache"
# Tests that start at once build it once.
exec 9<"$cache"
flock 9
if [ ! -d "$home" ]; then
	echo "Building a machine of Debian testing into $home" >&2
	work=$(mktemp -d "$home.XXXXXX")
	trap 'rm -rf --one-file-system "$work"' EXIT
	trap 'exit 1' INT TERM HUP
	chmod 755 "$work"
	if [ ! -d "$root" ]; then
		bootstrap
		configure
		mv "$work/root" "$root"
	fi
	furnish
	pack
	mv "$work" "$home"
fi
echo "$home"
