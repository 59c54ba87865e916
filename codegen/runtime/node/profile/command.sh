# shellcheck shell=sh disable=SC2034,SC2154
# A profile's activate command. It is no part of the package, so $state/command.SYSTEM keeps
# it for the way back, and to tell when the hive has another.

# tell_needs: whether the installed package was activated with another command.
tell_needs() {
	[ -z "$installed" ] || [ -n "$is_wrapped" ] ||
		[ "$(cat "$state/command.${installed##*/}" 2>/dev/null)" = "$(printf %s "$hives_command")" ] || fact other-command yes
}

list_contents() {
	list_folder "$1/home-files" '~'
}

# prepare_activation SYSTEM ACTION MANNER [PATIENCE TRIAL OLD-SYSTEM...]: an earlier package
# that has no command on record gets the hive's.
prepare_activation() {
	[ -z "$is_wrapped" ] || return 0
	if [ "$2" = dry-activate ]; then
		printf '%s\n' "$hives_command" >"$run/command"
		return
	fi
	[ "$3" = back ] || keep_command "$1" || return
	for package in "$1" "${6:-$1}"; do
		[ -e "$state/command.${package##*/}" ] || keep_command "$package" || return
	done
}

keep_command() {
	printf '%s\n' "$hives_command" >"$state/command.${1##*/}"
}
