# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The record: what a later run needs in order to finish or undo a change.
#
# $state/record has lines "FIELD VALUE", of which the last for a field counts. A change
# begins with a new file, and then only adds lines. "owed" lists what it has not yet been
# seen to finish: system, keys, command (of exec --rolling), parts (the machine's others, after a reboot),
# after (the hooks), and with that drained if "before" hooks come first. $state/checks.SYSTEM has a line for each health check
# of that system, and then the line "end".

record=$record_folder/record

# read_record: sets the recorded_ values.
read_record() {
	local field entry
	was_activated=''
	reset_recorded
	[ -r "$record" ] || return 0
	while read -r field entry; do
		set_recorded "$field=$entry"
		[ "$field $entry" != "phase activated" ] || was_activated=yes
	done <"$record"
}

# is_own_record: whether the record was written on this machine, and did not come with a cloned image.
is_own_record() {
	read_identity
	is_same_machine "$recorded_machine" "$recorded_key" "$recorded_hardware" "$recorded_host"
}

# is_in_date: whether the node runs a system that the record's change could have left.
# A change that was activated, and of which the links show nothing, has been taken back.
is_in_date() {
	case " $recorded_system $recorded_found $recorded_from $recorded_from_profile ${recorded_from_boot%%/specialisation/*} " in *" $running "*) ;; *) return 1 ;; esac
	if [ -n "$was_activated" ] && [ "$running" != "$recorded_system" ] && [ "$installed" != "$recorded_system" ]; then
		is_moving
	fi
}

# tell_record: the record's facts. Call request_links first. If something else has
# replaced the system, only the hooks are still owed: a drained node stays drained.
tell_record() {
	read_record
	fact change "$recorded_change"
	[ -n "$recorded_name" ] && is_own_record || return 0
	case $recorded_system in "$running" | "$installed") fact author "$recorded_holder" ;; esac
	if ! is_in_date; then
		[ ! -e "$state/checks.${running##*/}" ] || fact name "$recorded_name"
		case $recorded_owed in *after*) fact owed "after${recorded_owed#*after}" ;; esac
		return 0
	fi
	fact name "$recorded_name"
	[ -n "$recorded_owed" ] || return 0
	fact owed "$recorded_owed"
	fact owed-for "$recorded_system"
	fact from "$recorded_from"
	fact from-profile "$recorded_from_profile"
	fact from-specialisation "$recorded_from_variant"
	fact from-boot "$recorded_from_boot"
	! is_moving || fact moving yes
}

# is_moving: whether the change's deployer may be about to take the lock again. It lets
# go of it for the second login, and for a reboot.
is_moving() {
	local age
	[ "$recorded_phase" != ended ] || return 1
	read_clock
	if [ "$recorded_phase" = rebooting ] && [ "$clock" -lt "$silence" ]; then return 0; fi
	age=$(($(date +%s) - $(modified_at "$record")))
	[ "${age#-}" -lt "$silence" ]
}

# tell_checks PREFIX SYSTEM: the checks that are recorded with SYSTEM, if they are whole.
tell_checks() {
	local check
	[ -n "$2" ] && [ -r "$state/checks.${2##*/}" ] || return 0
	while IFS= read -r check; do
		if [ "$check" = end ]; then fact "$1checked" yes; else fact "$1check" "$check"; fi
	done <"$state/checks.${2##*/}"
}

# request_record ENTRY TOOLS FIELD=VALUE... -- [SYSTEM CHECKS]...: begins the record of this session's
# change, and adds any ENTRY to the history if anything is owed. Both are on the disk when the answer comes.
request_record() {
	local good history_entry tools first_phase unrecorded
	need_folder "${record%/*}" || return
	find_systems
	good=$running history_entry=$1 tools=$2
	shift 2
	read_record
	case $recorded_owed in *system*) ! { is_own_record && is_in_date; } || good=$recorded_good ;; esac
	[ -z "$recorded_name" ] || is_own_record || disown_history || return
	reset_recorded
	while [ "$1" != -- ]; do
		set_recorded "$1"
		shift
	done
	shift
	read_identity
	first_phase=${recorded_owed:+begun}
	set_recorded "machine=$machine" "key=$host_key" "hardware=$hardware" "host=$host_name" \
		"change=$change" "found=$running" "good=$good" "phase=${first_phase:-ended}"
	case $recorded_owed in *system*) root_both_ways || return ;; esac
	[ -z "$recorded_owed" ] || begin_key_list "$recorded_inherits" || return
	umask 077
	with_recorded print_fields >"$record.new" || return
	[ -n "$recorded_owed" ] || history_entry=''
	[ -z "$history_entry" ] || begin_entry "$history_entry" || return
	unrecorded=$#
	while [ "$unrecorded" -gt 0 ]; do
		record_checks "$1" "$2" || return
		set -- "$@" "$state/checks.${1##*/}"
		shift 2
		unrecorded=$((unrecorded - 2))
	done
	forget_checks "${running%/*}"
	sync "$record.new" ${history_entry:+"$history"} "$@" && mv -f "$record.new" "$record" && { sync "${record%/*}" 2>/dev/null || :; }
}

