# shellcheck shell=sh disable=SC2034,SC2154
# Running a profile's activate command.

# run_activation SYSTEM ACTION: a home that home-manager itself has deployed can be the way back from a wrapped one.
run_activation() {
	if [ ! -e "$state/command.${1##*/}" ] && [ "$2" != dry-activate ]; then
		[ ! -e "$1/home-files" ] || "$1/activate"
	elif [ "$2" = dry-activate ]; then
		sed 's/^/would run: /' "$run/command"
	else
		(enter_profile "$1" && exec /bin/sh -e "$state/command.${1##*/}")
	fi
}
