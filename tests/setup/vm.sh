#!/bin/sh
# Provides QEMU and a Debian 13 machine with systemd, sshd and Nix for tests/vm,
# and prints the folder that holds its disk, kernel and initrd. The machine has
# no password and no authorized key: each test passes in its own.
set -eu
PATH=$PATH:/usr/sbin:/sbin

home=${XDG_CACHE_HOME:-$HOME/.cache}/waggle-tests/debian-13-vm
packages=linux-image-cloud-amd64,initramfs-tools,systemd-sysv,udev,dbus,libpam-systemd
# debootstrap follows no virtual package, and Nix needs libdbi-perl through one.
packages=$packages,openssh-server,nix-bin,libdbi-perl,nix-setup-systemd,sudo,nftables

refuse() {
	echo "$1" >&2
	exit 1
}

# Installs the programs that build and run the machine, if any is missing.
install_programs() {
	missing=
	for need in qemu-system-x86_64:qemu-system-x86 debootstrap:debootstrap mke2fs:e2fsprogs; do
		# The lab sees only /usr, so a program from elsewhere does not count.
		[ -x "/usr/bin/${need%:*}" ] || [ -x "/usr/sbin/${need%:*}" ] || missing="$missing ${need#*:}"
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

# Installs Debian into $work/root. In namespaces of its own, debootstrap can
# leave no mount and no process behind.
bootstrap() {
	address=$(mirror)
	[ -n "$address" ] || refuse "apt knows no Debian mirror: run 'apt-get update' on Debian"
	unshare --mount --pid --fork --kill-child debootstrap --variant=minbase --include="$packages" \
		trixie "$work/root" "$address" >"$work/log" 2>&1 && return
	tail -n 20 "$work/log" "$work/root/debootstrap/debootstrap.log" >&2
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

# Turns $work/root into the disk. QEMU loads the kernel, so there is no boot loader.
pack() {
	cp "$work"/root/boot/vmlinuz-* "$work/kernel"
	cp "$work"/root/boot/initrd.img-* "$work/initrd"
	mke2fs -q -t ext4 -d "$work/root" "$work/disk" 2G >&2
	rm -rf "$work/root" "$work/log"
}

if [ "$(uname -sm)" != "Linux x86_64" ] || ! command -v apt-get >/dev/null; then
	refuse "The machine is built on Debian for x86-64 only."
fi
[ "$(id -u)" = 0 ] || refuse "debootstrap needs root: run this as 'tests/setup/as-root.sh $0'"
install_programs
if [ ! -d "$home" ]; then
	echo "Building a Debian 13 machine into $home" >&2
	mkdir -p "${home%/*}"
	work=$(mktemp -d "$home.XXXXXX")
	trap 'rm -rf --one-file-system "$work"' EXIT
	trap 'exit 1' INT TERM HUP
	chmod 755 "$work"
	bootstrap
	configure
	pack
	mv "$work" "$home"
fi
echo "$home"
