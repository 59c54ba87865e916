# -t takes a prefix. Without a template, Apple's prefers the user's temporary folder to TMPDIR.
mac_prefix=tmp

option() {
	case $1 in
	t) mac_prefix=$2 ;;
	*) keep_option "$@" ;;
	esac
}

read_options "$@"
shift "${mac_taken:?}"
[ $# != 0 ] || set -- "/tmp/$mac_prefix.XXXXXXXXXX"
case $1 in *X) ;; *) fail "only the Xs at the end of a template are replaced" ;; esac
hand_over "$@"
