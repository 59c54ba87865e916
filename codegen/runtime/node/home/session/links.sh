# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The links of a home-manager configuration.

# settle_in: the profile is where home-manager itself looks for it.
settle_in() {
	enter_home
	choose_state home-manager
	find_current_home
	profile=$per_user/home-manager
	if [ -d "$home_state/nix/profiles" ] || [ ! -d "$per_user" ]; then profile=$home_state/nix/profiles/home-manager; fi
}

find_systems() {
	resolve "$current_home"
	running=$resolved specialisation=''
	resolve "$profile"
	installed=$resolved
}
