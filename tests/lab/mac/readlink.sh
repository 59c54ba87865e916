# -f is realpath(3), for which the last part of the path must exist too.
option() {
	case $1 in
	f) keep -e ;;
	*) keep_option "$@" ;;
	esac
}

run "$@"
