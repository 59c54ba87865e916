# Apple's dd has had iflag, oflag, status and conv=fsync since macOS 13.
for mac_operand; do
	mac_value=${mac_operand#*=}
	case $mac_operand in
	if=* | of=* | iflag=fullblock | oflag=sync | status=none | status=noxfer | status=progress) ;;
	bs=* | ibs=* | obs=* | count=* | skip=* | seek=*)
		case ${mac_value%[bkKmMgG]} in '' | *[!0-9]*) fail "${mac_operand%%=*}: illegal numeric value" ;; esac
		case $mac_value in
		*m) mac_operand=${mac_operand%m}M ;;
		*g) mac_operand=${mac_operand%g}G ;;
		esac
		;;
	conv=*)
		mac_value=$mac_value,
		while [ -n "$mac_value" ]; do
			case ${mac_value%%,*} in
			fsync | lcase | noerror | notrunc | sparse | swab | sync | ucase) mac_value=${mac_value#*,} ;;
			*) refuse "$mac_operand" ;;
			esac
		done
		;;
	*) refuse "$mac_operand" ;;
	esac
	shift
	set -- "$@" "$mac_operand"
done
hand_over "$@"
