# BusyBox's head reads through stdio as Apple's does, so it takes more from a pipe than it prints.
option() {
	case $2 in '' | *[!0-9]*) fail "illegal count -- $2" ;; esac
	[ "$2" -gt 0 ] || fail "illegal count -- $2"
	keep_option "$@"
}

case ${1-} in -[0-9]*) option n "${1#-}" && shift ;; esac
run "$@"
