# shellcheck shell=sh disable=SC2034,SC2154
# The modes of a run, which change its settings.

# settle_modes: loads the goal, as which a rollback takes switch, and sets retry_command.
settle_modes() {
	retry_command=$retry_base undo=''
	[ -z "$resume" ] || retry_with --resume "$resume"
	[ -z "$undo_report" ] || retry_with --rollback "$undo_report"
	[ "$ruled_goal" != rollback ] || undo=yes
	[ "$goal" != rollback ] || goal=switch
	load_goal "$goal"
}

# turn_to_undoing RUN: from here on, the script takes back that run, which is its own.
turn_to_undoing() {
	undo=yes undo_choice="run $1" undo_on_failure='' resume='' plan_id='' confirm='' force='' prune='' push_first=''
	specialisation='' installs_loader='' waves='' canary='' soak='' halt=never spelled_goal=rollback message_text="after a failure" retry_command='' retry_base=''
	[ -z "$reboot" ] || reboot=if-needed
}

# adopt_goal GOAL [REBOOT]: takes those that a rollback goes by.
adopt_goal() {
	goal=$1 reboot=${2-}
	load_goal "$goal"
}

# retry_with FLAG VALUE: sets retry_command to this run's command, with that flag. waggle
# would take a leading dash for another flag.
retry_with() {
	quote "$2"
	case $2 in -*) retry_command="$retry_base $1=$quoted" ;; *) retry_command="$retry_base $1 $quoted" ;; esac
}
