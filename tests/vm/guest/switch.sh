#!/bin/sh
# Stands in for switch-to-configuration, behind a wrapper that sets the variables as NixOS's does.
set -eu
[ "${NIXOS_NO_CHECK-}" = 1 ] || "$PRE_SWITCH_CHECK" "$TOPLEVEL" "$1" || { echo "Pre-switch checks failed" >&2 && exit 1; }
# A test holds the activation of a version by a file.
hold=/var/lib/hold-$(cat "$TOPLEVEL/nixos-version")
while [ -e "$hold" ]; do : >"$hold.reached" && sleep 1; done
[ "$1" = test ] || "$INSTALL_BOOTLOADER" "$TOPLEVEL" || { echo "Failed to install bootloader" >&2 && exit 1; }
[ "$1" != boot ] || exit 0
ln -sfn "$TOPLEVEL" /run/current-system
# NixOS starts every active target again.
systemctl start default.target
