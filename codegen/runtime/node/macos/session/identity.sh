# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# What tells one Mac from another. linux/session/identity.sh describes the functions.

# The hardware's id is enough, and a Mac's host name changes with its network.
read_identity() {
	machine=$(/usr/sbin/ioreg -rd1 -c IOPlatformExpertDevice | sed -n 's/.*"IOPlatformUUID" = "\(.*\)"/\1/p')
	hardware=$machine host_name='' host_keys='' host_key=''
}

is_id_fleeting() {
	false
}
