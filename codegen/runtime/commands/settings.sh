# shellcheck shell=sh disable=SC2034,SC2154
# Settings that do not go together, and values that cannot be used.

check_settings() {
	[ -z "$reboot" ] || goal_has reboots || [ -n "$undo" ] ||
		refuse "a reboot goes only with switch or boot, not with $goal" "leave the flag out, or add --no-reboot if it was compiled in"
	if goal_has command; then
		[ -n "$exec_command" ] || goal_has login || refuse "$spelled_goal needs a command" "write it after --"
	else
		[ -z "$exec_command$ordered" ] || refuse "a command after --, --ordered and --rolling go only with exec"
		[ -z "$needs_selector" ] || [ -n "$narrowed$undo$dry_run" ] || goal_has shows ||
			refuse "this hive sets meta.allowApplyAll = false" "pick the nodes with --on"
	fi
	if goal_has command || goal_has shows; then
		[ -z "$dry_run$confirm" ] || refuse "$spelled_goal has no plan to show" "leave out --dry-run and --confirm"
	fi
	[ -z "$wants_tty" ] || goal_has login || refuse "--tty goes only with ssh"
	! was_given --if-needed || goal_has keeps || refuse "--if-needed goes only with reboot" "a deploy takes --reboot-if-needed"
	[ "$goal" != keys ] || [ -n "$send_keys" ] || refuse "the goal keys and --no-keys do not go together"
	[ -z "$prune" ] || { sends_keys && may_replace_keys; } || refuse "--prune-keys goes only with a deploy that uploads keys"
	! goal_has systems || [ -n "$has_systems$undo" ] || refuse "this script holds no systems" "compile it with the goal $goal"
	[ -z "$confirm" ] || [ -n "$dry_run" ] || [ -t 0 ] ||
		refuse "--confirm needs a terminal to ask on" "see the steps with --dry-run, then run without --confirm"
	[ -z "$resume" ] || [ -z "$undo" ] || refuse "--resume and a rollback do not go together"
	[ -z "$resume" ] || goal_has systems || refuse "--resume goes only with a goal that moves systems"
	[ -z "$undo_report" ] || [ "$spelled_goal" != rollback ] || refuse "rollback takes no report" "write --rollback REPORT with no goal"
	[ -z "$undo_choice" ] || [ "$spelled_goal" = rollback ] || refuse "--to and --run go only with rollback"
	case $specialisation:$undo:$goal:$reboot in
	:* | /::* | *::switch: | *::switch:if-needed | *::test: | *::dry-activate:) ;;
	*) refuse "--specialisation goes only with switch, test or dry-activate, and not with --reboot" "a node boots its base system" ;;
	esac
	case $installs_loader:$undo:$goal in :* | *::switch | *::boot) ;; *) refuse "--install-bootloader goes only with switch or boot" ;; esac
	check_waves
	[ "${#message_text}" -le "$longest_note" ] || refuse "a message may have at most $longest_note bytes"
	[ "${#revision}" -le "$longest_note" ] || refuse "WAGGLE_REVISION may have at most $longest_note bytes"
	[ -d "$hive_dir" ] || refuse "--hive-dir: $hive_dir is not a folder"
	[ -d "${keys_dir:-.}" ] || refuse "--keys-dir: $keys_dir is not a folder"
}

check_waves() {
	[ -z "$waves$canary" ] || { goal_has keys && [ -z "$undo" ]; } ||
		refuse "--waves and --canary go only with a goal that changes nodes" "leave them out, or add --no-waves if they were compiled in"
	[ -z "$soak" ] || [ -n "$waves$canary" ] || refuse "--soak is the time between two waves" "add --waves or --canary"
	[ -z "$undo_on_failure" ] || is_hives_system ||
		refuse "--rollback-on-failure goes only with switch, boot or test" "leave it out, or add --no-rollback-on-failure if it was compiled in"
}

# check_wave_sizes SIZES: each is a count or a share, and larger than the last of its kind.
check_wave_sizes() {
	unchecked=$1, last_count=0 last_share=0
	while [ -n "$unchecked" ]; do
		wave_size=${unchecked%%,*} unchecked=${unchecked#*,}
		if is_count "$wave_size" && [ "$wave_size" -gt "$last_count" ] && [ "$last_share" -lt 100 ]; then
			last_count=$wave_size
		elif is_count "${wave_size%\%}" && ! is_count "$wave_size" && [ "${wave_size%\%}" -gt "$last_share" ] && [ "${wave_size%\%}" -le 100 ]; then
			last_share=${wave_size%\%}
		else
			refuse "--waves: cannot use \"$1\"" "write how many nodes are done after each wave, in growing counts or shares, such as 1,25%,100%"
		fi
	done
}

# read_duration TEXT: sets duration to its seconds.
read_duration() {
	case $1 in *s) time_unit=1 ;; *m) time_unit=60 ;; *h) time_unit=3600 ;; *) time_unit=0 ;; esac
	{ is_count "${1%?}" && [ "${#1}" -le 5 ] && [ $((time_unit * ${1%?})) -gt 0 ]; } ||
		refuse "--soak: cannot use \"$1\"" "write up to 9999 seconds, minutes or hours, such as 90s, 10m or 2h"
	duration=$((time_unit * ${1%?}))
}
