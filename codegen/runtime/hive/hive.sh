# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The hive: selecting and ordering its nodes.

# select_nodes ordered|unordered|reversed WAVES CANARIES REPORT PROGRAM...: has those awk programs, a producer of aims,
# start from the aim in $record_line. They leave a file for each selected node, login and key, and fill in the run.
select_nodes() {
	local order is_reversed hive_path run_line
	quote_all "$record_line" "$@"
	remember selection last "$words"
	order=layers is_reversed=''
	[ -z "$eager" ] || order=eager
	case $1 in unordered) order=none ;; reversed) is_reversed=yes ;; esac
	hive_path=$(CDPATH='' cd -- "$hive_dir" && pwd) || refuse "--hive-dir: cannot enter $hive_dir"
	[ -h "$work/hive" ] || ln -s "$hive_path" "$work/hive" || refuse "cannot write to $work"
	# The selector goes by a file, since a retry may name thousands of nodes.
	say "$selector" >"$work/selector"
	say "$may_be_offline" >"$work/offline"
	say "$unlimited" >"$work/unlimited"
	say "$3" >"$work/canary"
	hive | (
		export WAGGLE_NARROWED="$narrowed" WAGGLE_OFFLINE="${may_be_offline:+yes}" WAGGLE_UNLIMITED="${unlimited:+yes}" \
			WAGGLE_ORDER="$order" WAGGLE_REVERSED="$is_reversed" WAGGLE_WAVES="$2" WAGGLE_CANARY="${3:+yes}" \
			WAGGLE_HIVE_DIR="$hive_path" WAGGLE_VERBOSE="$verbose" WAGGLE_AIM="$record_line" WAGGLE_REPORT="$4"
		shift 4
		run_awk text fields records goals variants reboots columns select waves order kinds parts files hive "$@" --
	) >&2 || exit "$refusal_status"
	IFS= read -r run_line <"$work/run" || exit "$refusal_status"
	amend_record run "$run_line"
	load_node_programs
}

# select_again: does the same once more, for what the workspace has gained since.
select_again() {
	recall selection last
	eval "set -- $recalled"
	join_lines "$1" ''
	shift
	select_nodes "$@"
}

# forget_hive: for a run that selects no more. A large hive's text would make every fork slower.
forget_hive() {
	unset -f hive
}
