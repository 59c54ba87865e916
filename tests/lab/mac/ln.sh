# Apple's ln -f removes the old link before it makes the new one, where GNU's renames over it.
mac_force='' mac_no_follow=''

option() {
	case $1 in
	f) mac_force=1 && keep -f ;;
	h | n) mac_no_follow=1 && keep -n ;;
	*) keep_option "$@" ;;
	esac
}

read_options "$@"
shift "${mac_taken:?}"
if [ -n "$mac_force" ] && [ $# = 2 ] && [ -h "$2" ] && { [ -n "$mac_no_follow" ] || [ ! -d "$2" ]; }; then
	/lab/sw/bin/rm -f -- "$2" || exit
fi
hand_over "$@"
