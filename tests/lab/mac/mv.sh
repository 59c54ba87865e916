# -h replaces a link to a folder, but unlike GNU's -T it still moves into a real folder.
mac_no_follow=

option() {
	case $1 in
	h) mac_no_follow=1 ;;
	*) keep_option "$@" ;;
	esac
}

read_options "$@"
shift "${mac_taken:?}"
if [ -n "$mac_no_follow" ] && [ $# = 2 ] && [ -h "$2" ]; then keep -T; fi
hand_over "$@"
