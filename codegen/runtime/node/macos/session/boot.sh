# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# What a session needs of macOS.

# A boot empties this folder. /run is there only once nix-darwin has made it.
boot_folder=/var/run

read_boot_id() {
	boot_id=$(/usr/sbin/sysctl -n kern.bootsessionuuid)
}
