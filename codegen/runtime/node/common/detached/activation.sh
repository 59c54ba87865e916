# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The activation, which runs on the node apart from any login. Its arguments are the fields of an activation.

reset_activation
set_activation "$@"
run=$asked_run boot_id=$asked_boot_id profile=$asked_profile incoming=$asked_incoming
state=${run%/runs/*}

# try_switch SYSTEM ACTION MODE: has the kind activate SYSTEM, and clears the marks if that succeeds.
try_switch() {
	switch_to "$@" || return
	mark_finished "$2"
	[ "$2" = dry-activate ] || rm -f "$incoming"
}

activate() {
	log=$run/log
	try_switch "$asked_system" "$asked_action" "$asked_mode"
	drop_preparations >>"$log" 2>&1 || set_stage ''
	[ -z "$(tail -c 1 "$log")" ] || echo >>"$log"
	# This tells other deploys that the second login is due.
	[ "$asked_action" = dry-activate ] || echo "phase activated" 2>/dev/null >>"$state/record"
	tell_outcome "$run/status"
	return "$status"
}

# drop_preparations: if nothing has been activated, leaves the profile and the marks as they were.
# Only the real action's pre-switch checks count, and NixOS runs those after the
# profile is set: the action "check" would hold a switch inhibitor against a boot too.
drop_preparations() {
	case $stage in '' | installed | overruled) return 0 ;; esac
	read_before || return
	case $stage in
	refused) return_profile "$before" || return ;;
	bootable | unbootable) marks=${marks#unfinished-boot} ;;
	esac
	# shellcheck disable=SC2086 # names of marks
	clear_marks $marks
	true >"$run/unactivated" || :
}

# read_before: sets what prepare_run has noted.
read_before() {
	{ read -r before && read -r generations && read -r marks; } <"$run/before"
}

# return_profile LINK: makes that generation the profile's again, and deletes those that this run has added.
return_profile() {
	local now added
	(
		read_before || return
		now=$(readlink -f "$profile")
		[ "$(readlink "$profile")" = "$1" ] || nix-env --profile "$profile" --switch-generation "$(generation_of "$1")" || return
		set +f
		for added in "$profile"-*-link; do
			[ "$added" = "$profile-$(generation_of "$added")-link" ] || continue
			case "$generations " in *"/${added##*/} "*) continue ;; esac
			is_part_of "$asked_system" "$added" || [ "$(readlink "$added")" = "$now" ] || continue
			nix-env --profile "$profile" --delete-generations "$(generation_of "$added")" || return
		done
	)
}

# go_back SYSTEM ACTION: switches to a system that has run here before.
go_back() {
	mark_unfinished "$1" "$2"
	try_switch "$1" "$2" back || is_back
}

# revert: the keys come first, so that the earlier system's services start with them.
revert() {
	log=$run/revert-log
	set_status 1
	set_stage ''
	bring_keys_back "$asked_kept_keys"
	# shellcheck disable=SC3013
	if [ "$asked_action" = test ]; then
		go_back "$asked_old_system" test
	elif ! install_system "$asked_old_profile"; then
		# Even with a full disk, a node that is locked out can be let in again.
		[ "$asked_action" = boot ] || go_back "$asked_old_system" test
		set_status 1
	elif [ "$asked_action" = boot ] || [ "$asked_old_system" -ef "$asked_old_boot" ]; then
		go_back "$asked_old_boot" "$asked_action"
	else
		go_back "$asked_old_system" test && go_back "$asked_old_boot" boot
	fi
	# An installer that fails on the way back must not keep the node on the system that it is to leave.
	case $asked_action:$stage in
	switch:restored) go_back "$asked_old_system" test ;;
	switch:bootable | switch:unbootable) (go_back "$asked_old_system" test) ;;
	esac
}

# This is the last part of the program, so all that it calls has been defined.
set -f
# Making this link works only once, so of two that were started one runs.
if ! ln -sn "$$ $boot_id" "$run/owner"; then
	[ -h "$run/owner" ] || ring "$run/alarm"
	exit 1
fi
activate &
echo "$!" >"$run/switcher"
ring "$run/alarm"
wait "$!"
outcome=$?

[ "$outcome" = 0 ] || [ "$asked_reverts_on" != lock-out ] || set_activation patience=
if [ -n "$asked_patience" ] && [ ! -e "$run/unactivated" ] && { [ "$outcome" != 0 ] || [ "$asked_action" != boot ]; }; then
	if [ "$outcome" = 0 ] && await_file "$run/login-alarm" "$asked_patience" "$run/reached" "$run/verdict"; then
		await_file "$run/verdict-alarm" "$asked_grace" "$run/verdict"
	fi
	# The verdict is a link too, so the deployer's and the clock's cannot both win.
	ln -sn revert "$run/verdict"
	if [ "$(readlink "$run/verdict")" != keep ]; then
		revert >>"$run/revert-log" 2>&1
		tell_outcome "$run/reverted"
	fi
fi
: >"$run/ended"
