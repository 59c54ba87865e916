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
	undo_report='' undo_choice='' waves='' canary='' soak='' undo_on_failure='' prune='' rolling='' message_text=''
	asks_password='' specialisation='' installs_loader=''
	plan_id='' in_bundle='' needs_selector='' has_systems=yes

	frozen=''
	compiled_settings
	frozen=$plan_id
	parse_arguments "$@"
	quote "$0"
	retry_base=${invocation:-$quoted$retry_flags}
	retry_command=$retry_base
	[ -z "$resume" ] || retry_with --resume "$resume"
	[ -z "$undo_report" ] || retry_with --rollback "$undo_report"
	settle_goal
	check_settings
	[ -z "$in_bundle" ] || substitute=''
}

# settle_goal: loads the goal that the flags come to, and sets what follows from it.
settle_goal() {
	spelled_goal=$goal
	if [ "$goal" = rollback ]; then
		undo=yes goal=switch push_first=''
	elif [ -n "$undo_report" ]; then
		undo=yes goal='' spelled_goal='' push_first=''
		drop_compiled_extras
	elif [ "$goal" = reboot ]; then
		reboot=${reboot:-all}
	elif [ "$goal" = exec ] && [ -n "$rolling" ]; then
		goal=rolling
		was_given -p || was_given --parallel || parallel=1
	fi
	if [ -z "$goal" ]; then
		if [ "$reboot" = all ]; then goal=boot; else goal=switch; fi
	fi
	load_goal "$goal"
	[ "$halt" != never ] || was_given --halt || [ -z "$waves$canary$undo_on_failure$rolling" ] || halt=first
}

# was_given FLAG: whether the command line has had it so far. Compiled flags do not count.
was_given() {
	is_among "$1" "$given_flags"
}

# drop_compiled_steps: flags that were compiled in are for a deploy, and not for another command.
drop_compiled_steps() {
	[ -n "$reboot_seen" ] || reboot=''
	was_given --force || force=''
	was_given --confirm || [ "$goal" = rollback ] || [ "$goal" = reboot ] || confirm=''
	drop_compiled_extras
}

drop_compiled_extras() {
	was_given --prune-keys || prune=''
	was_given --install-bootloader || installs_loader=''
	was_given --specialisation || was_given --no-specialisation || specialisation=''
	was_given --waves || waves=''
	was_given --canary || canary=''
	was_given --soak || soak=''
	was_given --rollback-on-failure || undo_on_failure=''
}

# turn_to_undoing RUN: from here on, the script takes back that run, which is its own.
turn_to_undoing() {
	undo=yes undo_choice="run $1" undo_on_failure='' resume='' plan_id='' confirm='' force='' prune='' push_first=''
	specialisation='' installs_loader='' waves='' canary='' soak='' halt=never spelled_goal=rollback message_text="after a failure" retry_command='' retry_base=''
	[ -z "$reboot" ] || reboot=if-needed
}

# retry_with FLAG VALUE: sets retry_command to this run's command, with that flag. waggle
# would take a leading dash for another flag.
retry_with() {
	quote "$2"
	case $2 in -*) retry_command="$retry_base $1=$quoted" ;; *) retry_command="$retry_base $1 $quoted" ;; esac
}

# parse_arguments ARGUMENT...: applies one list of arguments to the settings.
# Sets retry_flags to all of them, quoted, but --on and those that name an earlier run.
parse_arguments() {
	retry_flags='' goal_seen='' reboot_seen='' given_flags=''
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
		-m?*) set_value -m "${flag#-m}" ;;
		--on | -p | --parallel | --halt | --keys-dir | --hive-dir | --report | --joblog | --events | --allow-unreachable | --ignore-limit | --resume | --rollback | \
			--to | --run | --waves | --canary | --soak | -m | --message | --specialisation)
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
	[ "$1" != --canary ] || was_given --canary || canary=''
	given_flags="$given_flags $1"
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
		[ -z "$undo_report" ] || refuse "--rollback was given twice" "roll back one run at a time, the later one first"
		undo_report=$2
		;;
	--to | --run)
		[ -z "$undo_choice" ] || refuse "a rollback takes one --to or --run"
		case $2 in *[!0-9a-f]* | ? | ?? | ???) refuse "$1: \"$2\" is not the id of a run" "history lists them; the first four digits will do" ;; esac
		undo_choice="${1#--} $2"
		;;
	--waves) check_wave_sizes "$2" && waves=$2 ;;
	--canary) canary=${canary:+$canary,}$2 ;;
	--soak) read_duration "$2" && soak=$2 ;;
	-m | --message) message_text=$2 ;;
	--specialisation)
		alters_steps "$1"
		case $2 in . | .. | */* | *[[:cntrl:]\ ]*) refuse "--specialisation: \"$2\" is not the name of one" ;; esac
		specialisation=$2
		;;
	--keys-dir) keys_dir=$2 ;;
	--hive-dir) hive_dir=$2 ;;
	--report) report=$2 ;;
	--joblog) joblog=$2 ;;
	--events) events=$2 ;;
	*) refuse "$1 is not a flag that takes a value" "--help lists the flags" ;;
	esac
	[ -n "$2" ] || refuse "$1 needs a value"
	case $1 in --resume | --rollback | --to | --run) return ;; esac
	quote "$2"
	retry_flags="$retry_flags $1 $quoted"
}

# set_switch WORD: applies a goal, the node of a login, or a flag that takes no value.
set_switch() {
	given_flags="$given_flags $1"
	case $1 in
	--reboot) set_reboot "$1" all ;;
	--reboot-if-needed | --if-needed) set_reboot "$1" if-needed ;;
	--no-reboot) set_reboot "$1" '' ;;
	--force) alters_steps "$1" && force=yes ;;
	--no-force) alters_steps "$1" && force='' ;;
	--force-replace-unknown-profiles) alters_steps "$1" && replace_unknown=yes ;;
	--take-over) alters_steps "$1" && take_over=yes ;;
	--no-keys) alters_steps "$1" && send_keys='' ;;
	--prune-keys) alters_steps "$1" && prune=yes ;;
	--no-prune-keys) alters_steps "$1" && prune='' ;;
	--no-specialisation) alters_steps "$1" && specialisation=/ ;;
	--install-bootloader) alters_steps "$1" && installs_loader=yes ;;
	--ask-sudo-password) asks_password=yes ;;
	--no-waves) waves='' canary='' soak='' ;;
	--rollback-on-failure) undo_on_failure=yes ;;
	--no-rollback-on-failure) undo_on_failure='' ;;
	--rolling) rolling=yes ordered=yes ;;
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
	{ [ "$1" != rolling ] && load_goal "$1"; } || refuse "unknown goal \"$1\"" "$(nearest_in_usage "$1"); nodes are picked with --on"
	alters_steps "a goal"
	[ -z "$goal_seen" ] || refuse "two goals were given: $goal and $1"
	goal=$1 goal_seen=yes
	! goal_has apart || drop_compiled_steps
}

# adopt_goal GOAL [REBOOT]: takes those that a rollback goes by.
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

# set_halt POLICY: sets halt to never, N or N%. A run that stops at any failure by itself has "first".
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
