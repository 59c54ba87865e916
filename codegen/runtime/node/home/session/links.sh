# shellcheck shell=sh disable=SC2034,SC2154
# The links of a home-manager configuration.

# settle_in: the profile is where home-manager itself looks for it.
settle_in() {
	enter_home
	if [ -d "$user_state/nix/profiles" ] || [ ! -d "/nix/var/nix/profiles/per-user/$USER" ]; then
		settle_as home-manager "$user_state/nix/profiles/home-manager"
	else
		settle_as home-manager "/nix/var/nix/profiles/per-user/$USER/home-manager"
	fi
}

find_systems() {
	resolve "$current_home"
	running=$resolved variant=''
	resolve "$profile"
	installed=$resolved
}
