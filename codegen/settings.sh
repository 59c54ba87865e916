# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Settings: the command line, and the flags that were compiled in. The functions that know
# each flag are generated from plan/flags.go and plan/rules.go, and follow these.

# read_settings ARGUMENT...: sets every setting, from the compiled flags and then from the
# command line. Sets retry_base to the command that runs the script like this again.
read_settings() {
	local frozen retry_flags ruled_goal command_names reboot_seen goal_names goals_with_systems flag_names rolling only_if_needed exit_code
	reset_flags
	goal='' narrowed='' exec_command='' soak_seconds=0
	plan_id='' in_bundle='' needs_selector='' has_systems=yes local_run='' local_sudo=''

	frozen=''
	compiled_settings
	frozen=$plan_id
	parse_arguments "$@"
	quote "$0"
	retry_base=${invocation:-$quoted$retry_flags}
	settle_goal
	settle_flags
	check_command
	check_flags
	check_surroundings
}

# settle_goal: sets goal to what the arguments come to, and spelled_goal to the word that
# names it, if any. Sets ruled_goal to what the rules take for the goal.
settle_goal() {
	if is_among "$goal" "$command_names"; then
		drop_compiled_steps
	fi
	if [ -n "$undo_report" ]; then
		[ "$goal" != rollback ] || refuse "rollback takes no report" "write --rollback REPORT with no goal"
		drop_compiled_flags
		goal=''
	fi
	spelled_goal=$goal
	case $goal:$reboot in
	:all) goal=boot ;;
	:*) goal=switch ;;
	exec:*) [ -z "$rolling" ] || goal=rolling ;;
	esac
	ruled_goal=$goal
	[ -z "$undo_report" ] || ruled_goal=rollback
}

# drop_compiled_steps: flags that were compiled in are for a deploy, and not for another command.
drop_compiled_steps() {
	[ -n "$reboot_seen" ] || reboot=''
	was_given --force || force=''
	case $goal in rollback | reboot) ;; *) was_given --confirm || confirm='' ;; esac
	drop_compiled_flags
}

# settle_flags: sets what follows from the goal, and from other flags.
settle_flags() {
	case $ruled_goal in
	rollback) push_first='' ;;
	reboot) reboot=${reboot:-all} ;;
	rolling) was_given -p || was_given --parallel || parallel=1 ;;
	esac
	if [ -n "$waves$canary$undo_on_failure$rolling" ] && [ "$halt" = never ] && ! was_given --halt; then
		halt=first
	fi
	case $soak in
	*s) soak_seconds=${soak%s} ;;
	*m) soak_seconds=$((${soak%m} * 60)) ;;
	*h) soak_seconds=$((${soak%h} * 3600)) ;;
	esac
	[ -z "$in_bundle" ] || substitute=''
}

# check_command: refuses a command after -- where none belongs, and the lack of one.
check_command() {
	case $ruled_goal in
	exec | rolling) [ -n "$exec_command" ] || refuse "exec needs a command" "write it after --" ;;
	ssh) ;;
	*) [ -z "$exec_command$ordered" ] || refuse "a command after --, --ordered and --rolling go only with exec" ;;
	esac
	[ "$ruled_goal:$holding:$message_text" != hold:: ] || refuse "a hold needs a reason" "give it with -m"
}

# check_surroundings: refuses what this script, or this machine, cannot serve.
check_surroundings() {
	if [ -n "$needs_selector" ] && [ -z "$narrowed$dry_run" ] && is_among "$ruled_goal" "$goal_names reboot"; then
		refuse "this hive sets meta.allowApplyAll = false" "pick the nodes with --on"
	fi
	if [ -z "$has_systems" ] && is_among "$ruled_goal" "$goals_with_systems"; then
		refuse "this script holds no systems" "compile it with the goal $goal"
	fi
	if [ -n "$confirm" ] && [ -z "$dry_run" ] && [ ! -t 0 ]; then
		refuse "--confirm needs a terminal to ask on" "see the steps with --dry-run, then run without --confirm"
	fi
	[ "${#message_text}" -le "$longest_note" ] || refuse "a message may have at most $longest_note bytes"
	[ "${#revision}" -le "$longest_note" ] || refuse "WAGGLE_REVISION may have at most $longest_note bytes"
	[ -d "$hive_dir" ] || refuse "--hive-dir: $hive_dir is not a folder"
	[ -d "${keys_dir:-.}" ] || refuse "--keys-dir: $keys_dir is not a folder"
}

