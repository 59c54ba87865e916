#!/bin/sh
# Starts systemd with the few units in /lean/units, since an emulated CPU takes a minute over Debian's own.
# shellcheck disable=SC2154 # the kernel passes unknown parameters as variables
mount -t proc proc /proc
[ -z "$key" ] || echo "ssh-ed25519 $key" >/root/.ssh/authorized_keys
[ -z "$bootfs" ] || mount -t "$bootfs" /dev/vdb1 /boot
[ "$fault" != hung-initrd ] || export SYSTEMD_IN_INITRD=1
export SYSTEMD_UNIT_PATH=/run/systemd/transient:/run/systemd/generator.early:/lean/units:/run/systemd/generator
export SYSTEMD_GENERATOR_PATH=/lean/generators SYSTEMD_ENVIRONMENT_GENERATOR_PATH=/nowhere
exec /usr/lib/systemd/systemd
