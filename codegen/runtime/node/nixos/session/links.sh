# shellcheck shell=sh disable=SC2034,SC2154
# The links of a NixOS node. Every session is sent this, as many ask for nothing else.

profile=/nix/var/nix/profiles/system

# find_systems: sets running and installed to the running system and the profile's.
find_systems() {
	resolve /run/current-system
	running=$resolved
	resolve "$profile"
	installed=$resolved
}

# request_links: the boot id, those two, and whether units are still to be judged.
request_links() {
	find_systems
	fact boot-id "$boot_id"
	fact running "$running"
	fact profile "$installed"
	[ ! -e "$state/on-trial" ] || fact trial open
}
