# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Text: printing it, quoting it, and refusing with it.

set_constants() {
	newline='
'
	tab=$(printf '\t\r\033')
	escape=${tab#??} carriage_return=${tab%?} tab=${tab%??}
	carriage_return=${carriage_return#?}
	# Seconds: no limit, and how long a login may wait for a person at a terminal.
	forever=2000000 personal_wait=600
	# Bytes.
	largest_key=50331648 largest_report=33554432 longest_note=500
	# A smaller copy is sent whole and directly.
	bulky_kib=256
	refusal_status=2
}

# say TEXT: prints one line. mksh has no printf of its own, and an external one
# would cost a fork and show a secret in its arguments.
case ${KSH_VERSION-} in
*MIRBSD*) say() { print -r -- "$1"; } ;;
*) say() { printf '%s\n' "$1"; } ;;
esac

# refuse PROBLEM [HINT]: ends the run before anything has changed.
refuse() {
	say "error: $1" >&2
	[ $# -lt 2 ] || say "hint: $2" >&2
	exit "$refusal_status"
}

# note_changes_made: from here on, a refusal cannot say that nothing has changed.
note_changes_made() {
	refusal_status=1
}

# quote TEXT: sets quoted to one shell word that stands for TEXT.
quote() {
	local unquoted
	quoted=$1
	case $1 in
	'' | *[!A-Za-z0-9_@%+:,./-]*) ;;
	*) return 0 ;;
	esac
	quoted='' unquoted=$1
	while :; do
		case $unquoted in *\'*) ;; *) break ;; esac
		quoted="$quoted${unquoted%%\'*}'\\''"
		unquoted=${unquoted#*\'}
	done
	quoted="'$quoted$unquoted'"
}

# quote_all WORD...: sets words to the quoted words, each after a space.
quote_all() {
	local word
	words=''
	for word; do
		quote "$word"
		words="$words $quoted"
	done
}

# is_among WORD LIST: whether a list of words holds that one.
is_among() {
	case " $2 " in *" $1 "*) ;; *) return 1 ;; esac
}

# without WORD LIST: sets remaining to the other words.
without() {
	local word
	remaining=''
	for word in $2; do
		[ "$word" = "$1" ] || remaining="${remaining:+$remaining }$word"
	done
}

# make_printable TEXT: sets printable to TEXT as one line that cannot steer a terminal. Codes for
# colours and the cursor are dropped, and any other control character but a tab becomes "?".
make_printable() {
	local unscanned clean
	printable=$1
	case $1 in *[[:cntrl:]]*) ;; *) return 0 ;; esac
	if [ "${#1}" -gt 1000 ]; then
		printable=$(say "$1" | tr -d '\n' | tr '\001-\010\013-\037\177' '?')
		return 0
	fi
	printable='' unscanned=${1%"$carriage_return"}
	while clean=${unscanned%%[[:cntrl:]]*} && printable=$printable$clean && [ "$clean" != "$unscanned" ]; do
		unscanned=${unscanned#"$clean"}
		case $unscanned in
		"$tab"*) printable=$printable$tab unscanned=${unscanned#?} ;;
		"${escape}["*)
			unscanned=${unscanned#??}
			unscanned=${unscanned#"${unscanned%%[!0-9;?]*}"}
			unscanned=${unscanned#[A-Za-z]}
			;;
		*) printable="$printable?" unscanned=${unscanned#?} ;;
		esac
	done
}

# flatten TEXT: sets flat to TEXT, with a space for each control character.
flatten() {
	flat=$1
	case $1 in *[[:cntrl:]]*) flat=$(printf %s "$1" | tr '\001-\037\177' ' ') ;; esac
}

# to_json TEXT: sets json to TEXT as a JSON string.
to_json() {
	json="\"$1\""
	case $1 in *[!\ -~]* | *[\"\\]*) json=$(export WAGGLE_TEXT="$1" && run_awk text json --) ;; esac
}

# is_count TEXT: whether TEXT is a whole number that every shell reads alike.
is_count() {
	case $1 in '' | *[!0-9]* | 0?* | ????????*) return 1 ;; esac
}