print_fields() {
	local named_value
	for named_value; do printf '%s %s\n' "${named_value%%=*}" "${named_value#*=}" || return; done
}

# root_both_ways: roots what the change that is being recorded needs, to go on and to go back.
root_both_ways() {
	# A system that was not copied may have no root but among those that are about to be replaced.
	case $recorded_system in '' | "$running" | "$installed") ;; *) request_root "$recorded_system" || return ;; esac
	# A change that brings no other system leaves the way back as it is, and a mere reboot adds to it.
	case $recorded_moves in
	yes)
		set -- "$recorded_from" "$recorded_from_profile" "$recorded_from_boot" "$recorded_good"
		[ "$recorded_to_profile ${recorded_to_boot%%/specialisation/*}" = "$recorded_system $recorded_system" ] || set -- "$@" "$recorded_to_profile" "$recorded_to_boot"
		keep_systems "$@"
		;;
	boots) add_root "$roots/waggle-earlier/${recorded_from##*/}" "$recorded_from" ;;
	esac
}

# keep_systems SYSTEM...: roots the systems that the node may have to go back to, until its next change.
keep_systems() {
	local kept system
	kept=''
	for system; do
		system=${system%%/specialisation/*}
		case "$kept " in *" $system "*) ;; *) [ -z "$system" ] || kept="$kept $system" ;; esac
	done
	[ -n "$kept" ] || return 0
	# shellcheck disable=SC2086 # store paths
	set_roots "$roots/waggle-earlier" $kept
}

# record_checks SYSTEM CHECKS: keeps them, and roots the quoted paths in $tools with them.
record_checks() {
	printf '%send\n' "$2" >"$state/checks.${1##*/}" || return
	tools_root=$roots/waggle-checks/${1##*/}
	if [ -n "$2$hives_command" ]; then eval "set_roots \"\$tools_root\" $tools"; else set_roots "$tools_root"; fi
}

# forget_checks STORE: removes the checks of systems that the store has lost.
forget_checks() {
	local found_file system_name
	[ -n "$1" ] || return 0
	for found_file in "$state"/checks.*; do
		system_name=${found_file#"$state"/checks.}
		if [ -e "$found_file" ] && [ ! -e "$1/$system_name" ]; then
			rm -rf "$found_file" "$state/command.$system_name" "$roots/waggle-checks/$system_name"
		fi
	done
}

# note_phase PHASE: records how far the change has come. Whatever alters the system does
# this first, so it cannot happen without the lock, or under another deploy's record.
note_phase() {
	read_record
	if [ -z "$change" ] || [ "$recorded_change" != "$change" ]; then
		echo "the node's record is not this change's" >&2
		return 1
	fi
	# A full disk must not stop a rollback.
	echo "phase $1" 2>/dev/null >>"$record" || :
}

# request_close CHANGE OWED FIELDS [STATE]: ends that change, with OWED left for a later run, and FIELDS for its history. With
# STATE, only if that is still the node's boot id, running system and profile.
request_close() {
	request_links
	[ "${4:-$boot_id $running $installed}" = "$boot_id $running $installed" ] || return 0
	# The file is opened before it is read, so these lines cannot land in a later change's.
	{
		read_record
		if [ "$recorded_change" != "$1" ]; then
			echo "the node's record is not this change's" >&2
			return 1
		fi
		printf '%s\n' "owed $2" "phase ended" >&5 || return
		case ${4:+seen}:$2 in seen:*system*) ;; seen:*) echo "good $running" >&5 ;; esac
	} 5>>"$record" || return
	[ -z "$3" ] || request_outcome "${1%.*}" "$3" 2>/dev/null
	fact closed yes
}

# request_owe: adds the hooks to what another deploy's record owes.
request_owe() {
	read_record
	echo "owed ${recorded_owed%after*} after drained" >>"$record"
}
