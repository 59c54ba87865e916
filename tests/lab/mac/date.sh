# -r takes seconds, and %N is no conversion. The time cannot be set.
option() {
	case $1:${2-} in
	r:*[!0-9]* | u:) keep_option "$@" ;;
	r:*) keep -d "@$2" ;;
	esac
}

read_options "$@"
shift "${mac_taken:?}"
[ $# != 0 ] || hand_over
case $#:$1 in
1:+*%N*) hand_over "$(printf '%s\n' "$1" | /lab/sw/bin/sed 's/%N/N/g')" ;;
1:+*) hand_over "$1" ;;
esac
fail "illegal time format"
