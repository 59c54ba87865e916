# shellcheck shell=sh disable=SC2034,SC2154
# The links of a home-manager configuration. Under deploy-rs, the profile is the wrapper's own.

settle_in() {
	enter_home
	home_state=${XDG_STATE_HOME:-$HOME/.local/state}
	if [ -n "$is_wrapped" ]; then
		settle_in_profile
	elif [ -d "$home_state/nix/profiles" ] || [ ! -d "/nix/var/nix/profiles/per-user/$USER" ]; then
		settle_as home-manager "$home_state/nix/profiles/home-manager"
	else
		settle_as home-manager "/nix/var/nix/profiles/per-user/$USER/home-manager"
	fi
}

# find_systems: an activation writes current-home last. It also puts the package itself into a
# profile that is called home-manager, in the place of a wrapper.
find_systems() {
	name_wrapper "$home_state/home-manager/gcroots/current-home"
	running=$resolved variant=''
	if [ -e "$profile/deploy-rs-activate" ]; then resolve "$profile"; else name_wrapper "$profile"; fi
	installed=$resolved
}
