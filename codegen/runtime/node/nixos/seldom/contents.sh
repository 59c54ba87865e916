# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# A system's units and the files of its /etc.

list_contents() {
	list_folder "$1/etc" /etc
	list_folder "$1/etc/systemd/system" unit
}
