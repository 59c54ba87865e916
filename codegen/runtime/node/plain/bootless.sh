# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The parts of the interface that are about boots and systemd's units. These kinds have neither.

request_reboot() {
	echo "Waggle reboots only NixOS" >&2
	return 1
}

request_units() {
	:
}

request_failing() {
	:
}

request_restarts() {
	:
}

request_one_shot() {
	false
}

tell_boot_size() {
	:
}

tell_kernels() {
	:
}

tell_boot_room() {
	:
}

find_awaited_key() {
	false
}

find_next_boot() {
	next_boot=''
}

is_bootable() {
	:
}

is_on_probation() {
	false
}

start_apart() {
	detach_sharing "$@"
}
