# Each number is a space and seven columns, even a single one.
mac_columns=

# shellcheck disable=SC2317 # read_options calls it
option() {
	case $mac_columns in *"$1"*) ;; *) mac_columns=$mac_columns$1 ;; esac
	keep_option "$@"
}

read_options "$@"
shift "${mac_taken:?}"
mac_lines=$(hand_over "$@")
mac_status=$?
[ -z "$mac_lines" ] || while read -r mac_line; do
	mac_left=${mac_columns:-lwc}
	while [ -n "$mac_left" ]; do
		mac_number=${mac_line%% *} mac_left=${mac_left#?}
		printf ' %7d' "$mac_number"
		mac_line=${mac_line#"$mac_number"} mac_line=${mac_line#"${mac_line%%[! ]*}"}
	done
	printf '%s\n' "${mac_line:+ $mac_line}"
done <<END
$mac_lines
END
exit "$mac_status"
