# The two names that tell one boot from another.
mac_bare=

option() { mac_bare=1; }

read_options "$@"
shift "${mac_taken:?}"
[ $# != 0 ] || fail "needs a name"
for mac_key; do
	case $mac_key in
	kern.bootsessionuuid) mac_value=$(/lab/sw/bin/tr a-f A-F </lab/control/boot_id) ;;
	kern.boottime) mac_value=$(LC_ALL=C /lab/sw/bin/date -r /lab/control/boot_id '+{ sec = %s, usec = %-6N } %c') ;;
	*) fail "unknown oid '$mac_key'" ;;
	esac
	[ -n "$mac_bare" ] || printf '%s: ' "$mac_key"
	printf '%s\n' "$mac_value"
done
