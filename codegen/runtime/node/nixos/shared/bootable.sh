# shellcheck shell=sh disable=SC2034,SC2154
# Whether the machine would come back from a reboot.

# is_container: it has no kernel, so it is started from its profile and needs no boot entry.
is_container() {
	[ ! -e /run/current-system/kernel ]
}

is_bootable() {
	is_container || print_next_boot >/dev/null
}

# may_lack_boot_entry: whether an installer may have failed here, and no entry can be shown. The
# mark "unbootable" tells of such a failure where the loader cannot be read.
may_lack_boot_entry() {
	if has_mark unbootable || { has_mark unfinished-boot && can_read_loader; }; then ! is_bootable; else false; fi
}
