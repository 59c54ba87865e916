# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Activating a home-manager generation, as home-manager switch does.

# run_activation SYSTEM ACTION: to home-manager, DRY_RUN counts even when it is empty.
run_activation() {
	if [ "$2" = dry-activate ]; then export DRY_RUN=1; else unset DRY_RUN; fi
	if [ -e "$1/gen-version" ]; then "$1/activate" --driver-version 1; else "$1/activate"; fi
}