# was_given FLAG: whether the command line has had it so far. Compiled flags do not count.
was_given() {
	is_among "$1" "$given_flags"
}

# parse_arguments ARGUMENT...: applies one list of arguments to the settings.
# Sets retry_flags to all of them, quoted, but --on and those that name an earlier run.
parse_arguments() {
	local goal_seen
	retry_flags='' goal_seen='' reboot_seen='' given_flags=''
	while [ $# -gt 0 ]; do
		case $1 in
		--)
			shift
			quote_all "$@"
			exec_command=$words
			break
			;;
		--?*=*) take_value "${1%%=*}" "${1#*=}" ;;
		-?*)
			if takes_value "$1"; then
				[ $# -gt 1 ] || refuse "$1 needs a value"
				take_value "$1" "$2"
				shift
			elif takes_value "${1%"${1#??}"}"; then
				take_value "${1%"${1#??}"}" "${1#??}"
			else
				take_word "$1"
			fi
			;;
		*) take_word "$1" ;;
		esac
		shift
	done
}

# take_value FLAG VALUE: takes a flag that has a value.
take_value() {
	apply_value "$1" "$2" || refuse "$1 is not a flag that takes a value" "--help lists the flags"
	given_flags="$given_flags $1"
	# A blank selector has a refusal of its own.
	[ "$1" != --on ] || return 0
	[ -n "$2" ] || refuse "$1 needs a value"
	case $1 in --resume | --rollback | --to | --run) return ;; esac
	quote "$2"
	retry_flags="$retry_flags $1 $quoted"
}

# take_word WORD: takes a switch, a goal, or the node of a login.
take_word() {
	case $1 in
	-h | --help)
		usage
		exit 0
		;;
	-*) apply_switch "$1" || refuse "unknown flag $1" "$(nearest_word "$1" "$flag_names" "--help lists the flags")" ;;
	upload-keys) set_goal keys ;;
	*) if [ "$goal" = ssh ]; then take_value --on "$1"; else set_goal "$1"; fi ;;
	esac
	given_flags="$given_flags $1" retry_flags="$retry_flags $1"
}

# set_goal WORD: takes a goal or a command.
set_goal() {
	if [ "$1" != "${1#*[!a-z-]}" ] || ! is_among "$1" "$command_names $goal_names"; then
		refuse "unknown goal \"$1\"" "$(nearest_word "$1" "$command_names $goal_names" "--help lists the goals; nodes are picked with --on")"
	fi
	alters_steps "a goal"
	[ -z "$goal_seen" ] || refuse "two goals were given: $goal and $1"
	goal=$1 goal_seen=yes
}

# nearest_word TEXT WORDS HINT: prints a hint that names the nearest of the words, or HINT if none is close.
nearest_word() {
	WAGGLE_TEXT=$1 WAGGLE_WORDS=$2 WAGGLE_HINT=$3 awk "$(text_of_text_awk && text_of_suggest_awk)"
}

# alters_steps WHAT: refuses WHAT in the script of a saved plan.
alters_steps() {
	[ -z "$frozen" ] || refuse "$1 would alter the steps of a saved plan" "make a new plan"
}

# Each of the next functions sets the variable of a flag whose tag "by" names it, given FLAG VALUE.

narrow() {
	selector=${narrowed:+$selector,}$2 narrowed=yes
}

# The first on the command line takes the place of those that were compiled in.
add_canary() {
	was_given "$1" || canary=''
	canary=${canary:+$canary,}$2
}

set_reboot() {
	[ "${reboot_seen:-$1}" = "$1" ] || refuse "$reboot_seen and $1 do not go together"
	reboot=$2 reboot_seen=$1
}

set_if_needed() {
	set_reboot "$1" if-needed
	only_if_needed=$2
}

# halt is never, N or N%. A run that stops at any failure by itself has "first".
set_halt() {
	halt=${2#soon,fail=}
}

set_resume() {
	[ -z "$resume" ] || refuse "$1 was given twice" "the report of the last try holds what the earlier ones did"
	resume=$2
}

set_undo_report() {
	[ -z "$undo_report" ] || refuse "$1 was given twice" "roll back one run at a time, the later one first"
	undo_report=$2
}

choose_run() {
	[ -z "$undo_choice" ] || refuse "a rollback takes one --to or --run"
	undo_choice="${1#--} $2"
}
