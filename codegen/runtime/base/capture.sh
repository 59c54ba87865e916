# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Commands of the user's that print a secret. Their output travels only through pipes.

# print_secret OPTION COMMAND...: prints the output of that option's command, but no more than it
# takes to see that a key is too large. Its status is left as bounded leaves it, and is
# "late" if it has left a process that keeps the output open.
print_secret() {
	say yes >"$job.reading" || return
	run_secret_command "$@" | take_secret
}

# run_secret_command OPTION COMMAND...: the command keeps the user's locale and
# terminal, as it may have to ask for a passphrase. Once it has ended, what it has
# left running gets ten seconds to close its output.
run_secret_command() {
	restore_locale
	# shellcheck disable=SC2016
	bounded "$forever" as_user /bin/sh -c 'exec "$@"' "$@" </dev/null
	# Only a new shell lets go of the pipe under mksh.
	# shellcheck disable=SC2016
	exec /bin/sh -c 'sleep 10 &
		echo "$!" >"$0.nap"
		[ -s "$0.reading" ] || kill -KILL "$!"
		wait "$!"
		: >"$0.nap"
		read -r reader <"$0.reader.child" || exit
		echo late >"$0.status"
		kill -KILL "$reader"' "$job" >/dev/null 2>&1
}

take_secret() {
	{ head -c $((largest_key + 1)) <&5 5<&- & } 5<&0
	say "$!" >"$job.reader.child"
	wait "$!" 2>/dev/null
	: >"$job.reader.child"
	: >"$job.reading"
	kill_child "$job.nap"
}
