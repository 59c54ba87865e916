# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Units: which of systemd's failed units a change is to blame for.
#
# A unit is excused only if it was failing before the first try at the change, or a
# second try would excuse what the first one broke. So $state/on-trial, the system's probation, lasts
# until a try has succeeded. Its first line is the system that ran before, and the others are
# the systems tried since. $state/failing has a line for each of the last systems that
# ran, with the units that were failing when it was left.

has_systemd() {
	[ -d /run/systemd/system ]
}

# list_failing: prints the units that have failed, or have crashed and wait to restart.
list_failing() {
	local active
	systemctl list-units --state=failed,auto-restart,auto-restart-queued --plain --no-legend --full |
		while read -r unit _ active _; do
			[ "$active" != failed ] && [ "$(systemctl show --value --property ExecMainStatus -- "$unit")" = 0 ] || printf '%s\n' "$unit"
		done
}

# is_on_probation: whether the running system is one that has been tried, and not yet seen well.
is_on_probation() {
	[ -s "$state/on-trial" ] && tail -n +2 "$state/on-trial" | grep -qxF "$(readlink -f /run/current-system)"
}

# open_probation SYSTEM: notes that SYSTEM is about to be tried, and what fails before.
open_probation() {
	local origin units
	has_systemd || return 0
	need_folder "$state" || return
	find_base "$1"
	set -- "$base"
	if ! is_on_probation; then
		origin=$(readlink -f /run/current-system) units=''
		for unit in $(list_failing); do
			units="$units $unit"
		done
		{ grep -sv "^$origin " "$state/failing" | tail -n 9 && printf '%s %s\n' "$origin" "$units"; } >"$state/failing.new" &&
			mv -f "$state/failing.new" "$state/failing" && printf '%s\n' "$origin" >"$state/on-trial" || return
	fi
	tail -n +2 "$state/on-trial" | grep -qxF "$1" || printf '%s\n' "$1" >>"$state/on-trial" || return
	sync "$state/failing" "$state/on-trial" "$state" 2>/dev/null || :
}

# find_excused SYSTEM MODE GLOBS: has the units that match those ignored, and sets excused to the units that were failing before the
# first try. A node that goes back to SYSTEM also gets back those that failed there.
find_excused() {
	local origin left units
	excused=' ' excused_globs=$3
	[ -s "$state/on-trial" ] && read -r origin <"$state/on-trial" || return 0
	find_base "$1"
	while read -r left units; do
		if [ "$left" = "$origin" ] || [ "$2:$left" = "back:$base" ]; then excused="$excused$units "; fi
	done <"$state/failing"
}

# is_ignored UNIT GLOBS: as for systemctl, a name without an ending is a service's.
is_ignored() {
	set -- "$1" "$2 "
	while [ -n "${2%% *}" ]; do
		# shellcheck disable=SC2254 # a pattern
		case $1 in ${2%% *} | ${2%% *}.service | "${2%% *}") return 0 ;; esac
		set -- "$1" "${2#* }"
	done
	return 1
}

# print_unit_warnings: a line for each sort of unit whose failure does not count.
print_unit_warnings() {
	[ -z "$old_units" ] || printf '%s\n' "these units had failed before the change, and still fail:$old_units"
	[ -z "$ignored_units" ] || printf '%s\n' "these units fail, which deployment.ignoreFailedUnits allows:$ignored_units"
}

# sort_units UNIT...: sets ignored_units, old_units to the excused ones, and new_units to the others.
sort_units() {
	ignored_units='' old_units='' new_units=''
	for unit; do
		is_ignored "$unit" "$excused_globs" && ignored_units="$ignored_units $unit" && continue
		case $excused in
		*" $unit "*) old_units="$old_units $unit" ;;
		*) new_units="$new_units $unit" ;;
		esac
	done
}
