# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# What a session needs of Linux.

# A boot empties this folder, and only root may write to it.
boot_folder=/run

read_boot_id() {
	boot_id=''
	read -r boot_id </proc/sys/kernel/random/boot_id
}
