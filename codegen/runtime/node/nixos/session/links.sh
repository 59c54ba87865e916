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
	local special
	name_wrapper /run/current-system
	running=$resolved specialisation=''
	resolve "$profile"
	installed=$resolved
	[ "$running" != "$installed" ] || return 0
	for special in "$state"/activated/specialisation/* "$profile"/specialisation/* "$profile"-*-link/specialisation/*; do
		# shellcheck disable=SC3013
		[ "$special" -ef /run/current-system ] || continue
		resolve "${special%/*/*}"
		running=$resolved specialisation=${special##*/}
		break
	done
}
