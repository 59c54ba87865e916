# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The wrapper of deploy-rs: a link for each file of a package, and a program that activates it.

# find_base SYSTEM: sets base to the system inside a wrapper, or else to SYSTEM.
find_base() {
	base=$1
	[ -e "$1/deploy-rs-activate" ] && [ -h "$1/activate" ] || return 0
	base=$(readlink "$1/activate")
	base=${base%/activate}
}

# enter_profile SYSTEM: goes into the profile, or into SYSTEM if the profile holds another, and exports PROFILE.
enter_profile() {
	export PROFILE="$1"
	# shellcheck disable=SC3013
	[ ! "$profile" -ef "$1" ] || PROFILE=$profile
	[ ! -d "$PROFILE" ] || cd "$PROFILE" || return
}

# run_wrapper SYSTEM DRY: activates it as deploy-rs would. DRY is 0 or 1.
run_wrapper() {
	(enter_profile "$1" && BOOT=0 DRY_ACTIVATE=$2 exec "$PROFILE/deploy-rs-activate")
}
