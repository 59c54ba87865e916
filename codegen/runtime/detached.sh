# shellcheck shell=sh disable=SC2034,SC2154
# The activation, which runs on the node apart from any login.
#
# RUN BOOT PROFILE INCOMING SYSTEM ACTION [PATIENCE TRIAL OLD-SYSTEM OLD-PROFILE]
#
# With the last four it reverts a change that fails or is not confirmed: PATIENCE
# seconds are allowed for a new login, and then TRIAL for the health checks.

run=$1 boot_id=$2 profile=$3 incoming=$4 system=$5 action=$6
patience=${7-} trial=${8-} old_system=${9-} old_profile=${10-}
state=${run%/runs/*}

list_failed_units() {
	systemctl list-units --state=failed --plain --no-legend --full 2>/dev/null
}

# switch_to SYSTEM ACTION: sets status, and old_units and new_units to the failed
# units that had failed before, and that had not. The former alone are no failure.
switch_to() {
	failed_before=$(list_failed_units) old_units='' new_units=''
	"$1/bin/switch-to-configuration" "$2" </dev/null
	status=$?
	if [ "$status" = 4 ]; then
		for unit in $(list_failed_units | first_words); do
			if printf '%s\n' "$failed_before" | first_words | grep -qxF -- "$unit"; then
				old_units="$old_units $unit"
			else
				new_units="$new_units $unit"
			fi
		done
		[ -n "$new_units" ] || [ -z "$old_units" ] || status=0
	fi
	case $status:$2 in
	0:switch) rm -f "$state/unfinished-boot" "$state/unfinished-live" "$incoming" ;;
	0:boot) rm -f "$state/unfinished-boot" "$incoming" ;;
	0:test) rm -f "$state/unfinished-live" "$incoming" ;;
	esac
	return "$status"
}

first_words() {
	while read -r word _; do printf '%s\n' "$word"; done
}

activate() {
	switch_to "$system" "$action" >>"$run/log" 2>&1
	[ -z "$(tail -c 1 "$run/log")" ] || echo >>"$run/log"
	printf 'waggle old-units %s\nwaggle new-units %s\nwaggle exit %s\n' "$old_units" "$new_units" "$status" >"$run/status"
	return "$status"
}

revert() {
	status=1
	if [ "$action" = test ]; then
		switch_to "$old_system" test
	elif ! nix-env --profile "$profile" --set "$old_profile"; then
		# Even with a full disk, a node that is locked out can be let in again.
		[ "$action" = boot ] || switch_to "$old_system" test
		status=1
	elif [ "$action" = boot ] || [ "$old_system" = "$old_profile" ]; then
		switch_to "$old_profile" "$action"
	else
		switch_to "$old_system" test && switch_to "$old_profile" boot
	fi
}

set -f
# Making this link works only once, so of two that were started one runs.
if ! ln -sT "$$ $boot_id" "$run/owner"; then
	[ -h "$run/owner" ] || ring "$run/alarm"
	exit 1
fi
[ -z "$patience" ] || ln -sfn "$old_system" "$incoming-previous"
activate &
echo "$!" >"$run/switcher"
ring "$run/alarm"
wait "$!"
outcome=$?

if [ -n "$patience" ]; then
	if [ "$outcome" != 0 ] || [ "$action" != boot ]; then
		if [ "$outcome" = 0 ] && await_file "$run/login-alarm" "$patience" "$run/reached" "$run/verdict"; then
			await_file "$run/verdict-alarm" "$trial" "$run/verdict"
		fi
		# The verdict is a link too, so the deployer's and the clock's cannot both win.
		ln -sT revert "$run/verdict"
		if [ "$(readlink "$run/verdict")" != keep ]; then
			revert >>"$run/revert-log" 2>&1
			echo "waggle exit $status" >"$run/reverted"
		fi
	fi
	rm -f "$incoming-previous"
fi
: >"$run/ended"
