# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The links of a NixOS node. Every session is sent this, as many ask for nothing else.

settle_in() {
	profile=/nix/var/nix/profiles/system
	choose_state
}

# find_systems: sets running and installed to the running system and the profile's. A node
# that runs a specialisation counts as running the system which that belongs to, and specialisation
# is then its name. $state/activated leads to the system of the last one that was activated.
find_systems() {
	resolve "$profile"
	installed=$resolved
	name_system /run/current-system "$state/activated"
	running=$resolved specialisation=$variant
}

# name_system PATH LIKELY: sets resolved to the system that PATH leads to, and variant to the name of its
# specialisation, if any. Several systems may share one, so the link LIKELY is tried first.
name_system() {
	local special
	name_wrapper "$1" "$2"
	variant=''
	[ "$resolved" != "$installed" ] || return 0
	for special in "$2"/specialisation/* "$profile"/specialisation/* "$profile"-*-link/specialisation/*; do
		# shellcheck disable=SC3013
		[ "$special" -ef "$1" ] || continue
		resolve "${special%/*/*}"
		variant=${special##*/}
		break
	done
}
