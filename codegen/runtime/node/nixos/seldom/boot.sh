# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Requests about a boot: asking for one, and judging its units.

# request_reboot BOOT PLAN SYSTEM TRIAL: reboots into SYSTEM, unless that boot is over already. Only if TRIAL is set does a one-shot stay.
request_reboot() {
	[ "$boot_id" = "$1" ] || return 0
	move_old_marks || return
	if tell_boot_danger; then
		echo "its last install of the boot loader did not succeed" >&2
		return 1
	fi
	note_phase rebooting && open_probation "$3" || return
	[ -z "$2" ] || set_marks rebooted-for "$2 $boot_id" || return
	[ -n "$4" ] || ! has_mark trial || disarm_trial || return
	# Either shortcut would pass the boot loader by.
	SYSTEMCTL_SKIP_AUTO_KEXEC=1 SYSTEMCTL_SKIP_AUTO_SOFT_REBOOT=1 reboot >&2
}

# request_units SECONDS SYSTEM MODE: waits that long for the boot to settle, and
# ends the probation unless units fail that are not excused.
request_units() {
	local blamed suspects phase
	set -f
	is_on_probation || { clear_marks on-trial && return; }
	find_excused "$2" "$3" "$ignored_globs"
	if await_calm "$1"; then
		clear_marks on-trial
		print_unit_warnings | fact_for_each warning
		return 0
	fi
	# The next run activates again, which restarts what has failed.
	set_marks unfinished-live "$boot_id"
	blamed=${new_units:-$suspects}
	if [ -n "$blamed" ]; then
		fact account "units failed after the boot:$blamed"
		# shellcheck disable=SC2086 # names of units
		systemctl status --no-pager --full -- $blamed
	else
		fact account "the boot has not settled after $1 s (deployment.healthTimeout): systemd is $phase"
		systemctl list-jobs --no-pager --no-legend --full
	fi
	return 1
}

# request_failing: names the units that are failing, and those of them that were not
# before the node's last change.
request_failing() {
	local failing_before failing_unit
	has_systemd || return 0
	set -f
	failing_before=$(tail -n 1 "$state/failing" 2>/dev/null)
	for failing_unit in $(list_failing); do
		if is_ignored "$failing_unit" "$ignored_globs"; then
			fact ignored-unit "$failing_unit"
			continue
		fi
		fact failing-unit "$failing_unit"
		case "$failing_before " in *" $failing_unit "*) ;; *) fact broken-unit "$failing_unit" ;; esac
	done
}

# request_restarts: a fact "SERVICE=COUNT" for each that has been restarted, or "SERVICE=clean" for one that is seen to wait after a clean exit.
request_restarts() {
	local counted
	has_systemd || return 0
	set -f
	harmless=''
	find_restarted
	for counted in $harmless; do fact restarts "$counted=clean"; done
	for counted in $restarted; do
		is_ignored "$counted" "$ignored_globs" || fact restarts "$counted=$(systemctl show --value --property NRestarts -- "$counted")"
	done
}

# await_calm SECONDS: waits until systemd has started all that it meant to. A unit
# that has crashed may only have waited for its key, but it may also be between two
# crashes of a loop. So such a suspect has to stay up for five seconds.
# shellcheck disable=SC2046,SC2086 # names of units
await_calm() {
	local began crashed restarts calm_since now suspect
	IFS=. read -r began _ </proc/uptime
	suspects='' crashed='' harmless='' restarts='' phase='' calm_since=$began
	while IFS=. read -r now _ </proc/uptime; do
		phase=$(systemctl is-system-running)
		find_restarted
		sort_units $restarted
		suspects=$new_units
		sort_units $(list_failing)
		for suspect in $new_units; do
			case "$crashed " in *" $suspect "*) ;; *) crashed="$crashed $suspect" ;; esac
		done
		for suspect in $crashed; do
			case "$suspects " in *" $suspect "*) ;; *) suspects="$suspects $suspect" ;; esac
		done
		earlier=$restarts
		[ -z "$suspects" ] || restarts=$(systemctl show --property NRestarts -- $suspects)
		[ -z "$new_units" ] && [ "$restarts" = "$earlier" ] || calm_since=$now
		case $phase in
		running | degraded)
			[ -n "$suspects" ] && [ $((now - calm_since)) -le 5 ] || return 0
			if [ -n "$new_units" ] && systemctl is-failed --quiet -- $new_units; then
				return 1
			fi
			;;
		esac
		[ $((now - began)) -lt "$1" ] || return 1
		sleep 0.3
	done
	return 1
}

# find_restarted: sets restarted to the services that have been restarted in this boot,
# since one that restarts at once is never seen in a failed state. It leaves out those
# in harmless, to which it adds each that it sees waiting after a clean exit.
find_restarted() {
	local service signs property
	restarted='' service='' signs=''
	for property in $(systemctl show --property Id,NRestarts,SubState,ExecMainStatus '*.service' | sed 's/^$/end/') end; do
		case $property in
		Id=*) service=${property#Id=} ;;
		NRestarts=[1-9]* | SubState=auto-restart* | ExecMainStatus=0) signs=$signs$property ;;
		end)
			case $signs in *SubState*ExecMain* | *ExecMain*SubState*) harmless="$harmless $service" ;; esac
			case "$harmless :$signs" in *" $service "*) ;; *:*NRestarts=*) restarted="$restarted $service" ;; esac
			signs=''
			;;
		esac
	done
}
