# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Requests that run the hive's own commands.

# request_run WORD...: runs the words as one shell command, as ssh would. Not every awk
# could read past a NUL.
request_run() {
	return "$({ {
		/bin/sh -c "$*" 2>&1 5>&-
		echo "$?" >&5
	} | drop_nuls >&2; } 5>&1)"
}

# request_try SECONDS WORDS: runs a health check, whose command is one line of quoted words.
request_try() {
	fact boot-id "$boot_id"
	eval "request_check $1 $2"
}

# request_check SECONDS COMMAND...: runs a command for that long.
request_check() {
	local outcome_of_command
	run_for "$@" >&2
	outcome_of_command=$?
	[ "$outcome_of_command" != 124 ] || echo "it was stopped after $1 s" >&2
	return "$outcome_of_command"
}
