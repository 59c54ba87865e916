# Apple's find needs a path, and has fewer primaries than GNU's.

# check ARGUMENT...: fails on what Apple's would not take.
check() {
	case ${1-} in -[HLP]) shift ;; esac
	case ${1--} in -* | '!' | '(') fail "a path must come first" ;; esac
	while [ $# -gt 0 ]; do
		case $1 in
		-exec | -execdir)
			until [ $# = 1 ] || [ "$1" = ';' ] || [ "$1 ${2-}" = '{} +' ]; do shift; done
			;;
		-perm)
			case ${2-} in /*) fail "-perm: $2: illegal mode string" ;; esac
			[ $# = 1 ] || shift
			;;
		-amin | -atime | -cmin | -ctime | -gid | -group | -iname | -inum | -ipath | -links | -lname | -maxdepth | -mindepth | \
			-mmin | -mtime | -name | -newer | -path | -samefile | -size | -type | -uid | -user)
			[ $# = 1 ] || shift
			;;
		-a | -and | -delete | -depth | -empty | -false | -follow | -nogroup | -not | -nouser | -o | -or | -print | -print0 | \
			-prune | -quit | -true | -xdev) ;;
		-*) fail "$1: unknown primary or operator (on macOS, or only in the lab's stand-in)" ;;
		esac
		shift
	done
}

check "$@"
exec "${mac_real:?}" "$@"
