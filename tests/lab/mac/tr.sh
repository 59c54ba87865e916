# -u turns off the buffering of the output.
option() {
	case $1 in
	u) mac_real="${mac_real%/tr}/stdbuf -o0 $mac_real" ;;
	*) keep_option "$@" ;;
	esac
}

run "$@"
