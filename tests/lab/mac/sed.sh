# -i always takes a suffix, which may be an empty argument.
option() {
	case $1 in
	i) keep "-i$2" ;;
	*) keep_option "$@" ;;
	esac
}

run "$@"
