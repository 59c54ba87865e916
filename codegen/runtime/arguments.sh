# shellcheck shell=sh disable=SC2034,SC2154
# Arguments: the command line, and the flags that were compiled in.

# usage: prints the help.
usage() {
	cat <<'END-OF-USAGE'
Deploys the nodes listed at the top of this file, in dependency order.

Usage: deploy [GOAL] [FLAG...]
       deploy exec [--ordered] [FLAG...] -- COMMAND...

Goals: switch (the default), boot, test, dry-activate, push, keys

      --on SELECTOR        only these nodes: names, globs, @tags and !exclusions
      --reboot             reboot every node; makes boot the default goal
      --reboot-if-needed   reboot the nodes that need it, and switch the rest
  -p, --parallel N         at most N nodes at once (10; 0 is no limit)
      --eager              start a node once its own dependencies are done
      --halt soon,fail=N   start nothing new after N failures, or N%
      --push-first         copy to every reachable node before any is changed
      --allow-unreachable SELECTOR
                           these nodes may be offline without failing the run
      --ignore-limit SELECTOR
                           change these nodes even if a limit is exceeded
      --resume REPORT      finish that run; reboot no node again that it finished
      --rollback REPORT    return the nodes that that run changed, dependents first
      --dry-run            look at the nodes and show the steps; change nothing
      --confirm            show the steps, and ask before taking them
      --force              activate even what is unchanged or cannot be made live
      --force-replace-unknown-profiles
                           replace systems that this machine's store lacks
      --take-over          replace the system of another node of the hive
      --no-keys            upload no keys
      --keys-dir DIR       take keys from DIR/NODE/KEY where there is such a file
      --hive-dir DIR       where the hive's own files are (.)
      --no-substitute      ask no binary cache, here or on the nodes
      --no-gzip            compress neither connections nor copies
      --report FILE        write each node's result as JSON
      --joblog FILE        write each node's times, as GNU parallel does
      --events FILE        write progress as lines of JSON
  -v, --verbose            also show logins and copied paths
  -h, --help               show this

Flags that were compiled in are undone by --no-reboot, --no-eager, --no-force,
--no-push-first and --halt never.

Exit status: 0 all done, 1 some node is not, 2 refused with nothing changed,
130 or 143 interrupted.

Example: deploy --on @routers,@servers --reboot
END-OF-USAGE
}

# read_settings ARGUMENT...: sets every setting, from the compiled flags and
# then from the command line.
read_settings() {
	goal='' selector='' narrowed='' reboot='' parallel=10 eager='' halt=never
	dry_run='' confirm='' force='' replace_unknown='' send_keys=yes keys_dir=''
	hive_dir=. substitute=yes compress=yes report='' joblog='' events=''
	verbose='' ordered='' exec_command='' local_run='' local_sudo=''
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

# set_switch WORD: applies a goal, or a flag that takes no value.
set_switch() {
	case $1 in
	switch | boot | test | dry-activate | push | keys | upload-keys | exec)
		alters_steps "a goal"
		[ -z "$goal_seen" ] || refuse "two goals were given: $goal and $1"
		goal=${1#upload-} goal_seen=yes
		;;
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
	--dry-run) dry_run=yes ;;
	--confirm) confirm=yes ;;
	--no-substitute | --no-substitutes) substitute='' ;;
	--no-gzip) compress='' ;;
	-v | --verbose) verbose=yes ;;
	-h | --help)
		usage
		exit 0
		;;
	-*) refuse "unknown flag $1" "$(nearest_in_usage "$1")" ;;
	*) refuse "unknown goal \"$1\"" "$(nearest_in_usage "$1"); nodes are picked with --on" ;;
	esac
}

# nearest_in_usage WORD: prints a hint that names the nearest flag or goal.
nearest_in_usage() {
	usage | WAGGLE_TEXT=$1 awk "$(text_of_select_awk && text_of_suggest_awk)"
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

# is_count TEXT: whether TEXT is a whole number that every shell reads alike.
is_count() {
	case $1 in '' | *[!0-9]* | 0?* | ????????*) return 1 ;; esac
}

# alters_steps WHAT: refuses WHAT in the script of a saved plan.
alters_steps() {
	[ -z "$frozen" ] || refuse "$1 would alter the steps of a saved plan" "make a new plan"
}

# check_settings: refuses settings that do not go together.
check_settings() {
	case $goal in
	switch | boot) ;;
	*) [ -z "$reboot" ] || refuse "a reboot goes only with switch or boot, not with $goal" "leave the flag out, or add --no-reboot if it was compiled in" ;;
	esac
	if [ "$goal" = exec ]; then
		[ -n "$exec_command" ] || refuse "exec needs a command" "write it after --"
		[ -z "$dry_run$confirm" ] || refuse "exec has no plan to show" "leave out --dry-run and --confirm"
	else
		[ -z "$exec_command$ordered" ] || refuse "a command after --, and --ordered, go only with exec"
		[ -z "$needs_selector" ] || [ -n "$narrowed$undo$dry_run" ] ||
			refuse "this hive sets meta.allowApplyAll = false" "pick the nodes with --on"
	fi
	[ "$goal" != keys ] || [ -n "$send_keys" ] || refuse "the goal keys and --no-keys do not go together"
	! moves_systems || [ -n "$has_systems$undo" ] || refuse "this script holds no systems" "compile it with the goal $goal"
	[ -z "$confirm" ] || [ -n "$dry_run" ] || [ -t 0 ] ||
		refuse "--confirm needs a terminal to ask on" "see the steps with --dry-run, then run without --confirm"
	[ -z "$resume" ] || [ -z "$undo" ] || refuse "--resume and --rollback do not go together"
	[ -z "$resume" ] || moves_systems || refuse "--resume goes only with a goal that moves systems"
	[ -d "$hive_dir" ] || refuse "--hive-dir: $hive_dir is not a folder"
	[ -d "${keys_dir:-.}" ] || refuse "--keys-dir: $keys_dir is not a folder"
	[ -z "$in_bundle" ] || substitute=''
}

# moves_systems: whether the goal brings systems to the nodes.
moves_systems() {
	[ "$goal" != keys ] && [ "$goal" != exec ]
}

# changes_nodes: whether the goal changes what a node runs or boots.
changes_nodes() {
	case $goal in switch | boot | test) ;; *) return 1 ;; esac
}
