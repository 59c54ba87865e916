# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Running an activation whose exit status tells all that can be known.

# switch_to SYSTEM ACTION MODE: sets status. The way back may hold the actions "test", to activate a
# system that the profile does not hold, and "boot", to set the profile alone.
switch_to() {
	local is_dry
	is_dry=0 stage=''
	[ "$2" != dry-activate ] || is_dry=1
	if [ "$2" = boot ]; then
		set_profile "$1"
	elif [ -e "$1/deploy-rs-activate" ]; then
		run_wrapper "$1" "$is_dry"
	else
		run_activation "$@"
	fi </dev/null >>"$log" 2>&1
	status=$?
	case $status:$2 in 0:switch | 0:test) ln -sfn "$1" "$state/succeeded" && echo "$boot_id" >"$state/succeeded-in" ;; esac
	return "$status"
}

tell_outcome() {
	{
		[ "$status" = 0 ] || echo "waggle account the activation exited $status"
		echo "waggle exit $status"
	} >"$1"
}

is_back() {
	[ "$status" = 0 ]
}

set_status() {
	status=$1
}

set_stage() {
	stage=$1
}
