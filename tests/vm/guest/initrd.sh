#!/bin/sh
# The small initrd's init. The kernel parameter fault=NAME breaks the boot, here or in init.sh.
# shellcheck disable=SC2154 # the kernel passes unknown parameters as variables
mount -t proc proc /proc
mount -t devtmpfs dev /dev
for module in /modules/*; do insmod "$module"; done
read -r parameters </proc/cmdline
init=${parameters#*init=}
disk=/dev/vda
[ "$fault" != panic ] || exit 1
[ "$fault" != no-root ] || disk=/dev/none
if ! mount -t ext4 "$disk" /root; then
	# As NixOS's does, it otherwise waits for somebody at the console.
	case " $parameters " in *" boot.panic_on_fail "*) exit 1 ;; esac
	exec sleep 1d
fi
if [ "$fault" != no-network ]; then
	ip address add 10.0.2.15/24 dev eth0
	ip link set eth0 up
fi
mount -t tmpfs -o mode=755 run /root/run
mkdir /root/run/sshd
for link in current-system booted-system; do ln -s "${init%%/init *}" "/root/run/$link"; done
mount --move /dev /root/dev
exec switch_root /root "${init%% *}"
