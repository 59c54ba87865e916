# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Records as lines: the record's name, and then words NAME=VALUE, parted by tabs.

# read_record RECORD LINE: fills that record anew.
read_record() {
	"reset_$1"
	amend_record "$@"
}

# amend_record RECORD LINE: takes the line's fields into it.
amend_record() {
	IFS=$tab
	# shellcheck disable=SC2086 # parted at the tabs
	set -- "set_$1" $2
	IFS=" $tab$newline"
	"$@"
}

# load_record RECORD FILE: fills it from the file's first line. Without one, it is empty, and this fails.
load_record() {
	IFS= read -r record_line 2>/dev/null <"$2" || record_line=''
	read_record "$1" "$record_line"
	[ -n "$record_line" ]
}

# join_fields WORD...: sets record_line.
join_fields() {
	local joined_field
	record_line=''
	for joined_field; do
		flatten "$joined_field"
		record_line=${record_line:+$record_line$tab}$flat
	done
}

# join_lines LINE LINE: sets record_line to the fields of both.
join_lines() {
	record_line=$1${2:+$tab$2}
}
