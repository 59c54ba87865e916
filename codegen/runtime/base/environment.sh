# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The user's environment: kept apart from the runtime's variables, and given back to
# the user's own commands.

# take_environment: unsets each exported variable whose name could be the runtime's. An
# assignment to it would be exported too, and so could hand a key to a hook.
take_environment() {
	eval "$(LC_ALL=C awk "$(text_of_text_awk && text_of_environment_awk)" 2>/dev/null)"
	user_locale=${LC_ALL-}
	export LC_ALL=C
	invocation=${WAGGLE_COMMAND-} text_keys=${WAGGLE_TEXT_KEYS-} decoded_report=${WAGGLE_EARLIER-} lifeline=${WAGGLE_LIFELINE-}
	revision=${WAGGLE_REVISION-} password_pipe=${WAGGLE_PASSWORD_PIPE-}
	unset WAGGLE_PASSWORD_PIPE WAGGLE_COMMAND WAGGLE_TEXT_KEYS WAGGLE_EARLIER WAGGLE_LIFELINE
}

# assume_revision COMMIT: for a run that WAGGLE_REVISION has not told its commit.
assume_revision() {
	revision=${revision:-$1}
}

# keep_user_variables COMMANDS: takes from environment.awk how to export them again.
keep_user_variables() {
	user_variables=$1
}

# restore_locale: gives a subshell the user's locale, for a command of theirs.
restore_locale() {
	if [ -n "$user_locale" ]; then LC_ALL=$user_locale; else unset LC_ALL; fi
}

# as_user PROGRAM [ARGUMENT...]: becomes that program, with the user's variables.
as_user() {
	eval "$user_variables"
	exec "$@"
}

# shielded PROGRAM [ARGUMENT...]: the same, out of reach of Ctrl-C.
shielded() {
	# shellcheck disable=SC2086 # a plain word, or none
	as_user $shield "$@"
}
