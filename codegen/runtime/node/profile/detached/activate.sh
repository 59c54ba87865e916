# shellcheck shell=sh disable=SC2034,SC2154
# Running a profile's activate command.

# run_activation SYSTEM ACTION
run_activation() {
	if [ "$2" = dry-activate ]; then
		sed 's/^/would run: /' "$run/command"
	else
		(enter_profile "$1" && exec /bin/sh -e "$state/command.${1##*/}")
	fi
}
