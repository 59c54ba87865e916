# The start of every wrapper: it reads options as Apple's getopt does, which knows
# no long ones and stops at the first operand. Variables begin with mac_, so that
# env, xargs and nohup hand on the caller's environment as it was.
#
# The lab sets mac_name, mac_real (the program that does the work), mac_letters
# (for getopts) and mac_first (options that mac_real always gets).
: "${mac_name:?}" "${mac_real:?}" "${mac_letters?}" "${mac_first?}"
mac_count=0 mac_kept=

# fail MESSAGE: ends the program.
fail() {
	printf '%s: %s\n' "$mac_name" "$1" >&2
	# For these, 1 is an answer.
	case $mac_name in grep | cmp | sort) exit 2 ;; esac
	exit 1
}

# refuse WHAT: fails, since the wrappers have fewer options than Apple's programs.
refuse() { fail "illegal option -- $1 (on macOS, or only in the lab's stand-in)"; }

# keep WORD...: adds to the options that mac_real gets.
keep() {
	# shellcheck disable=SC2034 # eval reads it
	for mac_word; do
		mac_count=$((mac_count + 1))
		eval "mac_word_$mac_count=\$mac_word"
		mac_kept="$mac_kept \"\$mac_word_$mac_count\""
	done
}

# option LETTER [VALUE]: takes one option. A wrapper redefines it for those that GNU spells otherwise.
option() { keep_option "$@"; }

# keep_option LETTER [VALUE]: keeps an option as it is.
keep_option() { keep "-$1" ${2+"$2"}; }

# read_options ARGUMENT...: calls option for each, and sets mac_taken to the number of arguments used.
read_options() {
	while getopts ":$mac_letters" mac_letter; do
		case $mac_letter:$mac_letters in
		\?:*) refuse "$OPTARG" ;;
		::*) fail "option requires an argument -- $OPTARG" ;;
		?:*"$mac_letter":*) option "$mac_letter" "$OPTARG" ;;
		*) option "$mac_letter" ;;
		esac
	done
	mac_taken=$((OPTIND - 1))
}

# hand_over OPERAND...: becomes mac_real.
hand_over() { eval "exec $mac_real $mac_first $mac_kept -- \"\$@\""; }

# run ARGUMENT...: is all that a wrapper does if only its options differ.
run() {
	read_options "$@"
	shift "$mac_taken"
	hand_over "$@"
}
