# shellcheck shell=sh disable=SC2034,SC2154
# Arguments: the command line, and the flags that were compiled in.

# read_settings ARGUMENT...: sets every setting, from the compiled flags and
# then from the command line.
read_settings() {
	goal='' selector='' narrowed='' reboot='' parallel=10 eager='' halt=never
	dry_run='' confirm='' force='' replace_unknown='' send_keys=yes keys_dir=''
	hive_dir=. substitute=yes compress=yes use_deltas=yes report='' joblog='' events=''
	verbose='' ordered='' wants_tty='' exec_command='' local_run='' local_sudo=''
	push_first='' may_be_offline='' resume='' undo='' take_over='' unlimited=''
	plan_id='' in_bundle='' needs_selector='' has_systems=yes

	frozen=''
	compiled_settings
	frozen=$plan_id
	parse_arguments "$@"
	quote "$0"
	retry_base=${invocation:-$quoted$retry_flags}
	retry_command=$retry_base
	[ -z "$resume" ] || retry_with --resume "$resume"
	[ -z "$undo" ] || retry_with --rollback "$undo"

	[ -z "$undo" ] || goal='' push_first=''
	spelled_goal=$goal
	if [ -z "$goal" ]; then
		if [ "$reboot" = all ]; then goal=boot; else goal=switch; fi
	fi
	load_goal "$goal"
	check_settings
}

# retry_with FLAG REPORT: sets retry_command to this run's command, with that report. waggle
# would take a leading dash for another flag.
retry_with() {
	quote "$2"
	case $2 in -*) retry_command="$retry_base $1=$quoted" ;; *) retry_command="$retry_base $1 $quoted" ;; esac
}

# parse_arguments ARGUMENT...: applies one list of arguments to the settings.
# Sets retry_flags to all of them but --on, --resume and --rollback, quoted.
parse_arguments() {
	retry_flags='' goal_seen='' reboot_seen=''
	while [ $# -gt 0 ]; do
		flag=$1
		shift
		case $flag in
		--)
			quote_all "$@"
			exec_command=$words
			break
			;;
		--?*=*) set_value "${flag%%=*}" "${flag#*=}" ;;
		-p?*) set_value -p "${flag#-p}" ;;
		--on | -p | --parallel | --halt | --keys-dir | --hive-dir | --report | --joblog | --events | --allow-unreachable | --ignore-limit | --resume | --rollback)
			[ $# -gt 0 ] || refuse "$flag needs a value"
			set_value "$flag" "$1"
			shift
			;;
		*)
			set_switch "$flag"
			retry_flags="$retry_flags $flag"
			;;
		esac
	done
}

# set_value FLAG VALUE: applies a flag that takes a value.
set_value() {
	case $1 in
	--on)
		alters_steps --on
		selector=${narrowed:+$selector,}$2 narrowed=yes
		return
		;;
	-p | --parallel)
		is_count "$2" || refuse "$1: \"$2\" is not a number of nodes" "0 means no limit"
		parallel=$2
		;;
	--halt) set_halt "$2" ;;
	--allow-unreachable) may_be_offline=${may_be_offline:+$may_be_offline,}$2 ;;
	--ignore-limit) unlimited=${unlimited:+$unlimited,}$2 ;;
	--resume)
		[ -z "$resume" ] || refuse "--resume was given twice" "the report of the last try holds what the earlier ones did"
		resume=$2
		;;
	--rollback)
		alters_steps "$1"
		[ -z "$undo" ] || refuse "--rollback was given twice" "roll back one run at a time, the later one first"
		undo=$2
		;;
	--keys-dir) keys_dir=$2 ;;
	--hive-dir) hive_dir=$2 ;;
	--report) report=$2 ;;
	--joblog) joblog=$2 ;;
	--events) events=$2 ;;
	*) refuse "$1 is not a flag that takes a value" "--help lists the flags" ;;
	esac
	[ -n "$2" ] || refuse "$1 needs a value"
	case $1 in --resume | --rollback) return ;; esac
	quote "$2"
	retry_flags="$retry_flags $1 $quoted"
}

