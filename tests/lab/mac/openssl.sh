# LibreSSL's dgst, for SHA-256 alone.
[ "${1-} ${2-}" = 'dgst -sha256' ] || fail "the lab's stand-in takes only dgst -sha256"
shift 2
mac_reversed='' mac_status=0
[ "${1-}" != -r ] || { mac_reversed=1 && shift; }

# digest NAME LABEL: prints the line for standard input.
digest() {
	mac_sum=$(/lab/sw/bin/sha256sum) || return
	if [ -n "$mac_reversed" ]; then
		printf '%s *%s\n' "${mac_sum%% *}" "$1"
	else
		printf '%s(%s)= %s\n' "$2" "$1" "${mac_sum%% *}"
	fi
}

[ $# != 0 ] || digest stdin '' || mac_status=1
for mac_file; do
	case $mac_file in -*) refuse "$mac_file" ;; esac
	# shellcheck disable=SC2094 # digest only prints the name
	digest "$mac_file" SHA256 <"$mac_file" || mac_status=1
done
exit "$mac_status"
