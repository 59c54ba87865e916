# The kernel is that of macOS 14.
mac_asked=

option() { mac_asked=$mac_asked$1; }

read_options "$@"
[ $# = "${mac_taken:?}" ] || fail "takes no operand"
mac_line=
for mac_part in s n r m; do
	case ${mac_asked:-s} in *"$mac_part"* | *a*) ;; *) continue ;; esac
	case $mac_part in
	s) mac_value=Darwin ;;
	r) mac_value=23.6.0 ;;
	*) mac_value=$("${mac_real:?}" "-$mac_part") ;;
	esac
	[ "$mac_part:$mac_value" != m:aarch64 ] || mac_value=arm64
	mac_line="$mac_line $mac_value"
done
printf '%s\n' "${mac_line# }"