# set_switch WORD: applies a goal, the node of a login, or a flag that takes no value.
set_switch() {
	case $1 in
	--reboot) set_reboot "$1" all ;;
	--reboot-if-needed) set_reboot "$1" if-needed ;;
	--no-reboot) set_reboot "$1" '' ;;
	--force) alters_steps "$1" && force=yes ;;
	--no-force) alters_steps "$1" && force='' ;;
	--force-replace-unknown-profiles) alters_steps "$1" && replace_unknown=yes ;;
	--take-over) alters_steps "$1" && take_over=yes ;;
	--no-keys) alters_steps "$1" && send_keys='' ;;
	--eager) eager=yes ;;
	--no-eager) eager='' ;;
	--push-first) push_first=yes ;;
	--no-push-first) push_first='' ;;
	--ordered) ordered=yes ;;
	-t | --tty) wants_tty=yes ;;
	--dry-run) dry_run=yes ;;
	--confirm) confirm=yes ;;
	--no-substitute | --no-substitutes) substitute='' ;;
	--no-gzip) compress='' ;;
	--no-delta) use_deltas='' ;;
	-v | --verbose) verbose=yes ;;
	-h | --help)
		usage
		exit 0
		;;
	-*) refuse "unknown flag $1" "$(nearest_in_usage "$1")" ;;
	upload-keys) set_goal keys ;;
	*) if [ -n "$goal_seen" ] && goal_has login; then set_value --on "$1"; else set_goal "$1"; fi ;;
	esac
}

# set_goal WORD: applies a goal.
set_goal() {
	load_goal "$1" || refuse "unknown goal \"$1\"" "$(nearest_in_usage "$1"); nodes are picked with --on"
	alters_steps "a goal"
	[ -z "$goal_seen" ] || refuse "two goals were given: $goal and $1"
	goal=$1 goal_seen=yes
}

# adopt_goal GOAL [REBOOT]: takes those of the run that --rollback undoes.
adopt_goal() {
	goal=$1 reboot=${2-}
	load_goal "$goal"
}

# set_reboot FLAG POLICY: sets reboot.
set_reboot() {
	alters_steps "$1"
	[ "${reboot_seen:-$1}" = "$1" ] || refuse "$reboot_seen and $1 do not go together"
	reboot=$2 reboot_seen=$1
}

# set_halt POLICY: sets halt to never, N or N%.
set_halt() {
	halt=${1#soon,fail=}
	[ "$1" != never ] || return 0
	if [ "$halt" != "$1" ] && is_count "${halt%\%}" && [ "${halt%\%}" -gt 0 ]; then
		case $halt in *%) [ "${halt%\%}" -gt 100 ] || return 0 ;; *) return 0 ;; esac
	fi
	refuse "--halt: cannot use \"$1\"" "write soon,fail=N, soon,fail=N% or never; a change under way is never cut short"
}

# alters_steps WHAT: refuses WHAT in the script of a saved plan.
alters_steps() {
	[ -z "$frozen" ] || refuse "$1 would alter the steps of a saved plan" "make a new plan"
}

# check_settings: refuses settings that do not go together.
check_settings() {
	[ -z "$reboot" ] || goal_has reboots ||
		refuse "a reboot goes only with switch or boot, not with $goal" "leave the flag out, or add --no-reboot if it was compiled in"
	if goal_has command; then
		[ -n "$exec_command" ] || goal_has login || refuse "$goal needs a command" "write it after --"
		[ -z "$dry_run$confirm" ] || refuse "$goal has no plan to show" "leave out --dry-run and --confirm"
	else
		[ -z "$exec_command$ordered" ] || refuse "a command after --, and --ordered, go only with exec"
		[ -z "$needs_selector" ] || [ -n "$narrowed$undo$dry_run" ] ||
			refuse "this hive sets meta.allowApplyAll = false" "pick the nodes with --on"
	fi
	[ -z "$wants_tty" ] || goal_has login || refuse "--tty goes only with ssh"
	[ "$goal" != keys ] || [ -n "$send_keys" ] || refuse "the goal keys and --no-keys do not go together"
	! goal_has systems || [ -n "$has_systems$undo" ] || refuse "this script holds no systems" "compile it with the goal $goal"
	[ -z "$confirm" ] || [ -n "$dry_run" ] || [ -t 0 ] ||
		refuse "--confirm needs a terminal to ask on" "see the steps with --dry-run, then run without --confirm"
	[ -z "$resume" ] || [ -z "$undo" ] || refuse "--resume and --rollback do not go together"
	[ -z "$resume" ] || goal_has systems || refuse "--resume goes only with a goal that moves systems"
	[ -d "$hive_dir" ] || refuse "--hive-dir: $hive_dir is not a folder"
	[ -d "${keys_dir:-.}" ] || refuse "--keys-dir: $keys_dir is not a folder"
	[ -z "$in_bundle" ] || substitute=''
}
