# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Running a profile's activate command.

# run_activation SYSTEM ACTION MODE: a bare home or NixOS system can be the way back from a wrapped one.
run_activation() {
	local command_file
	command_file=$state/command.${1##*/}
	if [ "$2" = dry-activate ]; then
		sed 's/^/would run: /' "$run/command"
	elif [ -e "$command_file" ]; then
		[ "$3" != back ] || [ ! -e "$run/earlier-command" ] || cat "$run/earlier-command" >"$command_file" || return
		(enter_profile "$1" && exec /bin/sh -e "$command_file")
	elif [ -e "$1/home-files" ]; then
		"$1/activate"
	elif [ "$profile" = /nix/var/nix/profiles/system ] && [ -e "$1/nixos-version" ]; then
		"$1/bin/switch-to-configuration" "$2"
	fi
}
