# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Whether the machine would come back from a reboot.

# is_container: it has no kernel, so it is started from its profile and needs no boot entry.
is_container() {
	[ ! -e /run/current-system/kernel ]
}

is_bootable() {
	is_container || print_next_boot >/dev/null
}
