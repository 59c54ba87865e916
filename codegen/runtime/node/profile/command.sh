# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# A profile's activate command. It is no part of the package, so $state/command.SYSTEM keeps
# it for the way back, and to tell when the hive has another.

# tell_needs: why the installed package has to be activated again. $state/succeeded leads to the
# last one whose activation has.
# shellcheck disable=SC3013
tell_needs() {
	if [ -e "$profile" ] && [ ! -h "$profile" ]; then
		fact unfit "$profile is in the way: it is not a link"
		fact unfit-remedy "move it away, or set another profilePath"
	elif [ -z "$installed" ] || [ "$running" != "$installed" ]; then
		return 0
	elif is_wrapped_home; then
		tell_if_activated_elsewhere
	elif [ ! "$state/succeeded" -ef "$installed" ]; then
		fact reactivate "its profile was not set by Waggle, and may not have been activated"
	elif [ -z "$is_wrapped" ] && [ "$(cat "$state/command.${installed##*/}")" != "$(printf %s "$hives_command")" ]; then
		fact reactivate "its activate command has changed"
		fact other-command yes
	fi
}

# tell_dormancy: a boot undoes whatever an activation has started, or has put into /run. Only NixOS and a home come back by themselves.
tell_dormancy() {
	local activated_in
	[ -n "$installed" ] && [ "$running" = "$installed" ] && ! is_wrapped_home && ! is_nixos "$installed" || return 0
	[ -n "$is_wrapped" ] || grep -qs . "$state/command.${installed##*/}" || return 0
	activated_in=''
	[ ! -r "$state/succeeded-in" ] || read -r activated_in <"$state/succeeded-in"
	case $activated_in in "$boot_id") ;; '') is_of_this_boot "$state/succeeded" || fact dormant perhaps ;; *) fact dormant yes ;; esac
}

list_contents() {
	list_folder "$1/home-files" '~'
}

# prepare_activation: an earlier package that has no command on record gets the hive's.
prepare_activation() {
	local package
	prepare_user || return
	[ -z "$is_wrapped" ] || return 0
	if [ "$asked_action" = dry-activate ]; then
		printf '%s\n' "$hives_command" >"$run/command"
		return
	fi
	[ "$asked_old_system" != "$asked_system" ] || cat "$state/command.${asked_system##*/}" >"$run/earlier-command" || return
	[ "$asked_mode" = back ] || keep_command "$asked_system" || return
	for package in "$asked_system" "${asked_old_system:-$asked_system}"; do
		[ -e "$state/command.${package##*/}" ] || keep_command "$package" || return
	done
}

keep_command() {
	printf '%s\n' "$hives_command" >"$state/command.${1##*/}"
}
