# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# What a run needs of this machine's files. Whatever is lacking is found before any connection.

# gather_inputs [REPORT]: the run has read that report, or else the one of --resume.
gather_inputs() {
	[ -n "$dry_run" ] || check_keys
	check_hive_files
	open_reports "${1:-$resume}"
	secure_store
	fetch_passwords
	size_waves
	record_start
	[ -n "$undo_on_failure" ] || forget_hive
}

# check_keys: refuses, naming every key that has no source here.
check_keys() {
	local keyed sourceless needed_key lack
	[ -s "$work/keyed" ] || return 0
	need_tools base64 "${checksummer%% *}"
	sourceless=''
	while read -r keyed; do
		load_node "$keyed"
		for needed_key in $node_keys; do
			locate_key "$needed_key"
			[ -z "$source_command" ] || continue
			if has_key_file; then
				[ ! -f "$source_file" ] || [ "$(($(wc -c <"$source_file")))" -le "$largest_key" ] ||
					refuse "$node_label: the key $key_label is larger than $((largest_key / 1048576)) MiB" "put large files in the system, or copy them by a hook"
				continue
			fi
			sourceless=yes
			lack="is text in the hive, which a script does not hold"
			[ -z "$source_file" ] || lack="cannot be read from $source_file"
			say "error: $node_label: the key $key_label $lack" >&2
		done
	done <"$work/keyed"
	[ -n "$sourceless" ] || return 0
	say "hint: put each at DIR/NODE/KEY and pass --keys-dir DIR; --hive-dir finds the hive's own files, and --no-keys uploads none" >&2
	exit 2
}

# check_hive_files: finds the files of the hive that hooks and checks name, and that are
# missing. A program must be there; any other file may be one that the command makes.
check_hive_files() {
	local missing
	[ -s "$work/hive-files" ] || return 0
	# shellcheck disable=SC1091
	missing=$(. "$work/hive-files")
	[ -z "$missing" ] || say "$missing" >&2
	case $newline$missing in *"${newline}error: "*) ;; *) return 0 ;; esac
	say "hint: --hive-dir DIR says where the hive's own files are; no node was contacted" >&2
	exit 2
}

# expect_file program|file NODE WHAT PATH: one line of that list.
expect_file() {
	local severity
	[ ! -e "$4" ] || return 0
	severity=warning
	if [ "$1" = program ] && [ -z "$dry_run" ]; then
		severity=error
	fi
	say "$severity: $2: $3 names $4, which does not exist"
}
