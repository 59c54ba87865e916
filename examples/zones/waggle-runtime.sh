# Waggle's runtime, which is the same for every hive. A deploy script names this file
# and its SHA-256, so it cannot be edited. Run by itself, it does nothing.
#
# Workers are called by name, subshells keep their variables to themselves, and a
# script's first command tests its own text, all on purpose.
# shellcheck shell=sh disable=SC2034,SC2154,SC2030,SC2031,SC2194,SC2317,SC2329

# ---- run/arguments.sh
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

# ---- run/bases.sh
# Bases: a delta needs the node's system on this machine too, so the last one that each
# node was given keeps a garbage-collector root here.

# keep_bases: replaces the folder of those roots by one that has this run's systems too.
# A failure only costs the next run its deltas.
keep_bases() {
	[ -n "$use_deltas" ] && [ -n "$compressor" ] && [ -z "$local_run" ] && goal_has changes && [ -s "$work/deployed" ] &&
		[ -n "${XDG_STATE_HOME-}${HOME-}" ] || return 0
	base_folder=${XDG_STATE_HOME:-$HOME/.local/state}/waggle/bases
	set +f
	set -- "$base_folder"/*/list
	set -f
	[ -e "$1" ] || shift
	read_clock
	cat "$@" </dev/null | run_awk text bases -- "today=$((now / 86400))" >"$work/bases" || return 0
	new_bases=$base_folder/$run_id
	(umask 077 && mkdir -p -- "$new_bases") || return 0
	# A node that builds its own system has one that is not here.
	if while read -r _ base _; do [ ! -e "$base" ] || say "$base"; done <"$work/bases" |
		shielded xargs nix-store --realise --option substitute false --indirect --add-root "$new_bases/system" >/dev/null &&
		cat "$work/bases" >"$new_bases/list"; then
		for base_list; do rm -rf -- "${base_list%/list}"; done
	else
		rm -rf -- "$new_bases"
	fi
} 2>/dev/null

# ---- run/bundle.sh
# A bundle: this script, beside a Nix file cache and the checksums of both.

# verify_bundle: refuses unless every file is as it was written. Sets bundle to
# the folder.
verify_bundle() {
	need_tools nix nix-hash
	bundle=$0
	while [ -h "$bundle" ]; do
		target=$(readlink "$bundle") || break
		case $target in /*) bundle=$target ;; *) bundle=$(dirname -- "$bundle")/$target ;; esac
	done
	bundle=$(CDPATH='' cd -- "$(dirname -- "$bundle")" && pwd) || refuse "cannot find the folder of $0"
	[ -r "$bundle/SHA256SUMS" ] || refuse_bundle SHA256SUMS "is missing"

	file=''
	while read -r sum file; do
		case $file in '' | /* | -* | *..* | *[!A-Za-z0-9_./-]*) refuse_bundle SHA256SUMS "is damaged" ;; esac
		[ -f "$bundle/$file" ] || refuse_bundle "$file" "is missing"
		say "$file"
	done <"$bundle/SHA256SUMS" >"$work/bundled"
	# The script is listed last, so a list that is cut short lacks it.
	grep -qx deploy "$work/bundled" || refuse_bundle SHA256SUMS "is cut short"

	say "Verifying the bundle" >&2
	(cd "$bundle" && xargs nix-hash --type sha256 --flat) <"$work/bundled" >"$work/sums" ||
		refuse "cannot read the files of $bundle"
	while read -r sum file; do
		read -r found <&5
		[ "$found" = "$sum" ] || refuse_bundle "$file" "does not match its checksum in SHA256SUMS"
	done <"$bundle/SHA256SUMS" 5<"$work/sums"
}

# refuse_bundle FILE PROBLEM: refuses a damaged bundle.
refuse_bundle() {
	refuse "the bundle is damaged: $bundle/$1 $2" "copy the bundle again; no node was changed"
}

# import_bundle: copies the absent paths from the bundle into the store. The
# link spares the folder's name from being read as a URL.
import_bundle() {
	ln -s "$bundle/cache" "$work/cache" || refuse "cannot write to $work"
	check_bundle_base
	xargs nix --extra-experimental-features nix-command copy --option substituters '' --no-check-sigs \
		--from "file://$work/cache" <"$work/absent" >&2 ||
		refuse "cannot import the systems from $bundle/cache" "importing takes root, or a user in Nix's trusted-users"
}

# check_bundle_base: refuses a bundle that was made with --since, if the absent paths need
# one of the earlier bundle's that the store lacks.
check_bundle_base() {
	earlier_bundle=$(sed -n 's/^since \([^ ]*\) \(.*\)/\1 (\2)/p' "$bundle/waggle.manifest")
	[ -n "$earlier_bundle" ] || return 0
	unimported=$(xargs nix --extra-experimental-features nix-command path-info --recursive --store "file://$work/cache" <"$work/absent" |
		cat "$bundle/waggle.manifest" - | awk '$1 == "needs" { needed[$2] } $1 in needed' |
		xargs nix-store --check-validity --print-invalid | sed -n 1p)
	[ -z "$unimported" ] || refuse "this bundle needs the bundle $earlier_bundle, but this machine's store lacks its $unimported" \
		"import that bundle with its \"deploy --dry-run\", or make this one again without --since; no node was changed"
}

# ---- run/hive.sh
# The hive: selecting and ordering its nodes.

# select_nodes: has files.awk write a file for each selected node, login and key,
# and sets selected_count and wave_count. For --rollback, the report also sets goal and reboot.
select_nodes() {
	order=layers
	[ -z "$eager" ] || order=eager
	if goal_has shows || { goal_has command && [ -z "$ordered" ]; }; then order=none; fi
	hive_path=$(CDPATH='' cd -- "$hive_dir" && pwd) || refuse "--hive-dir: cannot enter $hive_dir"
	ln -s "$hive_path" "$work/hive" || refuse "cannot write to $work"
	# The selector goes by a file, since a retry may name thousands of nodes.
	say "$selector" >"$work/selector"
	say "$may_be_offline" >"$work/offline"
	say "$unlimited" >"$work/unlimited"
	say "$canary" >"$work/canary"
	[ -z "$resume$undo_report" ] || read_earlier_report
	hive | (
		export WAGGLE_NARROWED="$narrowed" WAGGLE_OFFLINE="${may_be_offline:+yes}" WAGGLE_ORDER="$order" \
			WAGGLE_HIVE_DIR="$hive_path" WAGGLE_GOAL="$goal" WAGGLE_REBOOT="$reboot" WAGGLE_RESUME="$resume" WAGGLE_UNDO="$undo_report" \
			WAGGLE_UNLIMITED="${unlimited:+yes}" WAGGLE_UNDOES="$undoes" WAGGLE_WAVES="$waves" WAGGLE_CANARY="${canary:+yes}"
		run_awk text goals select readjson earlier waves order kinds files hive --
	) >&2 || exit "$refusal_status"
	# A large hive's text would make every fork slower.
	[ -n "$undo_on_failure" ] || { [ -n "$undo" ] && goal_has shows; } || unset -f hive
	read -r selected_count wave_count settled_goal settled_reboot <"$work/settings" || exit "$refusal_status"
	adopt_goal "$settled_goal" "$settled_reboot"
	[ "$selected_count" -gt 0 ] || { say "That run has left no node changed, so there is nothing to roll back." && exit 0; }
}

# read_earlier_report: copies the report of --resume or --rollback to the workspace.
# waggle hands over one that it has decoded.
read_earlier_report() {
	head -c $((largest_report + 1)) <"${decoded_report:-$resume$undo_report}" >"$work/earlier" || refuse "cannot read the report $resume$undo_report"
	[ "$(($(wc -c <"$work/earlier")))" -le "$largest_report" ] ||
		refuse "$resume$undo_report: a report may have at most $((largest_report / 1048576)) MiB" "a run writes one with --report FILE"
}

# ---- run/inputs.sh
# What a run needs of this machine's files. Whatever is lacking is found before any connection.

# check_keys: refuses, naming every key that has no source here.
check_keys() {
	checksummer=sha256sum
	# macOS has only this one.
	command -v sha256sum >/dev/null 2>&1 || checksummer="shasum -a 256"
	sends_keys && [ -s "$work/keyed" ] && [ -z "$undo" ] || return 0
	need_tools base64 "${checksummer%% *}"
	sourceless=''
	while read -r keyed; do
		load_node "$keyed"
		for needed_key in $node_keys; do
			locate_key "$needed_key"
			[ -z "$source_command" ] || continue
			if has_key_file; then
				[ ! -f "$source_file" ] || [ "$(($(wc -c <"$source_file")))" -le "$largest_key" ] ||
					refuse "$node_label: the key $key_label is larger than $((largest_key / 1048576)) MiB" "put large files in the system, or copy them by a hook"
				continue
			fi
			sourceless=yes
			lack="is text in the hive, which a script does not hold"
			[ -z "$source_file" ] || lack="cannot be read from $source_file"
			say "error: $node_label: the key $key_label $lack" >&2
		done
	done <"$work/keyed"
	[ -n "$sourceless" ] || return 0
	say "hint: put each at DIR/NODE/KEY and pass --keys-dir DIR; --hive-dir finds the hive's own files, and --no-keys uploads none" >&2
	exit 2
}

# check_hive_files: finds the files of the hive that hooks and checks name, and that are
# missing. A program must be there; any other file may be one that the command makes.
check_hive_files() {
	[ -s "$work/hive-files" ] && goal_has changes || return 0
	lacks_program=''
	# shellcheck disable=SC1091
	. "$work/hive-files"
	[ -n "$lacks_program" ] || return 0
	say "hint: --hive-dir DIR says where the hive's own files are; no node was contacted" >&2
	exit 2
}

# expect_file program|file NODE WHAT PATH: one line of that list.
expect_file() {
	[ ! -e "$4" ] || return 0
	severity=warning
	[ "$1" != program ] || [ -n "$dry_run" ] || severity=error lacks_program=yes
	say "$severity: $2: $3 names $4, which does not exist" >&2
}

# ---- run/inspect.sh
# The goals status and history. Their findings are events, which waggle draws as tables.

# show_findings: writes an event for each selected node, to standard output unless --events names a file.
show_findings() {
	inspect_nodes "$work/selected"
	while read -r inspected; do
		load_node "$inspected"
		IFS= read -r findings 2>/dev/null <"$job.found" || refuse "$node_label: the look at this node was cut short"
		findings="\"node\":$node_json,$findings"
		if [ -n "$events" ]; then record_event "$goal" "$findings"; else say "{\"version\":1,\"event\":\"$goal\",$findings}"; fi || exit 2
	done <"$work/selected"
	exit 0
}

# inspect_nodes FILE: gathers the facts of the nodes that it lists.
inspect_nodes() {
	if [ "$goal" = history ]; then say "Reading the nodes' histories"; else say "Looking at the nodes"; fi >&2
	run_pool inspect "$1"
	[ -z "$stopping" ] || exit "${interrupted:-$refusal_status}"
}

# ---- run/login.sh
# The goal ssh: a login by the node's route, for the user's own shell or command.

# lend_login: runs that, and exits as ssh does.
lend_login() {
	[ "$selected_count" -eq 1 ] || refuse "ssh takes one node, and $selected_count are selected" "name the node, or use exec for several"
	secure_store
	run_pool login "$work/selected"
	[ -z "$interrupted" ] || exit "$interrupted"
	read -r lent <"$work/selected"
	load_node "$lent"
	is_open "$node_login" || exit 255
	# A shell takes no signal while a command runs in the foreground.
	{ eval "exec_user_session \"\$wants_tty\" $exec_command" <&5 5<&- & } 5<&0
	wait "$!"
	exit
}

# ---- run/main.sh
# The run, from start to end.

# main ARGUMENT...: deploys, and exits.
main() {
	# A last line that is cut short would drop the arguments, and so deploy all.
	[ $# -eq "$argument_count" ] || exit
	set -fu +a
	take_environment
	set_constants
	IFS=" $tab$newline"

	need_tools awk cat chmod cut date dd du env grep head id ln mkdir mkfifo mv od paste rm sed sleep sort tee tr uname wc xargs
	read_tables
	reset_workspace
	reset_messages
	reset_pool
	reset_results
	reset_passwords
	catch_signals
	trap close_run EXIT
	read_settings "$@"
	reset_undoing
	[ -z "$asks_password" ] || ask_for_password --ask-sudo-password
	open_run
	watch_lifeline
	know_self
	if [ "$spelled_goal" = rollback ]; then
		plan_rollback
	else
		select_nodes
		load_node_programs
	fi
	! goal_has login || lend_login
	[ -n "$dry_run" ] || check_keys
	check_hive_files
	open_reports
	secure_store
	fetch_passwords
	! goal_has shows || show_findings

	if [ -n "$dry_run$confirm$plan_id" ] || [ "$spelled_goal" = rollback ]; then survey; fi
	[ -z "$dry_run$confirm" ] || show_preview
	[ -z "$dry_run" ] || exit 0
	[ "$spelled_goal" != rollback ] || refuse_conflicts
	check_own_reboot
	[ -z "$confirm" ] || ask_to_go_on

	goal_has command || show_outline >&2
	begin_reports
	if [ -n "$push_first" ] && goal_has systems; then
		run_pool push "$work/selected"
	fi
	deploy_nodes
	if is_to_be_undone; then
		take_run_back
		deploy_nodes
	fi
	record_event finish "\"exit\":$exit_status"
	exit "$exit_status"
}

# deploy_nodes: changes the selected nodes, and tells how that has ended.
deploy_nodes() {
	note_under_way
	deploy_waves
	recheck_nodes
	ignore_signals
	summarise
	release_sites
	keep_bases
}

# open_run: makes sure of the tools that this run needs, and fills the workspace.
open_run() {
	[ -n "$local_run" ] || need_tools ssh
	! goal_has systems || need_tools nix-store nix-instantiate nix-hash
	open_workspace
	{ write_client_config && write_notifier; } || refuse "cannot write to $work"
}

# close_run: closes every connection and removes the workspace.
close_run() {
	restore_terminal
	[ -n "$work" ] || return 0
	ignore_signals
	trap '' PIPE
	[ -z "$lifeguard" ] || kill -KILL "$lifeguard" 2>/dev/null
	close_connections
	rm -rf "$work"
}

# close_connections: closes them ten at a time.
close_connections() {
	set +f
	set -- "$work"/*.ssh
	set -f
	closers=''
	for socket; do
		shift
		close_socket "$socket" &
		closers="$closers $!"
		[ $(($# % 10)) -eq 0 ] || continue
		for closer in $closers; do wait "$closer"; done
		closers=''
	done
}

# show_outline: prints the layers, and the steps that each node may get.
show_outline() {
	cat "$work/layers"
	show_waves
	case $goal:$reboot in
	reboot:*) outline=$goal_outline ;;
	*:all) outline="copy, set profile, activate for $goal, reboot, verify" ;;
	*:if-needed) outline="copy, set profile, activate, reboot if needed, verify" ;;
	*) outline=$goal_outline ;;
	esac
	say "Steps, where a node needs them: $outline"
}

# ---- run/passwords.sh
# Where the passwords for sudo and doas come from. All are read before any connection.

reset_passwords() {
	terminal_settings=''
}

# ask_for_password CAUSE: asks once. waggle has asked already, and hands it over on descriptor 4.
ask_for_password() {
	recall password asked
	[ -z "$recalled" ] || return 0
	typed=''
	if [ "$password_pipe" = 4 ]; then
		IFS= read -r typed <&4
		exec 4<&-
	else
		{ terminal_settings=$(stty -g </dev/tty) && stty -echo </dev/tty; } 2>/dev/null ||
			refuse "$1 needs a terminal to ask on" "without one, set deployment.sudoPasswordCommand"
		printf 'Password for sudo on the nodes: ' >/dev/tty
		IFS= read -r typed </dev/tty
		restore_terminal
	fi
	[ -n "$typed" ] || refuse "no password was given"
	keep_password asked "$typed"
}

restore_terminal() {
	[ -z "$terminal_settings" ] || { stty "$terminal_settings" </dev/tty && say '' >/dev/tty; }
	terminal_settings=''
}

# fetch_passwords: runs each sudoPasswordCommand that this run may need, once, and asks for interactiveSudo.
fetch_passwords() {
	# shellcheck disable=SC1091
	[ ! -s "$work/passwords" ] || . "$work/passwords"
}

# fetch_password NUMBER NODE COMMAND...: one line of that file. The password is the first line of the output.
fetch_password() {
	password_source=$1 password_node=$2
	shift 2
	recall password "$password_source"
	[ -z "$recalled" ] || return 0
	# shellcheck disable=SC2016
	typed=$(restore_locale && as_user /bin/sh -c 'exec "$@"' sudoPasswordCommand "$@" </dev/null) ||
		refuse "$password_node: deployment.sudoPasswordCommand exited $?"
	typed=${typed%%"$newline"*}
	typed=${typed%"$carriage_return"}
	[ -n "$typed" ] || refuse "$password_node: deployment.sudoPasswordCommand printed no password" "it has to be the first line of the output"
	keep_password "$password_source" "$typed"
}

# ---- run/recheck.sh
# The run's last look at the nodes that it has finished. Another deploy may have changed one
# since, and two deploys that overtake each other can leave a cluster split between versions.

# recheck_nodes: looks at those that ended at least a second or two ago.
recheck_nodes() {
	goal_has changes && [ -n "$begun_nodes" ] && [ -z "$breaking_off$local_run" ] || return 0
	read_seconds
	while read -r finished; do
		! read -r finished_at <"$work/$finished.judged" || [ $((seconds - finished_at)) -lt 2 ] || say "$finished"
	done 2>/dev/null <"$work/selected" >"$work/finished" || return 0
	start_again
	run_pool recheck "$work/finished"
}

# ---- run/reports.sh
# The files of --report, --joblog and --events, before the run.

# open_reports: refuses now, rather than after a change, if one cannot be written.
open_reports() {
	open_journal
	if [ -n "$events" ]; then
		(: >"$events") 2>/dev/null || refuse "--events: cannot write $events"
		record_start
	fi
	[ -z "$dry_run" ] || return 0
	if [ -n "$report" ]; then
		[ ! -e "$report" ] || [ -f "$report" ] || refuse "--report: $report is not a regular file"
		(: >"$report.$run_id") 2>/dev/null || refuse "--report: cannot write $report"
		rm -f -- "$report.$run_id"
	fi
	[ -z "$joblog" ] || (: >>"$joblog") 2>/dev/null || refuse "--joblog: cannot write $joblog"
}

record_start() {
	[ -n "$events" ] || return 0
	IFS= read -r layers <"$work/layers.json"
	record_event start "\"goal\":\"$goal\",${undo:+\"rollback\":true,}\"layers\":$layers"
}

# begin_reports: replaces the files of an earlier run, once this one is sure to start.
begin_reports() {
	# A rollback's retry needs the report that this run replaces.
	# shellcheck disable=SC3013
	if [ -n "$undo_report" ] && [ -n "$report" ] && [ "$undo_report" -ef "$report" ]; then
		cat "$work/earlier" >"$report.undone" || refuse "cannot write $report.undone"
		retry_with --rollback "$report.undone"
	elif [ -z "$undo$local_run" ] && [ -n "$report" ] && goal_has changes && goal_has systems; then
		retry_with --resume "$report"
	fi
	write_report
	[ -z "$joblog" ] ||
		printf 'Seq\tHost\tStarttime\tJobRuntime\tSend\tReceive\tExitval\tSignal\tCommand\n' >"$joblog"
}

# ---- run/self.sh
# The deployer itself. It may be one of the nodes, known by its boot id, and is
# never rebooted under the run.

# know_self: sets own_boot, holder to what another deploy is told of this one, and what the
# nodes' histories say of it. A run that brings nothing from the hive has no commit.
know_self() {
	own_boot=''
	[ ! -r /proc/sys/kernel/random/boot_id ] || read -r own_boot </proc/sys/kernel/random/boot_id
	flatten "${USER:-$(id -un 2>/dev/null || id -u)}@$(uname -n)"
	author=$flat began=$(date -u '+%Y-%m-%dT%H:%M:%S.%N')
	began_day=${began%T*} began_time=${began#*T} fraction=${began#*.}
	holder="$author, process $$, since $began_day ${began_time%.*} UTC"
	case $fraction in [0-9][0-9][0-9]*) fraction=${fraction%"${fraction#???}"} ;; *) fraction=000 ;; esac
	began=${began%.*}.${fraction}Z commit=''
	if goal_has keys && may_replace_keys; then flatten "$revision" && commit=$flat; fi
	flatten "$message_text"
	[ -n "$flat" ] || ! goal_has rolls || flatten "$(eval "printf '%s ' $exec_command" | head -c "$longest_note")"
	note=${flat% }
}

# check_own_reboot: refuses a run in which nodes wait for this machine's reboot.
# Only a NixOS machine looks for itself, and only among nodes that may be such.
check_own_reboot() {
	[ -e /run/current-system ] && [ -s "$work/awaited-reboots" ] || return 0
	[ -n "$confirm$plan_id" ] || run_pool survey "$work/awaited-reboots"
	[ -z "$interrupted" ] || exit "$interrupted"
	[ -s "$work/self" ] || return 0
	[ -z "$plan_id" ] || refuse "this plan reboots the machine that runs it, and other nodes wait for that" "apply it from another machine"
	run_awk text select self -- "$work/self" "$work/names" >&2
	exit 2
}

# ---- run/settings.sh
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

# ---- run/store.sh
# The deployer's store: the systems are there, and stay there, before any
# connection is made.

# secure_store: fetches or refuses what the selected nodes need, and roots it.
# $work/needs has a line "PATH KIND NODE" for each system, derivation and tool.
secure_store() {
	if goal_has systems; then
		cat "$work/needs"
	else
		grep '^[^ ]* tool ' "$work/needs"
	fi | awk '!seen[$1]++ { print $1 }' >"$work/paths"
	[ -z "$in_bundle" ] || verify_bundle
	[ -s "$work/paths" ] || return 0
	need_tools nix-store
	# Most often all is there, and then rooting it shows that.
	root_paths --option substitute false 2>/dev/null && return

	list_absent
	if [ -s "$work/absent" ]; then
		if [ -n "$in_bundle" ]; then
			import_bundle
		elif [ -n "$substitute" ]; then
			grep -v '\.drv$' "$work/absent" | xargs nix-store --realise --keep-going >/dev/null
		fi
		list_absent
		[ ! -s "$work/absent" ] || refuse_absent
	fi
	root_paths || refuse "cannot protect the systems from garbage collection"
}

# list_absent: writes the paths that the store lacks to $work/absent.
list_absent() {
	xargs nix-store --check-validity --print-invalid <"$work/paths" >"$work/absent" ||
		refuse "cannot read this machine's Nix store"
}

# refuse_absent: names what is absent, and the command that builds it.
refuse_absent() {
	run_awk text select absent -- "$work/absent" "$work/needs" >&2
	exit 2
}

# root_paths [NIX-OPTION...]: gives each path a garbage-collector root in the workspace. Realising
# a derivation would build it, so those are rooted by instantiating them.
root_paths() {
	if grep -v '\.drv$' "$work/paths" >"$work/outputs"; then
		# shellcheck disable=SC2016
		xargs sh -c 'exec nix-store --realise --indirect --add-root "$0.$$" "$@"' "$work/root" "$@" \
			<"$work/outputs" >/dev/null || return
	fi
	grep '\.drv$' "$work/paths" >"$work/derivations" || return 0
	nix-instantiate --indirect --add-root "$work/root" --option pure-eval false --option restrict-eval false \
		--argstr list "$work/derivations" --expr \
		'{ list }: with builtins; map import (filter (p: isString p && p != "") (split "\n" (readFile list)))' >/dev/null
}

# ---- run/summary.sh
# The closing summary, and the logs of the nodes that failed.

# summarise: prints the summary, and sets exit_status.
summarise() {
	write_report
	exit_status=0
	[ "$ended_count" -eq "$selected_count" ] && [ ! -s "$work/unread" ] && [ -z "$failed_run" ] || exit_status=1
	exit_status=${interrupted:-$exit_status}

	logs=''
	[ "$failures" -eq 0 ] || open_logs 2>/dev/null
	export WAGGLE_LOGS="$logs" WAGGLE_RETRY_WHOLE="$plan_id$local_run" WAGGLE_RETRY_END="${exec_command:+ --$exec_command}"
	print_journal | (
		! is_to_be_undone || export WAGGLE_NO_RETRY=yes
		[ "$failures" -eq 0 ] || [ -z "$begun_nodes" ] || [ -n "$undo_on_failure$local_run" ] || ! is_hives_system || export WAGGLE_MAY_UNDO=yes
		export WAGGLE_FAILED_RUN="$failed_run"
		run_awk text select summary --
	)
}

# open_logs: sets logs to a new folder for the logs of failed nodes, if one can be
# made. Those of the last 20 such runs are kept.
open_logs() {
	[ -n "${XDG_STATE_HOME-}${HOME-}" ] || return 0
	log_folder=${XDG_STATE_HOME:-$HOME/.local/state}/waggle/logs
	set +f
	set -- "$log_folder"/[0-9]*Z-*
	set -f
	while [ $# -ge 20 ]; do rm -rf -- "$1" && shift || return 0; done
	logs=$log_folder/$(date -u +%Y%m%dT%H%M%SZ)-$run_id
	(umask 077 && mkdir -p -- "$logs") || logs=''
}

# ---- run/survey.sh
# The survey: looking at every node without changing any. It serves --dry-run,
# --confirm, and the checks for a stale plan and for the deployer's own reboot.

# survey: looks, and refuses a stale plan.
survey() {
	say "Looking at the nodes" >&2
	run_pool survey "$work/selected"
	find_held_nodes
	[ -z "$interrupted" ] || exit "$interrupted"
	[ -z "$stopping" ] || exit 2
	while read -r surveyed; do
		load_node "$surveyed"
		[ -s "$job.preview" ] || refuse "$node_label: the look at this node was cut short"
		[ -e "$job.look" ] || continue
		IFS= read -r look <"$job.look"
		if [ -s "$job.held" ] && IFS= read -r hold <"$job.held"; then
			to_json "$hold"
			look="${look%?},\"held\":$json}"
		fi
		record_event look "\"node\":$node_json,\"look\":$look"
	done <"$work/selected"
	[ -z "$events" ] || [ ! -e "$work/warnings" ] || while IFS= read -r warning_line; do
		to_json "$warning_line"
		record_event warning "\"text\":$json"
	done <"$work/warnings"
	if [ -s "$work/stale" ]; then
		sed 's/^/error: /' "$work/stale" >&2
		say "hint: no node was changed; make a new plan" >&2
		exit 2
	fi
}

# show_preview: prints what the survey found, layer by layer.
show_preview() {
	show_waves | run_awk text goals preview -- "$work/names" is_note=1 -
}

# ask_to_go_on: refuses unless the user agrees.
ask_to_go_on() {
	is_agreed "Take these steps?" || refuse "not confirmed; no node was changed"
}

# is_agreed QUESTION
is_agreed() {
	printf '%s [y/N] ' "$1" >&2
	read -r consent || consent=''
	case $consent in [Yy] | [Yy][Ee][Ss]) ;; *) return 1 ;; esac
}

# refuse_conflicts: a rollback that one node would refuse begins on none.
refuse_conflicts() {
	[ -s "$work/conflicts" ] || return 0
	cat "$work/conflicts" >&2
	say "hint: no node was changed; to leave one out, add --on and --${undoes% *} ${undoes#* }" >&2
	exit 2
}

# find_held_nodes: leaves in V.held why a limit would hold that node back.
find_held_nodes() {
	[ -s "$work/limited" ] || return 0
	while read -r surveyed; do
		load_node "$surveyed"
		for weighed in $node_limits; do say "$weighed"; done
	done <"$work/limited" | sort -u | while read -r weighed; do
		load_limit "$weighed"
		say "$limit_members"
	done | tr ' ' '\n' | sort -u >"$work/members"
	run_pool standing "$work/members"
	while read -r surveyed; do
		load_node "$surveyed"
		explain_hold >"$job.held"
	done <"$work/limited"
}

# ---- run/undoing.sh
# Undoing a run by the nodes' histories. The nodes are selected twice: once to read those, and
# then, in a new workspace and in reverse order, the ones that have to go back.

# reset_undoing: sets undoes, which is what a rollback writes into the histories.
reset_undoing() {
	undoes=${undo_report:+report}
}

# plan_rollback: selects the nodes of the goal rollback, or refuses.
plan_rollback() {
	adopt_goal history "$reboot"
	select_nodes
	load_node_programs
	secure_store
	fetch_passwords
	choose_undoing "$work/selected"
	retry_with "--${undoes% *}" "${undoes#* }"
	turn_round
}

# is_to_be_undone: whether --rollback-on-failure has work to do. A run that nobody is
# waiting for any more begins no rollback.
is_to_be_undone() {
	[ -n "$undo_on_failure" ] && [ "$failures" -gt 0 ] && [ -n "$begun_nodes" ] && [ -z "$breaking_off" ]
}

# take_run_back: for --rollback-on-failure. It returns once the nodes are selected.
take_run_back() {
	say "${newline}Taking back every node that this run has changed" >&2
	trap_signals
	note_changes_made
	carry_journal
	turn_to_undoing "$run_id"
	start_again
	adopt_goal history "$reboot"
	say "$begun_nodes" | grep . | sort -nu >"$work/begun" || refuse "cannot write to $work"
	choose_undoing "$work/begun"
	turn_round
	reset_pool
	reset_results
	record_start
}

# choose_undoing FILE: reads the histories of the nodes that it lists, and sets undoes. Exits
# if there is nothing to do.
choose_undoing() {
	inspect_nodes "$1"
	(
		export WAGGLE_CHOICE="$undo_choice" WAGGLE_MAY_REBOOT=yes
		! was_given --no-reboot || WAGGLE_MAY_REBOOT=''
		run_awk text goals history undoing -- "$1"
	) >&2 && read -r undoes <"$work/undoes" || exit "$refusal_status"
	[ ! -s "$work/undoing" ] || return 0
	say "No selected node that answers has anything to take back."
	[ ! -s "$work/warnings" ] || sed 's/^/warning: /' "$work/warnings" >&2
	[ -s "$work/unread" ] || [ -n "$under_way" ] || exit 0
	[ -z "$under_way" ] || record_event finish '"exit":1'
	exit 1
}

# turn_round: selects the nodes that go back, as a new run.
turn_round() {
	read_workspace=$work
	close_connections
	open_run
	for carried in undoing unread warnings; do
		mv "$read_workspace/$carried" "$work" || { rm -rf "$read_workspace" && refuse "cannot write to $work"; }
	done
	[ ! -e "$read_workspace/refused" ] || mv "$read_workspace/refused" "$work"
	rm -rf "$read_workspace"
	adopt_goal switch "$reboot"
	know_self
	select_nodes
	load_node_programs
}

# ---- run/usage.sh
# The script's help.

# usage: prints the help.
usage() {
	cat <<'END-OF-USAGE'
Deploys the nodes listed at the top of this file, in dependency order.

Usage: deploy [GOAL] [FLAG...]
       deploy rollback [--to RUN | --run RUN] [FLAG...]
       deploy reboot [--if-needed] [FLAG...]
       deploy exec [--ordered | --rolling] [FLAG...] -- COMMAND...
       deploy ssh NODE [--tty] [-- COMMAND...]
       deploy status, deploy history    (as lines of JSON; waggle draws tables)

Goals: switch (the default), boot, test, dry-activate, push, keys

      --on SELECTOR        only these nodes: names, globs, @tags and !exclusions
      --reboot             reboot every node; makes boot the default goal
      --reboot-if-needed   reboot the nodes that need it, and switch the rest
  -p, --parallel N         at most N nodes at once (10; 0 is no limit)
      --eager              start a node once its own dependencies are done
      --halt soon,fail=N   start no more nodes once N, or N%, have failed
      --push-first         copy to every reachable node before any is changed
      --waves 1,25%,100%   deploy in batches, and stop at a failure
      --canary SELECTOR    the first batch: these nodes, and those they wait for
      --soak 10m           keep checking each batch before the next one starts
      --rollback-on-failure
                           after a failure, roll back every changed node
  -m, --message TEXT       a note for the nodes' history
      --allow-unreachable SELECTOR
                           these nodes may be offline without failing the run
      --ignore-limit SELECTOR
                           change these nodes even beyond maxUnavailable
      --resume REPORT      finish the report's run, without repeating reboots
      --rollback REPORT    undo the report's run, dependents first
      --dry-run            look at the nodes and show the steps; change nothing
      --confirm            show the steps, and ask before taking them
      --force              activate even if unchanged, or unsafe without a reboot
      --force-replace-unknown-profiles
                           override deployment.replaceUnknownProfiles = false
      --take-over          deploy to a machine that belongs to another node
      --specialisation NAME
                           switch to, or test, that specialisation of each system
      --no-specialisation  run the base system, whatever the hive says
      --install-bootloader install the boot loader anew, even if nothing else changes
      --ask-sudo-password  ask once for the password of sudo or doas on the nodes
      --no-keys            upload no keys
      --prune-keys         remove the keys that the hive no longer has
      --keys-dir DIR       take keys from DIR/NODE/KEY where there is such a file
      --hive-dir DIR       the hive's folder, for keys, hooks and checks (.)
      --no-substitute      ask no binary cache, here or on the nodes
      --no-gzip            compress neither connections nor copies
      --no-delta           send whole paths, and keep no systems for later deltas
      --report FILE        write each node's result as JSON
      --joblog FILE        write each node's times, as GNU parallel does
      --events FILE        write progress as lines of JSON
  -v, --verbose            also show logins and copied paths
  -h, --help               show this

Flags that were compiled in are undone by --no-reboot, --no-eager, --no-force,
--no-push-first, --no-waves, --no-rollback-on-failure, --no-prune-keys and
--halt never. WAGGLE_REVISION names the commit for the nodes' history.

Exit status: 0 all done, 1 some node is not, 2 refused with nothing changed,
130 or 143 interrupted.

Example: deploy --on @routers,@servers --reboot
END-OF-USAGE
}

# nearest_in_usage WORD: prints a hint that names the nearest flag or goal.
nearest_in_usage() {
	usage | WAGGLE_TEXT=$1 awk "$(text_of_text_awk && text_of_select_awk && text_of_suggest_awk)"
}

# ---- run/waves.sh
# Waves: the deploy goes batch by batch, and a batch must stay well before the next one starts.

# deploy_waves: deploys the selected nodes. After a stop, each wave's nodes are recorded as skipped.
deploy_waves() {
	wave=1 waved_count=0 reached_before=0 opening=$work/first
	while :; do
		[ "$wave_count" -eq 1 ] || [ -n "$stopping" ] || announce_wave
		reached_before=$reached_count
		run_pool deploy "$opening"
		[ "$wave" -lt "$wave_count" ] || return 0
		[ -n "$stopping" ] || close_wave
		wave=$((wave + 1)) opening=$work/$wave.gate
	done
}

announce_wave() {
	say "Wave $wave of $wave_count" >&2
	record_event wave "\"wave\":$wave"
}

# close_wave: stops the run, unless the wave has shown that the next one may start.
close_wave() {
	read -r wave_nodes <"$work/$wave.wave" || { stop_starting "cannot read $work" && return; }
	for _ in $wave_nodes; do waved_count=$((waved_count + 1)); done
	if [ "$ended_count" -ne "$waved_count" ]; then
		stop_starting "wave $wave is not done"
	elif [ "$reached_count" -eq "$reached_before" ]; then
		stop_starting "every node of wave $wave is offline, so it has shown nothing"
	elif [ -n "$soak" ]; then
		soak_waves
	fi
	[ -n "$stopping" ] || [ -z "$confirm" ] || is_agreed "Go on with wave $((wave + 1)) of $wave_count?" ||
		stop_starting "wave $((wave + 1)) was not confirmed"
}

# soak_waves: checks the nodes of every wave so far, in rounds. The last round begins when the time is over.
soak_waves() {
	for soaked in $wave_nodes; do
		load_result "$soaked"
		case $result in done | unchanged) say "$soaked" >>"$work/soaking" || { stop_starting "cannot write to $work" && return; } ;; esac
	done
	read_duration "$soak"
	say "Soaking wave $wave for $soak" >&2
	record_event soak "\"wave\":$wave,\"seconds\":$duration"
	set_deadline "$duration"
	soak_deadline=$deadline is_last_round=''
	while soak_once && [ -z "$is_last_round" ]; do
		! time_left "$soak_deadline" || pause_soak $((left < 5 ? left : 5))
		time_left "$soak_deadline" || is_last_round=yes
	done
	record_event soaked "\"wave\":$wave"
}

# soak_once: one round. Fails if the run has to stop.
soak_once() {
	[ -z "$stopping" ] || return 1
	while read -r soaked; do
		[ ! -e "$work/$soaked.soaked" ] || : >"$work/$soaked.soaked"
	done <"$work/soaking"
	run_pool soak "$work/soaking"
	[ -z "$stopping" ] || return 1
	while read -r soaked; do
		IFS= read -r soak_finding 2>/dev/null <"$work/$soaked.soaked" || soak_finding="the look at it was cut short"
		[ "$soak_finding" != well ] || continue
		stop_starting "wave $wave has not stayed well"
		load_result "$soaked"
		record_sickness "$soak_finding"
	done <"$work/soaking"
	[ -z "$stopping" ]
}

# pause_soak SECONDS: a signal ends the pause.
pause_soak() {
	sleep "$1" >/dev/null 2>&1 &
	wait "$!" || kill -KILL "$!" 2>/dev/null
}

# show_waves: prints them, and what happens between them.
show_waves() {
	[ ! -e "$work/waves" ] || cat "$work/waves"
	[ -z "$soak" ] || [ "$wave_count" -eq 1 ] || say "Each wave but the last must stay well for $soak."
	[ -z "$undo_on_failure" ] || say "A failure takes back every node that the run has changed."
}

# ---- schedule/journal.sh
# The journal of results, and the report, events and job log that are written from them.

open_journal() {
	unwritten='' failed_run='' report_head="\"goal\":\"$goal\",\"reboot\":\"${reboot:-none}\",${undo:+\"rollback\":true,}"
	: >>"$work/journal"
}

# carry_journal: keeps the entries in memory, for the rollback that follows a failure. The
# report stays this run's, and that rollback amends it.
carry_journal() {
	unwritten=$(print_journal) failed_run=$run_id
}

# record_event EVENT MEMBERS: adds a line to --events.
record_event() {
	[ -z "$events" ] || say "{\"version\":1,\"event\":\"$1\",$2}" >>"$events"
}

# make_entry: sets entry to the loaded result as JSON. Where earlier runs have changed
# the node, it keeps the system that the first of them found.
make_entry() {
	entry=''
	[ -n "$report$events" ] || return 0
	entry="{\"status\":\"$result\""
	case $result in done | unchanged) ;; *) add_member step "$result_step" && add_member cause "$result_cause" ;; esac
	add_member hint "$result_hint"
	add_member system "$node_system"
	add_member previousSystem "${node_earlier_system:-$result_old_system}"
	add_member previousProfile "${node_earlier_profile:-$result_old_profile}"
	add_member rebootPending "$result_pending"
	[ "$node_reader" = user ] || add_member profile "$node_profile"
	add_list steps "$result_steps"
	[ -z "$result_ended" ] || [ ! -s "$job.sent" ] || entry=$entry$(run_awk tally -- "$job.sent")
	given=$node_earlier_systems
	[ -z "$result_continued" ] || is_among "$node_system" "$given" || given="$given $node_system"
	[ -z "$given" ] || add_list earlierSystems "$given"
	if [ -n "$result_blocker" ]; then
		own_vertex=$node
		load_node "$result_blocker"
		entry="$entry,\"blockedBy\":$node_json"
		load_node "$own_vertex"
	fi
	entry="$entry${result_owes:+,\"hooksOwed\":true}${result_ended:+,\"started\":$result_started,\"ended\":$result_ended}}"
}

# add_member NAME TEXT: adds a string to entry, unless it is empty.
add_member() {
	[ -n "$2" ] || return 0
	to_json "$2"
	entry="$entry,\"$1\":$json"
}

# add_list NAME WORDS: adds a list of plain words to entry.
add_list() {
	listed=''
	for item in $2; do listed="$listed,\"$item\""; done
	entry="$entry,\"$1\":[${listed#,}]"
}

# add_to_journal FIELDS: adds a line, of which the last for a node counts. Only a whole
# one ends in the run's id. What the disk does not take is kept here, and tried again.
add_to_journal() {
	unwritten=$unwritten$newline$1${tab}run-$run_id
	! say "$unwritten" 2>/dev/null >>"$work/journal" || unwritten=''
}

print_journal() {
	cat "$work/journal" 2>/dev/null
	say "$unwritten"
}

# write_report: replaces --report with the results so far.
write_report() {
	[ -n "$report" ] || return 0
	entries=$(print_journal | run_awk report -- "failed_run=run-$failed_run") &&
		say "{\"version\":1,$report_head\"nodes\":{$newline$entries$newline}}" \
			2>/dev/null >"$report.$run_id" && mv -f -- "$report.$run_id" "$report" && return
	rm -f -- "$report.$run_id"
	say "warning: cannot write $report" >&2
	return 1
}

# log_job: adds the loaded result to --joblog. The leading 1 keeps milliseconds
# from being read as octal.
log_job() {
	spent=$(((${result_ended%.*} - ${result_started%.*}) * 1000 + 1${result_ended#*.} - 1${result_started#*.}))
	[ "$spent" -ge 0 ] || spent=0
	case $result in done | unchanged) exit_value=0 ;; *) exit_value=1 ;; esac
	printf '%s\t%s\t%s\t%d.%03d\t0\t0\t%s\t0\t%s\n' "$node" "$node_label" "$result_started" \
		$((spent / 1000)) $((spent % 1000)) "$exit_value" "$goal" >>"$joblog"
}

# ---- schedule/limits.sh
# Limits (deployment.maxUnavailable), in the scheduler: members take turns, and each job
# is told what the run knows of the others. standing.sh then weighs the limit.
# The profiles of one machine take turns as if they had a limit of one, which no job weighs.

# open_limits: sets the lists of members that have asked for their turn and not ended,
# that have failed, and that have failed after their change began.
open_limits() {
	turn_takers='' failed_members='' broken_members='' deferred='' members_ended=0
}

# take_places VERTEX LIMITS: takes a place in each limit, or waits for one.
take_places() {
	for place in $2; do
		load_limit "$place"
		recall held "$place" 0
		[ "$recalled" -ge "$limit_most" ] || continue
		extend waiting "$place" " $1"
		return 1
	done
	for place in $2; do count_place "$place" 1; done
}

# count_place LIMIT 1|-1
count_place() {
	recall held "$1" 0
	remember held "$1" $((recalled + $2))
}

# give_turn VERTEX: answers a job that holds its node's lock, and is about to look at the others.
give_turn() {
	without "$1" "$turn_takers"
	remember ended_before "$1" "$members_ended"
	remember company "$1" "$remaining"
	turn_takers="$remaining $1"
	answer_job "$1" "$remaining:$failed_members:$broken_members"
}

# leave_places VERTEX: frees the places of a job whose result is loaded. Fails if the job
# was deferred: it gets another turn once some other member has ended, which may have
# been the repair that it needs.
leave_places() {
	[ -n "$node_limits$node_turn" ] || return 0
	without "$1" "$turn_takers"
	turn_takers=$remaining
	for place in $node_limits $node_turn; do
		count_place "$place" -1
		recall waiting "$place"
		forget "$place" waiting
		requeue "$recalled"
	done
	case $result in
	deferred)
		recall ended_before "$1"
		if [ "$recalled" -eq "$members_ended" ]; then deferred="$deferred $1"; else requeue "$1"; fi
		record_event wait "\"node\":$node_json"
		return 1
		;;
	done | unchanged | skipped) ;;
	*) if [ -n "$result_recorded" ]; then broken_members="$broken_members $1"; else failed_members="$failed_members $1"; fi ;;
	esac
	forget "$1" ended_before company
	members_ended=$((members_ended + 1))
	requeue "$deferred"
	deferred=''
}

# settle_deferred: when nothing else can run, gives a turn to a deferred node that had
# to count another's, or else skips them all. Fails if there are none.
settle_deferred() {
	[ -n "$deferred" ] || return 1
	for held_node in $deferred; do
		recall company "$held_node"
		[ -n "$recalled" ] || continue
		without "$held_node" "$deferred"
		deferred=$remaining
		requeue "$held_node"
		return 0
	done
	for held_node in $deferred; do
		load_result "$held_node"
		record_skip "$result_cause" "$result_blocker"
		release "$held_node" "${result_blocker:-$held_node}"
	done
	deferred=''
}

# ---- schedule/output.sh
# Output: the nodes' lines. The scheduler alone prints them, so that they stay whole.

# show_line TEXT: prints a node's tagged line.
show_line() {
	show say "$1"
}

# show_batch FILE: prints a file of such lines, and removes it.
show_batch() {
	show print_batch "$1"
	rm -f "$1"
}

print_batch() {
	(ignore_signals && exec cat "$1") || { break_off "the output was closed" && return 1; }
}

# show FUNCTION ARGUMENT: has that print where the nodes' lines belong. What exec prints is
# its result, and once nobody reads that, its commands are left.
show() {
	if goal_has command; then
		"$1" "$2" 2>/dev/null || [ -e "$work/abandoned" ] || abandon_jobs
	elif [ "$pool" = deploy ] || [ "$pool" = push ] || [ -n "$verbose" ]; then
		"$1" "$2" >&2
	fi
}

# ---- schedule/places.sh
# Places under --parallel. A node that is away for its reboot keeps its place, but lets one
# more job start early. That job logs in and copies, and waits for a place before it takes a lock.

open_places() {
	early_jobs='' early_count=0 away_jobs='' away_count=0 starts_early=''
}

has_room() {
	has_place || [ "$early_count" -lt "$away_count" ]
}

has_place() {
	[ "$parallel" -eq 0 ] || [ $((running - early_count)) -lt "$parallel" ]
}

# choose_place VERTEX: sets starts_early for a job that is about to start.
choose_place() {
	starts_early=''
	has_place || starts_early=yes early_jobs="${early_jobs:+$early_jobs }$1" early_count=$((early_count + 1))
}

# note_away VERTEX: that node is rebooting.
note_away() {
	is_among "$1" "$away_jobs" || away_jobs="$away_jobs $1" away_count=$((away_count + 1))
}

# note_place VERTEX: answers an early job once it has a place, with any reason why it may not go on.
note_place() {
	if is_among "$1" "$early_jobs"; then remember asking "$1" yes; else answer_job "$1" "$stopping"; fi
}

# free_place VERTEX: gives the place of a job that has ended to the first early one.
free_place() {
	if is_among "$1" "$away_jobs"; then
		without "$1" "$away_jobs"
		away_jobs=$remaining away_count=$((away_count - 1))
	fi
	[ -n "$early_jobs" ] || return 0
	placed=$1
	is_among "$1" "$early_jobs" || placed=${early_jobs%% *}
	without "$placed" "$early_jobs"
	early_jobs=$remaining early_count=$((early_count - 1))
	recall asking "$placed"
	forget "$placed" asking
	[ -z "$recalled" ] || answer_job "$placed" "$stopping"
}

# ---- schedule/pool.sh
# Scheduling: a pool of jobs over the graph that order.awk wrote.
#
# Nodes, groups and the barriers between layers are all vertices, known by
# number. V.edges holds a vertex's kind, how many vertices it waits for, its rank
# and its limits, and on a second line those that wait for it. What changes
# during the run is kept in variables, which a full disk cannot lose, and only for as long
# as it is needed, because each one makes every fork slower.

reset_pool() {
	pool='' failures=0 begun_nodes=''
	open_places
}

# run_pool POOL FIRST: runs POOL_node for each node, starting with the vertices
# listed in the file FIRST. Only the pool "deploy" follows edges.
run_pool() {
	exec 3<>"$work/pipe" 4<"$2"
	running=0 top_rank=0 pool=$1
	open_limits
	open_places
	while :; do
		while has_room && next_vertex; do
			dispatch "$vertex"
		done
		if [ "$running" -eq 0 ]; then
			settle_deferred || break
		elif read_message <&3; then
			receive "${message%% *}" "${message#* }"
		fi
	done
	pool=''
	exec 3<&- 4<&-
}

# enqueue VERTEX RANK: notes that a vertex waits for nothing more. Under --eager,
# one that has a chain behind it ranks above 0, and the longest goes first.
enqueue() {
	extend ready "$2" "$1 "
	[ "$2" -le "$top_rank" ] || top_rank=$2
}

# next_vertex: sets vertex to the one that goes next, if any is ready.
next_vertex() {
	while :; do
		if [ "$top_rank" -eq 0 ] && read -r vertex <&4; then return 0; fi
		recall ready "$top_rank"
		[ -z "$recalled" ] || break
		[ "$top_rank" -gt 0 ] || return 1
		top_rank=$((top_rank - 1))
	done
	vertex=${recalled%% *}
	remember ready "$top_rank" "${recalled#"$vertex "}"
}

# dispatch VERTEX: starts a vertex that waits for nothing more, or passes over it.
dispatch() {
	if [ "$pool" != deploy ]; then
		[ -n "$stopping" ] || launch "$1"
		return
	fi
	read -r kind _ _ limits <"$work/$1.edges"
	recall blocked "$1"
	blocked_by=$recalled
	forget "$1" blocked
	if [ "$kind" != node ]; then
		[ "$kind" != barrier ] || blocked_by=''
		release "$1" "$blocked_by"
	elif [ -n "$blocked_by$stopping" ]; then
		record_skipped "$1" "$blocked_by"
		release "$1" "$blocked_by"
	elif take_places "$1" "$limits"; then
		launch "$1"
	fi
}

# launch VERTEX: starts a node's job.
launch() {
	choose_place "$1"
	running=$((running + 1))
	[ "$pool" != deploy ] || forget "$1" told
	start_job "$1" </dev/null >/dev/null 2>&1 &
	remember process "$1" "$!"
}

# release VERTEX BLOCKER [changed]: tells those that wait for VERTEX that it has
# ended. BLOCKER is the node whose failure holds them back, or empty.
release() {
	{ read -r _ && read -r waiters; } <"$work/$1.edges"
	for waiter in $waiters; do
		[ -z "$2" ] || { recall blocked "$waiter" "$2" && remember blocked "$waiter" "$recalled"; }
		[ $# -lt 3 ] || say "$1" >>"$work/$waiter.changed"
		read -r _ awaited rank _ <"$work/$waiter.edges"
		if [ "$awaited" -gt 1 ]; then
			recall arrived "$waiter" 0
			remember arrived "$waiter" $((recalled + 1))
			[ $((recalled + 1)) -eq "$awaited" ] || continue
			forget "$waiter" arrived
		fi
		enqueue "$waiter" "$rank"
	done
}

# receive KIND TEXT: acts on a job's message.
receive() {
	case $1 in
	line) show_line "$2" ;;
	notice) say "$2" >&2 ;;
	long)
		IFS= read -r long_line <"$work/$2"
		show_line "$long_line"
		;;
	batch) show_batch "$work/$2" ;;
	progress) record_progress "$2" ;;
	away | place) "note_$1" "$2" ;;
	step) record_step "${2% *}" "${2#* }" ;;
	piece) extend pieces "${2%% *}" "${2#* }" ;;
	result)
		recall pieces "${2%% *}"
		remember told "${2%% *}" "$recalled${2#* }"
		forget "${2%% *}" pieces
		;;
	turn) give_turn "$2" ;;
	begin) let_begin "$2" ;;
	end)
		running=$((running - 1))
		# The shell remembers a job until it is waited for, and so would grow.
		recall process "$2"
		wait "$recalled"
		forget "$2" process
		[ "$pool" != deploy ] || end_node "$2"
		free_place "$2"
		;;
	esac
}

# let_begin VERTEX: answers a job that is about to change its node, with the reason why it
# may not. The report holds the node first, so that a rollback knows of it whatever follows.
let_begin() {
	if [ -n "$breaking_off" ]; then
		answer_job "$1" "$breaking_off"
	elif record_beginning "$1"; then
		begun_nodes=$begun_nodes$1$newline
		answer_job "$1" ''
	else
		answer_job "$1" "the report cannot be written"
	fi
}

# end_node VERTEX: takes a job's result. Only "done" and "unchanged" release its dependents.
end_node() {
	load_result "$1"
	if [ -z "$result_ended" ]; then
		amend_result unknown "its worker was killed"
		kill_child "$job.child"
	fi
	leave_places "$1" || return 0
	record_end
	write_report
	[ -n "$accepted" ] || [ "$result" = skipped ] || count_failure
	note_deployed
	case $result in
	done) release "$1" '' changed ;;
	unchanged) release "$1" '' ;;
	*) release "$1" "$1" ;;
	esac
}

# count_failure: stops the run when --halt says so.
count_failure() {
	failures=$((failures + 1))
	case $halt in
	never) return ;;
	first) stop_starting "the run stopped at a failure" && return ;;
	*%) [ $((failures * 100)) -ge $((${halt%\%} * selected_count)) ] || return 0 ;;
	*) [ "$failures" -ge "$halt" ] || return 0 ;;
	esac
	stop_starting "the run halted at --halt soon,fail=$halt"
}

# requeue VERTICES: gives those nodes another turn.
requeue() {
	for waiter in $1; do
		read -r _ _ rank _ <"$work/$waiter.edges"
		enqueue "$waiter" "$rank"
	done
}

# ---- schedule/results.sh
# Results: how each node has ended.

reset_results() {
	ended_count=0 reached_count=0 offline_nodes=''
}

# record_step VERTEX STEP: notes the step that a node has begun.
record_step() {
	[ "$pool" = deploy ] || return 0
	remember step "$1" "$2"
	[ -n "$events" ] || return 0
	load_node "$1"
	record_event step "\"node\":$node_json,\"step\":\"$2\""
}

# record_progress 'VERTEX BYTES TOTAL SECONDS': notes how much of a copy has arrived.
record_progress() {
	[ -n "$events" ] || return 0
	# shellcheck disable=SC2086 # numbers
	set -- $1
	for figure in "$2" "$3" "$4"; do case $figure in 0?* | *[!0-9]*) return 0 ;; esac; done
	load_node "$1"
	record_event copy "\"node\":$node_json,\"bytes\":$2,\"total\":$3,\"seconds\":$4"
}

# load_result VERTEX: loads a node, and the result that its job last told.
load_result() {
	load_node "$1"
	recall told "$1"
	eval "take_result $recalled"
	[ -n "$result_ended" ] || { recall step "$1" && result_step=$recalled; }
}

# take_result [WORD...]: sets the result_ values from what tell_result sends.
take_result() {
	result=${1-} result_cause=${2-} result_ended=${3-} result_started=${4-} result_step=${5-} result_hint=${6-}
	result_old_system=${7-} result_old_profile=${8-} result_steps=${9-} result_pending=${10-}
	result_owes=${11-$node_owes} result_recorded=${12-} result_continued=${13-} result_blocker=${14-}
}

# note_deployed: notes the system of a loaded result, if its node has that now.
note_deployed() {
	case $result in done | unchanged) [ -z "$node_system" ] || say "$node $node_system" 2>/dev/null >>"$work/deployed" ;; esac
}

# amend_result STATUS CAUSE
amend_result() {
	result=$1 result_cause=$2
}

# record_skipped VERTEX BLOCKER: records a node that gets no turn. Skipped nodes come
# in bursts, so the next job's end, or the run's, writes them to the report.
record_skipped() {
	skip_cause=$stopping
	[ -z "$2" ] || { load_node "$2" && skip_cause="$node_label is not done"; }
	forget "$1" told step
	load_result "$1"
	record_skip "$skip_cause" "$2"
}

# record_skip CAUSE BLOCKER: records the loaded node as skipped.
record_skip() {
	result=skipped result_step='' result_cause=$1 result_blocker=$2
	say "$node_label${tab}skipped: $1" >&2
	record_end
}

# record_sickness CAUSE: turns the loaded result, of a node that was done, into a failure.
record_sickness() {
	result=failed result_step=soak result_cause=$1 ended_count=$((ended_count - 1))
	say "$node_label${tab}failed: $1" >&2
	record_end
	write_report
	count_failure
}

# record_beginning VERTEX: puts a node whose change is about to begin into the report.
record_beginning() {
	[ -n "$report" ] || return 0
	load_result "$1"
	result_cause="the run has not seen its change end"
	make_entry
	add_to_journal "0$tab$node_json$tab$entry"
	write_report
}

# record_end: adds the loaded result to the journal and the events. Sets accepted unless
# it makes the run fail. A node that a limit held back has had a job, and so a time.
record_end() {
	accepted=''
	case $result:$node_may_be_offline:$result_ended in
	done:* | unchanged:*) accepted=yes reached_count=$((reached_count + 1)) ;;
	unreachable:yes:*) accepted=yes offline_nodes="$offline_nodes $node" ;;
	skipped:*:) [ -z "$result_blocker" ] || ! is_among "$result_blocker" "$offline_nodes" || accepted=yes ;;
	esac
	[ -z "$accepted" ] || ended_count=$((ended_count + 1))
	forget "$node" pieces step
	[ -n "$soak" ] || forget "$node" told
	make_entry
	record_event end "\"node\":$node_json,\"result\":$entry"
	add_to_journal "$node$tab$node_json$tab$entry$tab$result$tab$result_step$tab$result_blocker$tab$result_owes$tab$result_hint$tab$result_cause"
	[ -z "$joblog" ] || [ -z "$result_ended" ] || [ "$result" = skipped ] || log_job
}

# ---- schedule/signals.sh
# Signals: an interrupted run starts nothing new, and still tells how it ended.

# catch_signals: sets the traps. interrupted holds the exit status that a
# signal asks for, stopping the reason why no job starts, and breaking_off the
# reason why the jobs under way begin no change either.
catch_signals() {
	interrupted='' stopping='' breaking_off='' lifeguard='' under_way='' direct=0 relayed=0 heeded=0
	trap_signals
}

trap_signals() {
	trap 'direct=$((direct + 1)); on_signal 130' INT
	trap 'direct=$((direct + 1)); on_signal 143' TERM HUP
	# waggle passes on its own signals as these. Ctrl-C comes both ways, and counts once.
	trap 'relayed=$((relayed + 1)); on_signal 130' USR1
	trap 'relayed=$((relayed + 1)); on_signal 143' USR2
	trap 'break_off "the output was closed"' PIPE
	trap 'break_off "waggle was killed"; [ -n "$pool$under_way" ] || exit 143' ALRM
}

# note_under_way: nodes may change from here on, so no signal may cost the summary.
note_under_way() {
	under_way=yes
}

# start_again: lets jobs start after all, for what follows a run that a failure has stopped.
start_again() {
	stopping=$breaking_off
}

ignore_signals() {
	trap '' INT TERM HUP USR1 USR2 ALRM
}

# on_signal STATUS: the first signal lets changes under way finish, and the
# second leaves them to finish on their nodes.
on_signal() {
	[ "$direct" -gt "$heeded" ] || [ "$relayed" -gt "$heeded" ] || return 0
	heeded=$((heeded + 1))
	[ -n "$pool$under_way" ] || exit "$1"
	stopping="the run was interrupted" breaking_off="the run was interrupted"
	if [ -z "$interrupted" ] && [ "$pool" = deploy ]; then
		interrupted=$1
		say "Interrupted: waiting for the nodes under way. Interrupt again to leave at once." >&2
	else
		interrupted=${interrupted:-$1}
		abandon_jobs
	fi
}

# stop_starting REASON: no more jobs start.
stop_starting() {
	stopping=${stopping:-$1}
}

# break_off REASON: nobody is watching any more, so nothing new begins.
break_off() {
	stopping=${stopping:-$1} breaking_off=${breaking_off:-$1}
}

# watch_lifeline: under waggle, descriptor 3 is a pipe that ends when waggle does. If that
# is killed, the keys that it has written are removed for it.
watch_lifeline() {
	[ "$lifeline" = 3 ] || return 0
	{
		ignore_signals
		trap - EXIT
		while read -r _; do :; done <&3
		kill -ALRM "$$"
		[ -z "$text_keys" ] || rm -rf -- "$text_keys"
	} >/dev/null 2>&1 &
	lifeguard=$!
	exec 3<&-
}

# abandon_jobs: makes every job end at once.
abandon_jobs() {
	: >"$work/abandoned"
	set +f
	for doomed in "$work"/*.child; do kill_child "$doomed"; done
	for doomed in "$work"/*.ssh; do close_socket "$doomed"; done
	set -f
}

# ---- schedule/workers.sh
# Workers: the processes of one node's job, and the way of their output.

# start_job VERTEX: the process of one node. It outlives its worker, so that
# even a killed worker is reported, and its lock freed.
start_job() {
	ignore_signals
	trap - EXIT PIPE
	# With the reading end closed, a job dies once the script has.
	exec 3>"$work/pipe" 4<&-
	reset_messages
	load_node "$1"
	{
		("${pool}_node")
		# What a user's command has left running may keep this pipe open.
		say "last of $run_id"
	} 2>&1 | relay_lines
	silence_beats
	say "end $1" >&3
}

# relay_lines: logs a worker's lines, and sends them to be printed. A long line goes by
# a file. Only the output of exec keeps its control characters.
relay_lines() {
	long_lines=0 is_last='' logged_kib=0
	while [ -z "$is_last" ] && IFS= read -r logged; do
		case $logged in *"last of $run_id") is_last=yes logged=${logged%"last of $run_id"} ;; esac
		[ -z "$is_last" ] || [ -n "$logged" ] || break
		case $logged in "$fact_mark "*) relay_note "${logged#* }" && continue ;; esac
		goal_has command || { tame "$logged" && logged=$tamed; }
		say "$logged" >&6
		logged=$node_label$tab$logged
		if [ "${#logged}" -lt 500 ]; then
			say "line $logged" >&3
		else
			long_lines=$((long_lines + 1))
			say "$logged" >"$job.$pool.$long_lines" && say "long $node.$pool.$long_lines" >&3
		fi
	done 6>"$job.log"
}

# relay_note TEXT: passes on a copy's progress, or a batch of lines. The log takes 256 MiB of those.
relay_note() {
	case ${1#* } in '' | *[!0-9.\ ]*) return 1 ;; esac
	# shellcheck disable=SC2086 # numbers
	set -- $1
	case $1:$# in
	progress:4) say "progress $node $2 $3 $4" >&3 ;;
	batch:3)
		[ "$logged_kib" -gt 262144 ] || { cat "$job.batch$2" >&6 2>/dev/null; logged_kib=$((logged_kib + $3)); }
		say "batch $node.batch$2" >&3
		;;
	esac
}

# ---- job/activation.sh
# Activation: it runs detached on the node, and the job only follows it.

reset_activation() {
	activation=$change restored='' unread_log='' target_words="the new system"
}

# name_second_activation: the one that takes a node back has a folder of its own there.
name_second_activation() {
	activation=$change.back
}

# step_profile: makes the system the node's newest generation.
step_profile() {
	note_touch
	insist 300 root profile "$activation" "$node_system" || fail "$trouble"
}

# step_activate: starts the activation on the node, once, and follows its log
# over as many connections as it takes.
step_activate() {
	lines_seen=0 watch='' room=''
	note_touch
	note_next_boot ''
	reset_requests
	if [ -n "$may_roll_back" ] && [ "$node_rolls_back_on" != failure ]; then
		trial=$node_rollback_timeout
		[ -z "$node_checks" ] || trial=$((trial + node_health_timeout))
		watch="$node_rollback_timeout $trial $old_system ${old_profile:-$old_system} $node_rolls_back_on"
		note_watcher yes
		# The node's clock runs from the activation's end. So much fits into the pipes, however slowly it is read.
		room=32768
	fi
	list_key_names
	installs=$wants_loader target_words="the new system" left_words="its old system"
	[ "$manner" != back ] || installs='' target_words="the earlier system" left_words="the system that it was to leave"
	set_deadline "$node_activation_timeout"
	activation_deadline=$deadline
	# shellcheck disable=SC2086 # numbers and store paths
	until ask "$left" root activate "$activation" "$lines_seen" "$room" "$key_names" "$installs" "$holder" \
		"$node_system${variant:+/specialisation/$variant}" "$action" "$manner" $watch &&
		[ -z "$seen_awaits" ]; do
		count_said
		lines_seen=$((lines_seen + said_lines))
		if [ "$reply" = ok ]; then supply_awaited_key; else regain_activation; fi
		time_left "$activation_deadline" 5
	done
	[ -z "$seen_cut" ] || { count_said && unread_log=$((lines_seen + said_lines)); }
	pass_on_warnings
	[ "$seen_exit" = 0 ] || fail_activation
	case $action in switch | boot) note_next_boot "is $target_words" ;; test) note_next_boot "is as before" ;; esac
	# What is activated only for boot has changed nothing that could lock anyone out.
	[ "$action" != boot ] || { note_watcher '' && read_rest_of_log; }
}

# read_rest_of_log: prints what the node held back of the log, once it waits no more.
read_rest_of_log() {
	[ -z "$unread_log" ] || ask "$node_activation_timeout" root log "$activation" "$unread_log" ||
		say "the rest of the log is in $found_runs/$activation on the node"
	unread_log=''
}

# regain_activation: connects again after an activation was lost sight of, or ends the job.
regain_activation() {
	case $reply in
	failed | refused)
		explain_reply "$left" root
		note_watcher ''
		[ "$seen_exit" != lost ] || give_up unknown "$trouble"
		fail "$trouble"
		;;
	esac
	set_advice "its log is in $found_runs/$activation on the node"
	[ "$reply" != late ] ||
		give_up unknown "the activation has not ended after $node_activation_timeout s (deployment.activationTimeout)"
	say "the connection was lost; the activation goes on, connecting again"
	disconnect
	if ! { time_left "$activation_deadline" && reconnect "$left"; }; then
		give_up unknown "the node was lost during its activation: ${trouble:-the connection broke}"
	fi
	set_advice ''
}

# pass_on_warnings: keeps those of the node's last answer for the summary.
pass_on_warnings() {
	unpassed=$seen_warnings
	while [ -n "$unpassed" ]; do
		warn "${unpassed%%"$newline"*}"
		unpassed=${unpassed#*"$newline"}
	done
}

# fail_activation: says how the activation ended, and where that leaves the node.
fail_activation() {
	set_trouble "$seen_account"
	[ -z "$seen_advice" ] || set_advice "$seen_advice"
	[ "$node_rolls_back_on" != lock-out ] || reset_rollback
	if [ "$seen_stage" = refused ]; then
		restored=yes
		reset_rollback
		fail "$trouble; the node runs $left_words, and its profile and its next boot are as before"
	elif [ -n "$first_cause" ] && [ -n "$seen_degraded" ]; then
		warn "back on its earlier system: $seen_degraded"
		return 0
	fi
	# A node that is rolling back is on the move, so its links would mislead.
	[ -z "$watched" ] || fail "$trouble"
	has_boots || fail "$trouble"
	running_now=$left_words
	[ "$seen_running" != "$node_system" ] || running_now=$target_words
	case $seen_stage:$action in
	installed:switch | installed:boot) note_next_boot "is $target_words" ;;
	*:switch | *:boot) note_next_boot "may be either: the profile is set, but the boot loader may not be" ;;
	*) note_next_boot "is as before" ;;
	esac
	fail "$trouble; the node runs $running_now"
}

# ---- job/converge.sh
# Converging: the order of looks and steps that lets "done" and "unchanged" be trusted.
#
# A change rests on a look made under the lock, and is in the node's record before it
# begins. A node is done only when a last look shows the boot, system and profile on
# which its keys were placed and its checks passed; that state is held in $judged.

reset_convergence() {
	judged='' new_keys='' judged_system='' was_changed=''
}

# note_judged: the state in the node's last answer is the one that is judged from here on.
note_judged() {
	judged="$seen_boot $seen_running $seen_profile"
}

# converge: returns once the node has been seen as the goal requires.
converge() {
	for _ in first second last; do
		[ -z "$owed$outdated" ] || lock_node
		if [ -z "$disturbs" ] && has_step keys && may_replace_keys && ! restore_keys; then
			new_keys=yes
			lock_node
		fi
		if [ -n "$owed" ]; then
			make_change
			return
		fi
		goal_has changes || return 0
		[ -z "$outdated" ] || step_record
		! has_step health || take_step health
		if [ -z "$steps" ] || is_as_judged; then return 0; fi
		decide
		! has_step copy || fail "$node_system has been removed from the node's store"
	done
	fail "the node has been rebooted or changed each time it was looked at"
}

# make_change: takes the steps that compare chose, from the limits to the last look.
make_change() {
	[ -z "$disturbs" ] || check_limits
	step_record
	case $owed in *system* | *after*) ! goal_has changes || note_change_begun ;; esac
	[ -z "$disturbs" ] || hold_place
	for next in $steps; do
		case $next in
		before) take_step before && hold_place ;;
		early-keys | profile | exec) take_step "$next" ;;
		activate | reboot) arm_rollback && take_step "$next" ;;
		esac
	done
	conclude
}

# conclude: judges the changed node, and closes its record. A boot in between may have
# wiped its keys or brought back its old system, so then it is judged anew.
conclude() {
	for round in first second last; do
		if [ "$round" != first ]; then
			say "the node has been rebooted or changed since it was seen; judging it again"
			note_judged
			note_next_boot ''
			! goal_has changes || take_step verify
		elif has_step verify; then
			take_step verify
		fi
		[ -z "$all_keys_sent" ] || take_step keys
		judge_units
		! has_step health || take_step health
		if [ -n "$may_roll_back" ] || is_after_due || has_step prune-keys; then
			is_as_judged || continue
			confirm_change
			# The earlier system may need these keys, so they go only once it cannot come back by itself.
			if has_step prune-keys; then
				take_step prune-keys
				! has_step health || take_step health
			fi
			! is_after_due || take_step after
		fi
		close_change && return
	done
	fail "the node has been rebooted or changed each time it was judged"
}

is_after_due() {
	[ -n "$owes" ] && has_step after
}

# is_as_judged: whether the node is still in the state that was judged, with no other
# deploy at work on it or since.
is_as_judged() {
	insist 120 root state "$run_id" || fail "$trouble"
	[ "$seen_boot $seen_running $seen_profile" = "$judged" ] && [ -z "$seen_holder" ] &&
		{ [ "$seen_change" = "$change" ] || [ "$seen_change" = "$found_change" ]; }
}

# keep_judged: leaves the state in which the node was done, and the time, for later looks in this run.
keep_judged() {
	read_seconds
	say "$seconds$newline$judged$newline$old_system$newline$recorded" 2>/dev/null >"$job.judged"
}

# recall_judged: sets judged, judged_system and was_changed from that.
recall_judged() {
	{ read -r _ && IFS= read -r judged && read -r judged_system && read -r was_changed; } 2>/dev/null <"$job.judged"
}

# ---- job/copy.sh
# The copy: the node is asked once which paths it lacks, and then gets them as one stream.

reset_copy() {
	base_systems='' unheld='' may_economise=yes substitutes=$substitute
	[ -z "$node_no_substitutes" ] || substitutes=''
}

# note_bases RUNNING PROFILE: the node has those systems, so deltas may rest on their paths.
note_bases() {
	base_systems=$1
	[ "$2" = "$1" ] || base_systems="$1 $2"
}

# copy_closure PATH...: copies those paths and all that they need. The node takes
# them as the login's user, so its Nix decides whom to trust.
copy_closure() {
	copy_roots=$* losses=0 closure=''
	closure=$(shielded nix-store --query --requisites "$@") || fail "cannot read $1 in this machine's store"
	until offer_closure; do
		if [ "$reply" = lost ] && [ "$losses" -lt 2 ]; then
			losses=$((losses + 1))
			connect_again || fail "$trouble"
		elif grep -q 'lacks a.* signature' "$job.said"; then
			set_advice "add this user to nix.settings.trusted-users on the node, or sign the system with a key that it trusts"
			fail "the node's Nix does not trust this user"
		else
			explain_reply "$forever" user
			do_without_economies || fail "$trouble"
		fi
	done
}

# offer_closure: one try at sending the node what it lacks of $closure. Sets reply.
offer_closure() {
	bases='' nearby='' sharing=''
	ask "$forever" user receive "$substitutes" "$compressor" "$closure" "$unheld" "$node_site_store" || return
	[ -n "$seen_lacks" ] || return 0
	describe_lacking || { close_session && fail "cannot describe the paths in this machine's store: $(last_words "$work is full")"; }
	if [ -n "$is_bulky" ] && [ -n "$may_economise" ]; then
		list_bases
		[ -z "$node_site" ] || [ -z "$node" ] || ! stock_site || nearby=$work/$node_site.stock
		[ "$selected_count" -eq 1 ] || ! mkdir -p "$work/slices" || sharing=yes
	fi
	send_described "$bases" "$nearby" "$sharing"
}

# do_without_economies: after a failure, has the rest sent directly, and then whole. Fails if it was.
do_without_economies() {
	[ "$reply" = failed ] || return 1
	if [ -n "$nearby" ]; then
		warn "cannot fetch from $node_site_store, so the copy is direct: $trouble"
		forget_site
	elif [ -n "$bases$sharing" ]; then
		say "the copy has failed; sending the rest as whole paths"
		may_economise=''
	else
		return 1
	fi
}

# list_bases: sets bases to a file of lines "PATH SIZE", for those of the node's systems that
# this machine has too.
list_bases() {
	[ -n "$use_deltas" ] && [ -n "$codec" ] || return 0
	for base_system in $base_systems; do
		(shielded nix-store --query --requisites "$base_system") 2>/dev/null
	done >"$job.known"
	# shellcheck disable=SC2094 # both only read it
	[ ! -s "$job.known" ] || (shielded xargs nix-store --query --size) <"$job.known" | paste -d ' ' "$job.known" - >>"$job.bases"
	[ ! -s "$job.bases" ] || bases=$job.bases
}

# step_copy: brings the system to the node, under a root that keeps it there. If the
# login is root's, the copy's own request makes that.
step_copy() {
	if [ -z "$escalation" ] && goal_has changes; then unheld=$node_system; else hold_system; fi
	copy_closure "$node_system"
	unheld=''
}

# step_build: has the node build its own system.
step_build() {
	hold_system
	copy_closure "$node_derivation"
	insist "$forever" user build "$node_derivation" "$substitute" || fail "$trouble"
}

# hold_system: roots the system on the node. A push needs no root's rights
# otherwise, so it goes on without them.
hold_system() {
	insist 120 root hold "$node_system" && return
	goal_has unprivileged || fail "$trouble"
	case $reply in refused | failed) ;; *) fail "$trouble" ;; esac
	set_advice ''
	warn "the pushed system is not safe from garbage collection: $trouble"
}

# send_tools: brings the node the store paths that its checks and hooks name.
send_tools() {
	[ -n "$node_tools" ] || return 0
	eval "insist 120 root tools $node_tools" || fail "$trouble"
	# shellcheck disable=SC2086 # store paths
	[ -z "$seen_lacks" ] || copy_closure $seen_lacks
}

# ---- job/ending.sh
# How a job ends: the rollback and the hooks after a failure, and its result.

reset_ending() {
	touched='' changing='' first_cause='' failed_step='' ending='' next_boot='' planned_system=$node_system
	when_leaving end_early
}

# plan_for SYSTEM: makes that the system of a job whose hive gives it none.
plan_for() {
	planned_system=$1
	aim_node_at "$1"
}

# note_touch: the node may have been altered from here on.
note_touch() {
	touched=yes
}

# note_change_begun: a failure from here on runs the onFailure hooks.
note_change_begun() {
	changing=yes
}

# note_next_boot TEXT: says what the node would boot now, where that is known.
note_next_boot() {
	! has_boots || next_boot=$1
}

# fail TEXT: ends the job as failed in the current step, unless the node was free to leave.
fail() {
	if [ -z "$recorded$touched" ] && has_gone_away; then end_job unreachable "it went away before its change began: $trouble"; fi
	give_up failed "$1"
}

# give_up failed|unknown TEXT: rolls back if the node may, runs the hooks for a
# failure, and ends the job. A rollback that fails comes here a second time.
give_up() {
	ending=$1 account=$2
	if [ -n "$first_cause" ]; then
		account="$first_cause; then the rollback failed: $2"
	else
		first_cause=$2 failed_step=$step
		if [ "$1" = failed ] && [ -n "$may_roll_back" ]; then
			roll_back
			ending=rolled-back account="$2; it is back on its earlier system"
			! has_boots || account="$account, and its next boot is as before"
			set_advice ''
		elif [ -n "$watched" ]; then
			account="$2; unconfirmed, it returns to its earlier system by itself"
		elif [ -n "$next_boot" ]; then
			account="$2; its next boot $next_boot"
		fi
	fi
	kept_advice=$advice
	return_to_step "$failed_step"
	aim_node_at "$planned_system"
	give_up_lock
	if [ -n "$changing" ]; then
		changing=''
		run_hooks onFailure "$node_activation_timeout" || warn "$trouble"
	fi
	[ -z "$recorded" ] || close_failed_change
	set_advice "$kept_advice"
	end_job "$ending" "$account"
}

# end_early CAUSE: gives the result of a worker that a lower floor has ended.
end_early() {
	[ -e "$work/abandoned" ] || fail "$1"
	[ -z "$touched" ] || end_job unknown "$1; what had started goes on on the node"
	end_job failed "$1"
}

# end_job STATUS TEXT: ends the worker, and gives the scheduler its result.
end_job() {
	case $pool:$1 in
	deploy:done | deploy:unchanged)
		# A deploy keeps the connection for its last look at the node.
		if share_connection || goal_has changes; then close_session; else leave_node; fi
		;;
	*) leave_node ;;
	esac
	if [ "$pool" = push ]; then
		say "not copied ahead of its turn: $2"
	elif ! goal_has command; then
		say "$1${2:+: $2}"
	fi
	stamp_time
	tell_result "$1" "$2" "$stamp"
	exit 0
}

# tell_result STATUS CAUSE TIME: gives the scheduler the job's result, as the words that
# load_result takes. One without the TIME of its end stands until the next.
tell_result() {
	[ "$pool" = deploy ] && [ -n "$node" ] || return 0
	told=''
	for field in "$@" "$started" "$step" "$advice" "$old_system" "$old_profile" "$taken" "$pending" "$owes" "$recorded" "$continued" "$blocker"; do
		tame "$field"
		quote "$tamed"
		told="$told $quoted"
	done
	tell_in_pieces result "$told"
}

# ---- job/health.sh
# Health checks: commands that must succeed on a node before it is done.
#
# A list of checks has a line "PERIOD TIMEOUT LABEL<tab>WORDS" for each. It may come from
# a node's record, so only the node ever runs WORDS.

# step_health: tries each check of the running system until it passes, all within
# healthTimeout. It returns early if the node has booted again, which the last look sees.
step_health() {
	choose_checks
	set_deadline "$node_health_timeout"
	health_deadline=$deadline
	while next_check; do
		until [ "$left" -ge "$check_timeout" ] || check_timeout=$left; try_check; do
			[ "${seen_boot:-${judged%% *}}" = "${judged%% *}" ] || return 0
			if time_left "$health_deadline" && [ "$left" -gt "$check_period" ]; then
				sleep "$check_period"
				time_left "$health_deadline"
				continue
			fi
			cat "$job.said"
			set_trouble "the health check \"$check_label\" did not pass within $node_health_timeout s: $trouble"
			[ -n "$lenient" ] || fail "$trouble"
			warn "$trouble"
			break
		done
		time_left "$health_deadline" || :
	done
}

# choose_checks: sets checks to those of the system that the node runs. For the planned
# system they are the hive's, which have just been recorded.
choose_checks() {
	checks=$node_checks lenient=''
	case $judged in
	*" $node_system "*) ! is_hives_system || return 0 ;;
	# What only boots next has no part in how the running system does.
	*) disarm_rollback ;;
	esac
	insist 120 root state "$run_id" || fail "$trouble"
	if [ -n "$seen_checked" ]; then
		checks=$seen_checks
	elif [ -n "$undo" ] && [ -z "$node_limits" ]; then
		# An earlier system with no record need not pass a later one's checks. Only a
		# limit makes it unsafe to go on without them.
		lenient=yes
	fi
}

# use_recorded_checks: sets checks to those in the node's last answer, or else to the hive's.
use_recorded_checks() {
	checks=$node_checks
	[ -z "$seen_checked" ] || checks=$seen_checks
}

# next_check: takes the first line off checks, and sets the check_ values from it.
next_check() {
	[ -n "$checks" ] || return 1
	check=${checks%%"$newline"*} checks=${checks#*"$newline"}
	check_words=${check#*"$tab"} check_label=${check%%"$tab"*}
	check_period=${check_label%% *} check_label=${check_label#* }
	check_timeout=${check_label%% *} check_label=${check_label#* }
	{ is_count "$check_period" && is_count "$check_timeout"; } || fail "the health checks in the node's record are damaged"
}

# try_check: runs the loaded check once. On failure sets trouble.
try_check() {
	forget_answer
	connect || return
	ask $((check_timeout + 10)) root try "$check_timeout" "$check_words" >/dev/null && return
	explain_reply "$check_timeout" root
	[ "$reply" != failed ] || [ -s "$job.said" ] || set_trouble "it exited $seen_end"
	[ "$reply" != lost ] || disconnect
	return 1
}

# hear_check: runs the loaded check, and again if only the connection failed.
hear_check() {
	try_check || { [ "$reply" = lost ] && try_check; }
}

# passes_checks CHECKS: whether each passes at its first try. If not, the check_ values are the one's that did not.
passes_checks() {
	checks=$1
	while next_check; do
		hear_check || return
	done
}

# list_passing_checks: sets passing to those of the hive's checks that pass now.
list_passing_checks() {
	checks=$node_checks passing=''
	while next_check; do
		if hear_check; then
			passing=$passing$check$newline
		elif [ "$reply" != failed ]; then
			fail "cannot try the health check \"$check_label\": $trouble"
		fi
	done
}

# ---- job/hooks.sh
# Hooks: the hive's own commands, around a node's change.

# step_before, step_after: run those hooks, and fail the node if one fails.
step_before() {
	run_hooks before "$node_activation_timeout" || fail "$trouble"
}

step_after() {
	run_hooks after "$node_activation_timeout" || fail "$trouble"
	note_hooks_paid
}

# run_hooks WHEN SECONDS: runs those hooks in turn. On failure sets trouble.
run_hooks() {
	for hook in $node_hooks; do
		load_hook "$hook"
		[ "$hook_when" = "$1" ] || continue
		describe_change "$1"
		if [ "$hook_on" = target ]; then
			run_hook_on_node "$2"
		else
			run_hook_here "$2"
		fi && continue
		set_trouble "the $1 hook $hook_label failed: $trouble"
		return 1
	done
}

# describe_change WHEN: sets variables to the settings, quoted, that a hook gets.
describe_change() {
	changed=$(for group in $node_waits; do
		[ ! -e "$work/$group.changed" ] || cat "$work/$group.changed"
	done | sort -nu | while read -r dependency; do load_node "$dependency" && say "$node_label"; done | tr '\n' ,)
	[ -z "$node_login" ] || load_login "$node_login"
	quote_all "WAGGLE_HOOK=$1" "WAGGLE_NODE=$node_name" "WAGGLE_HOST=$login_host" "WAGGLE_GOAL=$goal" \
		"WAGGLE_OLD_SYSTEM=$old_system" "WAGGLE_NEW_SYSTEM=$node_system" "WAGGLE_CHANGED_DEPENDENCIES=${changed%,}" \
		"WAGGLE_FAILED_STEP=$failed_step" "WAGGLE_FAILURE=$first_cause" "WAGGLE_STATUS=$ending"
	variables=$words
}

# run_hook_here SECONDS: runs the loaded hook on the deployer.
run_hook_here() {
	: >"$job.said"
	{
		restore_locale
		eval "bounded $1 shielded env $variables /bin/sh -c 'exec \"\$@\"' hook $hook_command" </dev/null 2>&1
		# What the hook has left running may keep this pipe open.
		say "end of $run_id"
	} | pass_lines
	read_status
	set_trouble "it exited $status"
	[ "$status" != late ] || set_trouble "no result after $1 s"
	[ "$status" = 0 ]
}

# run_hook_on_node SECONDS: runs the loaded hook on the node. It is not repeated
# after a lost connection, since it may have run.
run_hook_on_node() {
	# A lock that was lost unnoticed must not cost the hook its one try.
	connect && insist 120 root links || return
	eval "ask $(($1 + 10)) root check $1 env $variables /bin/sh -c 'exec \"\$@\"' hook $hook_command" && return
	explain_reply "$1" root
	[ "$reply" != failed ] || [ "$seen_end" = 124 ] || set_trouble "it exited $seen_end"
	return 1
}

# ---- job/inspection.sh
# Inspection: the workers of status and history, which change nothing on a node.

# inspect_node: leaves the node's facts in $job.facts, and for an event in $job.found.
inspect_node() {
	begin_job
	if ! connect; then
		tell_unreached
	elif ! { : >"$job.facts" && gather history && { [ "$goal" != status ] || gather_state; }; }; then
		tell_unread
	fi
	leave_node
	export WAGGLE_JOB="$job" WAGGLE_GOAL="$goal" WAGGLE_SYSTEM="$node_system" WAGGLE_LABEL="$node_label" WAGGLE_SECOND_NAME="$node_second_name" WAGGLE_VARIANT="$node_specialisation"
	weigh_facts findings >"$job.found"
}

# gather REQUEST [ARGUMENT...]: adds its facts to the node's.
gather() {
	insist 120 root "$@" || return
	cat "$job.answer" >>"$job.facts" || leave_job "cannot write to $work"
}

# add_fact TEXT
add_fact() {
	say "waggle $1" >>"$job.facts" || leave_job "cannot write to $work"
}

gather_state() {
	gather look installed "$run_id" || return
	use_recorded_checks
	gather failing || return
	while next_check; do
		hear_check && continue
		case $reply in failed | late) add_fact "failing-check $check_label" ;; *) return 1 ;; esac
	done
	[ -z "$send_keys" ] || gather_keys
}

# gather_keys: compares the keys by their digests, and so sends none.
gather_keys() {
	compared=''
	for compared_key in $node_keys; do
		locate_key "$compared_key"
		add_fact "key-name $compared_key $key_label"
		if prepare_key "$compared_key"; then
			quote_all "$key_path" "$key_user" "$key_group" "$key_mode" "$digest" "$compared_key" "$key_size"
			compared=$compared$words
		else
			flatten "$trouble"
			add_fact "key-fault $compared_key unread $flat"
		fi
	done
	[ -z "$compared" ] || eval "gather compare $compared" || return
	find_leftovers && cat "$job.leftovers" >>"$job.facts"
}

# ---- job/job.sh
# A node's job: look, compare, take the steps, and say how it ended.

# deploy_node: the worker of a real run.
deploy_node() {
	begin_job
	if [ -n "$node_failure" ]; then
		begin_step build
		fail "$node_failure"
	fi
	begin_step connect
	read_seconds
	login_seconds=$seconds
	connect || end_unreached
	read_seconds
	login_seconds=$((seconds - login_seconds))
	if goal_has command && ! goal_has rolls; then
		step_exec
		end_job 'done' "ran the command"
	fi

	decide
	fetch_keys
	if [ "$verdict" = undecided ]; then
		take_step build
		decide
		[ "$verdict" != undecided ] || fail "the build left no $node_system"
	fi
	[ -z "$warning" ] || warn "$warning"
	[ "$verdict" = unchanged ] || goal_has command || say "$headline"
	# A copy disturbs nothing, so it needs no lock, and it may take long.
	! has_step copy || take_step copy
	if goal_has changes; then
		send_tools
		converge
	elif goal_has keys || goal_has rolls; then
		[ "$verdict" = unchanged ] || converge
	elif has_step activate; then
		take_step activate
	fi
	keep_judged
	if [ "$verdict" = unchanged ] && [ "$node_finished" = 'done' ]; then
		taken=$node_finished_steps
		end_job 'done' "in the earlier run${pending:+; $pending}"
	fi
	[ "$verdict" != unchanged ] || end_job unchanged "$pending"
	end_job 'done' "$achievement${pending:+; $pending}"
}

# push_node: the worker of --push-first. What fails here is tried again in turn.
push_node() {
	begin_job
	[ -z "$node_failure$node_derivation" ] || return 0
	connect || end_job unreachable "$trouble"
	decide
	! has_step copy || { step_copy && say "copied ahead of its turn"; }
	leave_node
}

# login_node: the worker of ssh. It leaves the connection open.
login_node() {
	begin_job
	connect || notify "$trouble"
}

# begin_job: sets what every worker starts with.
begin_job() {
	stamp_time
	started=$stamp step='' taken=''
	reset_trouble
	allow_for_login
	reset_session
	reset_remote
	reset_decision
	reset_requests
	reset_copy
	reset_lock
	reset_record
	reset_convergence
	reset_standing
	reset_activation
	reset_reboot
	reset_verification
	reset_rollback
	reset_ending
}

# is_hives_system: whether the job brings the node the hive's system, and with it the hive's checks.
is_hives_system() {
	goal_has changes && ! goal_has keeps && [ -z "$undo" ]
}

# begin_step STEP: sets step, and announces it.
begin_step() {
	step=$1
	say "step $node $1" >&3
}

# return_to_step STEP: names the step that a result is about.
return_to_step() {
	step=$1
}

# take_step STEP: takes one step. It ends the job if it fails.
take_step() {
	note_step "$1"
	case $1 in
	early-keys) step_early_keys ;;
	prune-keys) step_prune_keys ;;
	*) "step_$1" ;;
	esac
}

# note_step STEP: begins a step that the report lists.
note_step() {
	begin_step "$1"
	is_among "$1" "$taken" || taken="$taken $1"
	# This is all that is known of the job, should its worker be killed.
	[ -z "$recorded" ] || tell_result unknown '' ''
}

# step_exec: runs the user's command. It is never repeated, since it may have run.
step_exec() {
	begin_step exec
	note_touch
	eval "ask \"\$forever\" root run $exec_command"
	[ -z "$session" ] || [ -n "$has_lock" ] || drain_session "$forever"
	[ "$reply" != ok ] || return 0
	[ "$reply" != lost ] || end_job unknown "the connection was lost"
	[ "$reply" != failed ] || fail "the command exited $seen_end"
	explain_reply "$forever" root
	fail "$trouble"
}

# ---- job/keys.sh
# Keys: putting secrets in place on the node.

# sends_keys: whether this run uploads keys.
sends_keys() {
	goal_has keys && [ -n "$send_keys" ]
}

# fetch_keys: reads the node's keys before it is changed, and sets early_keys_sent
# and all_keys_sent to the arguments of the node's "keys" request. Going back needs
# keys only for what its reboot wipes, and goes on without those that it cannot read.
fetch_keys() {
	early_keys_sent='' all_keys_sent='' key_patience=300
	sends_keys && [ -n "$node_keys" ] && { [ -z "$undo" ] || has_step reboot; } || return 0
	begin_step read-keys
	for key in $node_keys; do
		locate_key "$key"
		if ! prepare_key "$key"; then
			[ -n "$undo" ] || fail "$trouble"
			warn "if the reboot wipes this key, it stays missing: $trouble"
			continue
		fi
		# That allows for a link of 1 Mbit/s.
		key_patience=$((key_patience + key_size / 125000))
		quote_all "$key_path" "$key_user" "$key_group" "$key_mode" "$digest" "$key" "$key_size"
		all_keys_sent=$all_keys_sent$words
		[ "$key_upload" != pre-activation ] || early_keys_sent=$early_keys_sent$words
	done
}

# step_early_keys: uploads the keys that an activation needs. It may be the
# activation that makes their owners.
step_early_keys() {
	send_keys_as replace optional "$early_keys_sent"
}

# step_keys: uploads every key: the early ones again, for an owner that has just
# been made and for what a reboot has wiped. Only a change that has passed the limits
# may replace one.
step_keys() {
	key_manner=restore
	[ -z "$disturbs" ] || ! may_replace_keys || key_manner=replace
	if is_hives_system && [ "$rebooted:$action" != :boot ]; then
		send_keys_as "$key_manner" required "$all_keys_sent"
	else
		send_keys_as "$key_manner" optional "$all_keys_sent"
	fi
}

# may_replace_keys: a rollback and a reboot only restore the keys that are missing.
may_replace_keys() {
	[ -z "$undo" ] && ! goal_has keeps
}

# restore_keys: writes the keys that are missing, which disturbs nothing. Fails if
# another key would have to be replaced.
restore_keys() {
	take_step keys
	[ -z "$seen_key" ]
}

# list_key_names: sets key_names to those of the node's keys that a service may wait for.
list_key_names() {
	key_names=''
	for key in $node_keys; do
		load_key "$key"
		case $key_name in *[!A-Za-z0-9_.:-]*) ;; *) key_names="$key_names $key_name" ;; esac
	done
}

# supply_awaited_key: sends the keys to an activation that waits for one. A switch waits
# for the services that it starts, so a post-activation key cannot wait for the switch.
supply_awaited_key() {
	key_names=''
	if [ -n "$all_keys_sent" ] && may_replace_keys; then
		say "the activation waits for $seen_awaits, so the keys go now"
		send_keys_as replace optional "$all_keys_sent"
	else
		warn "the activation waits for $seen_awaits, and this run uploads no keys; upload-keys lets it go on"
	fi
}

# send_keys_as restore|replace required|optional KEYS: uploads keys whose owners must exist, or not.
send_keys_as() {
	[ "$1" != replace ] || note_touch
	eval "insist $key_patience root keys $1 $2 $3" || fail "$trouble"
}

# ---- job/leftovers.sh
# Leftovers: keys that the hive no longer has, and that are still on the node.

# wants_leftovers: whether the look has to know them, which takes one more request.
wants_leftovers() {
	sends_keys && may_replace_keys && { [ "$pool" = survey ] || [ -n "$prune" ]; }
}

# find_leftovers: leaves their facts in $job.leftovers.
find_leftovers() {
	ask_about_leftovers tell || return
	set_trouble "cannot write to $work"
	cat "$job.answer" >"$job.leftovers"
}

step_prune_keys() {
	note_touch
	ask_about_leftovers remove || fail "$trouble"
}

# ask_about_leftovers tell|remove
ask_about_leftovers() {
	eval "set -- \"\$1\" $node_other_keys"
	for kept_key in $node_keys; do
		load_key "$kept_key"
		set -- "$@" "$key_path"
	done
	insist 120 root leftovers "$@"
}

# ---- job/lock.sh
# The lock that lets one deploy at a time change a node. The job's session holds it
# for as long as it hears from the job, so a dead holder's frees itself.

# reset_lock: sets change to the name under which the job locks and records.
reset_lock() {
	change=$run_id.$node wants_lock='' held_links='' relocked='' locked_boot='' wants_look='' lacks_place=$starts_early
}

# give_up_lock: the job does not take the lock again.
give_up_lock() {
	wants_lock=''
}

# lock_node: takes the lock, and decides again under it.
lock_node() {
	goal_has changes || [ -n "$wants_lock" ] || send_tools
	begin_step lock
	await_place
	wants_lock=yes held_links='' wants_look=yes relocked=''
	keep_lock || { disconnect && reconnect "$login_patience"; } || fail "$trouble"
	wants_look=''
	announced=${headline#copy, }
	[ "$verdict" != unchanged ] || announced=''
	decide "$relocked"
	held_links="$found_running $found_profile" relocked=''
	case $steps in copy* | build) fail "$node_system has been removed from the node's store since it was brought there" ;; esac
	[ "$verdict" = unchanged ] || [ "$headline" = "$announced" ] || say "$headline"
}

# await_place: holds back a job that has started early, until --parallel allows its change.
await_place() {
	[ -n "$lacks_place" ] || return 0
	consult place
	lacks_place=''
	[ -z "$answer" ] || end_job skipped "$answer"
}

# hold_place: weighs the limits again if the lock has been lost since they were weighed.
# During a hook on the deployer, only a request would show that.
hold_place() {
	! is_among before "$taken" || insist 120 root links || fail "$trouble"
	while [ -n "$relocked" ]; do
		relocked=''
		check_limits
		insist 120 root links || fail "$trouble"
	done
}

# keep_lock: takes the lock if the job wants it and has lost it with a session.
# Ends the job if another deploy holds it, or has changed the node meanwhile.
# Fails, setting trouble, on a lost link.
keep_lock() {
	[ -n "$wants_lock" ] && [ -z "$has_lock" ] || return 0
	name_target
	if just_ask 60 root lock "$change" "$holder" "$wants_look" "$looked_for"; then
		locked_boot=$seen_boot
		note_locked
		[ -z "$held_links" ] || is_still_ours || yield_node
		relocked=yes
		return 0
	fi
	explain_reply 60 user
	[ "$reply" = failed ] || return 1
	wants_lock=''
	disarm_rollback
	[ -n "$seen_holder" ] || fail "cannot lock the node: $trouble"
	[ -z "$touched" ] || give_up unknown "another deploy has taken the node over: $seen_holder"
	set_advice "wait until it has ended"
	fail "another deploy holds this node: $seen_holder"
}

# is_still_ours: after the lock was lost, whether the node shows no work but this job's.
# A boot may bring up any generation, and it is for the verification to say so.
is_still_ours() {
	[ -z "$seen_busy" ] || return 1
	if [ -z "$touched" ]; then
		[ "$seen_running $seen_profile" = "$held_links" ] && { [ "$seen_change" = "$change" ] || [ "$seen_change" = "$found_change" ]; }
		return
	fi
	ours="$held_links $planned_system $old_system $old_profile"
	[ "${seen_change:-$change}" = "$change" ] && is_among "$seen_profile" "$ours" &&
		{ [ "$seen_boot" != "${judged%% *}" ] || is_among "$seen_running" "$ours"; }
}

# yield_node: ends a job whose node was changed by someone else. This job's "before"
# hook may have ended later than their "after" hook, so that is owed again.
yield_node() {
	wants_lock=''
	reset_rollback
	note_next_boot ''
	disown_record
	if [ -n "$owes" ] && is_among before "$taken"; then ask 20 root owe >/dev/null; fi
	[ -z "$touched" ] || give_up unknown "another deploy has taken the node over"
	set_advice "run it again"
	[ -z "$plan_id" ] || set_advice "make a new plan"
	fail "${plan_id:+the plan is stale: }the node was changed by someone else while this run had lost its lock"
}

# ---- job/look.sh
# Looking: gathering the facts of a node, for compare.awk to choose its steps.

# decide [LOOKED]: looks and compares, and fails the node if it must not be changed. If LOOKED
# is set, the node's last answer is the look.
# shellcheck disable=SC2120
decide() {
	begin_step look
	look_at_node "${1-}" || fail "$trouble"
	# An activation whose deployer has died may be about to end.
	if [ "$seen_busy" = unlocked ] && goal_has changes; then
		say "waiting for an earlier activation to end"
		insist $((login_patience + 10)) root await "$login_patience" || fail "$trouble"
		look_at_node || fail "$trouble"
	fi
	read_found
	note_bases "$seen_running" "$seen_profile"
	compare || fail "cannot compare the node's state with its system"
	case $verdict in
	conflict | stale)
		set_advice "$remedy"
		fail "$problem"
		;;
	esac
}

# look_at_node [LOOKED]: leaves what the node is, and what it should be, in $job.facts.
look_at_node() {
	looks_as=root
	! goal_has unprivileged || looks_as=$node_reader
	if [ -z "${1-}" ]; then
		! wants_leftovers || find_leftovers || return
		name_target
		insist 120 "$looks_as" look "$looked_for" "$run_id" || return
	fi
	! goal_has keeps || plan_for "$seen_profile"
	set_trouble "cannot write to $work"
	cat "$job.answer" >"$job.facts" || return
	! wants_leftovers || cat "$job.leftovers" >>"$job.facts" || return
	[ -n "$node_system" ] || return 0
	if [ -z "$seen_present$node_derivation" ]; then
		look_here request_describe "$looked_for" || return
	fi
	if [ -n "$node_keep_unknown" ] && [ -z "$replace_unknown$undo" ] && [ -n "$seen_profile" ] &&
		! nix-store --check-validity "$seen_profile" 2>/dev/null; then
		say "waggle unknown-profile yes" >>"$job.facts"
	fi
}

# name_target: sets looked_for to the system that a look is about.
name_target() {
	looked_for=$node_system
	[ -z "$node_system" ] || [ -z "$wanted_variant" ] || looked_for=$node_system/specialisation/$wanted_variant
	! goal_has keeps || looked_for=installed
}

# look_here FUNCTION ARGUMENT...: adds the facts that a function of the node's program
# gives of a system that only the deployer has.
look_here() {
	(eval "$serve_program${newline}begin_session waggle$target_description$newline$requests_program" && "$@") >>"$job.facts"
}

# survey_node: the worker of a survey. compare.awk leaves its findings in files.
survey_node() {
	begin_job
	if [ -n "$node_failure" ]; then
		say "waggle broken $node_failure" >"$job.facts"
	elif ! connect; then
		tell_unreached
	elif ! look_at_node; then
		tell_unread
	elif [ -n "$dry_run$confirm" ] && [ -n "$node_system" ] && [ "$seen_running" != "$node_system" ]; then
		list_closures || say "the closures cannot be listed, so no package changes are shown"
	fi
	leave_node
	compare || return
	[ "$verdict" != conflict ] || say "error: $node_label: $problem${remedy:+${newline}hint: $remedy}" >>"$work/conflicts"
	[ "$verdict" != stale ] || say "$node_label: $problem" >>"$work/stale"
	[ -z "$disturbs" ] || [ -z "$node_limits" ] || [ -z "$dry_run$confirm" ] || say "$node" >>"$work/limited"
	[ -z "$own_reboot" ] || say "$node" >"$work/self"
}

# tell_unreached: the facts of a node whose login has failed.
tell_unreached() {
	say "waggle unreachable $trouble" >"$job.facts"
	! is_excused || say "waggle excused yes" >>"$job.facts"
}

# tell_unread: the facts of a node that took the login, but whose request has failed.
tell_unread() {
	# The system that makes this user may be deployed earlier in the same run.
	! lacks_owner || { say "waggle unreachable the user $node_owner does not exist yet" >"$job.facts"; return; }
	case $reply in
	failed | refused) say "waggle broken $trouble${newline}waggle advice $advice" >"$job.facts" ;;
	*) if has_gone_away; then tell_unreached; else say "waggle unreachable $trouble" >"$job.facts"; fi ;;
	esac
}

# list_closures: adds the old and new closures and contents to $job.facts, and the sizes
# of the paths that the node lacks.
list_closures() {
	new_closure=''
	if [ -z "$seen_present" ]; then
		[ -z "$node_derivation" ] || return 0
		new_closure=$(nix-store --query --requisites "$node_system") || return
		look_here tell_contents target "$node_system" || return
	fi
	insist 300 "$node_reader" closures "$node_system" "$new_closure" || return
	cat "$job.answer" >>"$job.facts"
	sed -n 's/^waggle lacks //p' "$job.answer" >"$job.lacks"
	[ -s "$job.lacks" ] || return 0
	xargs nix-store --query --size <"$job.lacks" | sed 's/^/waggle size /' >>"$job.facts"
}

# ---- job/offline.sh
# Nodes that may be offline, by deployment.optional or --allow-unreachable.

# is_excused: after a failed login, whether the node is offline and may be. A machine that
# answers with another host key, or refuses this user, is not offline.
is_excused() {
	case $trouble in *"ost key"* | *"Permission denied"*) return 1 ;; esac
	[ -n "$node_may_be_offline" ]
}

# end_unreached: ends a job whose login failed before any change.
end_unreached() {
	[ -z "$node_may_be_offline" ] || is_excused || end_job failed "it is not offline, but the login failed: ${trouble#no answer*: }"
	end_job unreachable "$trouble"
}

# has_gone_away: after a failure, whether its cause is that such a node has gone offline.
# Silence alone may be a request that hangs, so a new login has to fail too.
has_gone_away() {
	[ -n "$node_may_be_offline" ] && [ ! -e "$work/abandoned" ] || return 1
	case $reply in lost | late) ;; *) return 1 ;; esac
	give_up_lock
	disconnect
	! connect && is_excused
}

# ---- job/reboot.sh
# Reboots: asking for one, and waiting for the node to come back.

reset_reboot() {
	rebooted=''
}

# step_reboot: reboots the node, and waits for a new boot that runs a system.
# Whatever else answers meanwhile, such as an initrd, is not the node yet.
step_reboot() {
	if [ -n "$watched" ]; then
		# A reboot would make a lock-out by the live activation final.
		see_links "$node_system" ''
		tell_watcher keep
	fi
	note_touch
	old_boot=$locked_boot requested='' sent_reboot='' probes=0 probe=0 hooks_due=$node_hooks
	set_trouble "it has not gone down"
	say "rebooting"
	say "away $node" >&3
	set_deadline "$node_reboot_timeout"
	reboot_deadline=$deadline
	while time_left "$reboot_deadline"; do
		# Short probes notice a return soon; every tenth is long enough for a slow link.
		probes=$((probes + 1))
		probe=$((2 + 2 * login_seconds))
		[ $((probes % 10)) -ne 0 ] || probe=$((probe + 15))
		[ "$probe" -le "$left" ] || probe=$left
		allow_for_login $((probe + 3))
		[ -z "$hooks_due" ] || [ -z "$requested$sent_reboot" ] || is_open "$node_login" || run_reboot_hooks
		if ! connect "$probe"; then
			pause_between_logins "$probe_pause"
		elif [ -z "$requested$sent_reboot" ]; then
			ask_to_reboot
		elif ! just_ask "$probe" user links >/dev/null; then
			set_trouble "it takes logins, but runs no command"
			disconnect
			sleep "$short_pause"
		elif [ "$seen_boot" != "$old_boot" ] && [ -n "$seen_running" ]; then
			allow_for_login
			rebooted=yes
			[ "$seen_running" != "$node_system" ] || note_next_boot "is $target_words"
			forget_old_connections
			return 0
		elif [ -z "$requested" ] && [ "$seen_boot" = "$old_boot" ]; then
			ask_to_reboot
		else
			set_trouble "it has not gone down"
			[ "$seen_boot" = "$old_boot" ] || set_trouble "it has booted, but runs no system yet"
			sleep "$probe_pause"
		fi
	done
	fail "not back after $node_reboot_timeout s (deployment.rebootTimeout): $trouble"
}

# run_reboot_hooks: runs them while the node is away, until they succeed once: the
# initrd that they speak to may not be up yet.
run_reboot_hooks() {
	if run_hooks duringReboot "$left"; then
		hooks_due=''
	else
		say "$trouble; trying again"
		sleep 1
	fi
}

# ask_to_reboot: sets requested once the node has taken the request. It is safe
# to send again, since the node reboots only out of the boot that it names.
ask_to_reboot() {
	if ask $((probe + 3)) root reboot "$old_boot" "$plan_id" "$node_system"; then
		requested=yes
	elif [ "$reply" = failed ] && [ "$seen_end" -lt 128 ]; then
		fail "cannot reboot: $(last_words)"
	else
		# The request may have been taken, with the answer lost as the node went down.
		explain_reply "$probe" user
		sent_reboot=yes
		disconnect
		sleep "$short_pause"
	fi
}

# forget_old_connections: closes other logins to the machine that has rebooted,
# which may not know yet that they are dead.
forget_old_connections() {
	[ -e "$job.also" ] || return 0
	while read -r other; do
		close_socket "$work/$other.ssh"
	done <"$job.also"
}

# ---- job/record.sh
# The node's record, from the deployer's side. node/common/record.sh describes it.

reset_record() {
	old_system='' old_profile='' old_variant='' recorded='' continued='' owes=$node_owes
}

# disown_record: the node's record is another deploy's now.
disown_record() {
	recorded=''
}

note_hooks_paid() {
	owes=''
}

# read_found: sets the found_ values from the look that has just been made, and outdated
# if the record lacks the node's name or the hive's checks.
read_found() {
	found_running=$seen_running found_profile=$seen_profile found_change=$seen_change found_checked=$seen_checked
	found_owed=$seen_owed found_owed_for=$seen_owed_for found_from=$seen_from found_from_profile=$seen_from_profile
	found_from_variant=$seen_from_variant found_runs=$seen_runs found_other_command=$seen_other_command
	old_system=$seen_running old_profile=$seen_profile old_variant=$seen_variant outdated='' owes=''
	# Without a next boot, a profile that differs from what runs is only a failed try.
	has_boots || old_profile=${old_system:-$old_profile}
	note_judged
	[ -n "$seen_holder" ] || ! is_among after "$found_owed" || owes=yes
	is_hives_system || return 0
	[ "$seen_name" = "$node_label" ] && [ -n "$found_checked" ] &&
		[ "$seen_target_checked$seen_target_checks" = "yes$node_checks" ] || outdated=yes
}

# step_record: writes the record, with the hive's checks for the new system. A running
# system that has no checks on record gets those of the hive's that it passes.
step_record() {
	begin_step record
	set --
	if goal_has changes; then
		! is_hives_system || set -- "$node_system" "$node_checks"
		if [ -z "$found_checked" ] && [ "${found_running:-$node_system}" != "$node_system" ]; then
			list_passing_checks
			set -- "$@" "$found_running" "$passing"
		fi
	fi
	aim=$node_system
	# A change that is taken up again keeps the system that it first started from.
	if is_among system "$found_owed" && { ! goal_has changes || [ "$found_owed_for" = "$node_system" ]; }; then
		aim=$found_owed_for old_system=$found_from old_profile=$found_from_profile old_variant=$found_from_variant
		! goal_has changes || continued=yes
	fi
	[ -z "$owed" ] || ask_to_begin
	describe_run
	insist 120 root record "$node_label" "$holder" "$owed" "$aim" "$old_system" "$old_profile" "$run_fields" "$node_tools" "$@" ||
		fail "cannot write the node's record: $trouble"
}

# describe_run: sets run_fields to the deployer's part of a line in the node's history.
describe_run() {
	alters_keys=$new_keys
	! has_step prune-keys || alters_keys=yes
	[ -z "$found_other_command" ] || [ "$old_system" != "$node_system" ] || ! is_hives_system || alters_keys=${alters_keys:-command}
	run_fields=$began$tab$author$tab$commit$tab${node_goal:-$goal}$tab$undoes$tab$action$tab${reboot:-$node_policy}$tab$steps$tab$alters_keys$tab$note
	# Only a live activation changes which specialisation runs.
	new_variant=$old_variant
	! has_step activate || [ "$action" = boot ] || new_variant=$variant
	run_fields=$run_fields$tab$new_variant$tab$old_variant
}

# recall_old_system SYSTEM: names the system that an earlier job of this run found.
recall_old_system() {
	old_system=$1
}

# ask_to_begin: has the scheduler put the node into the report, or ends the job if the
# run begins no more changes.
ask_to_begin() {
	recorded=yes
	! is_among after "$owed" || owes=yes
	tell_result unknown '' ''
	consult begin
	[ -n "$answer" ] || return 0
	recorded='' continued='' old_system=$found_running old_profile=$found_profile
	is_among after "$found_owed" || owes=''
	end_job skipped "$answer"
}

# close_change: closes the record if the node is still as it was judged. An upload of
# keys, or a command, finishes only its own part.
close_change() {
	begin_step close
	left_owed=''
	own_part=keys
	! goal_has rolls || own_part='command'
	goal_has changes || { without "$own_part" "$owed" && left_owed=$remaining; }
	insist 120 root close "$change" "$left_owed" 'done' "$judged" || fail "cannot close the node's record: $trouble"
	[ -n "$seen_closed" ] || return 1
	is_among after "$left_owed" || owes=''
}

# close_failed_change: leaves in the record what a failure has left owed. A node that
# cannot be told keeps its whole change open.
close_failed_change() {
	left_owed=$owed
	if [ "$ending" = rolled-back ] || [ -z "$touched" ] || [ -n "$restored" ]; then
		left_owed=$found_owed
		[ "$ending" != rolled-back ] || { without system "$left_owed" && left_owed=$remaining; }
		if is_among before "$taken" && is_among after "$owed"; then left_owed="${left_owed%after*} after drained"; fi
	fi
	[ -n "$owes" ] || left_owed=${left_owed%after*}
	left_owed=${left_owed% }
	[ -n "$local_run" ] || is_open "$node_login" || return 0
	ask 20 root close "$change" "${left_owed# }" "$ending" >/dev/null || return 0
	is_among after "$left_owed" || owes=''
}

# ---- job/requests.sh
# Requests that outlast a lost connection, and the lock that went with it.

reset_requests() {
	login_trouble='' denials=0
	# How long a node that has answered before may stay away.
	login_patience=30
	[ "$node_activation_timeout" -ge 30 ] || login_patience=$node_activation_timeout
}

# ask SECONDS WHO REQUEST [ARGUMENT...]: runs one request as just_ask does, after taking
# back a lock that was lost.
ask() {
	keep_lock && just_ask "$@"
}

# insist SECONDS WHO REQUEST [ARGUMENT...]: asks, and asks again over a new
# connection when one is lost. On failure sets trouble and advice.
insist() {
	for attempt in first second last; do
		[ "$attempt" = first ] || connect_again || return 1
		ask "$@" && return 0
		[ "$reply" = lost ] || break
	done
	explain_reply "$1" "$2"
	return 1
}

# connect_again: replaces a connection that was lost.
connect_again() {
	say "the connection was lost; connecting again"
	disconnect
	reconnect "$login_patience"
}

# reconnect SECONDS: tries to connect until it works or that time has passed. Leaves
# why the last try failed, if one did, in login_trouble.
reconnect() {
	set_deadline "$1"
	login_deadline=$deadline
	until connect && keep_lock; do
		login_trouble=$trouble
		! is_password_refused && time_left "$login_deadline" || return 1
		pause_between_logins 1
	done
}

# pause_between_logins SECONDS: waits after a failed login, and longer if sshd has
# seen it. From OpenSSH 9.8 each costs this address a penalty of 1 or 5 s, and when
# they pile up to 15, whoever would unlock a disk from here is shut out too.
pause_between_logins() {
	case $trouble in
	*"ost key"*) sleep 1 ;;
	*"Permission denied"* | *"booting up"*)
		denials=$((denials + 1))
		sleep $((denials > 2 ? 5 : 1))
		;;
	*) sleep "$1" ;;
	esac
}

# ---- job/revisit.sh
# Revisits: later looks at a node that this run has finished.

# soak_node: the worker of one round of a soak. It leaves "well", or what is wrong, in $job.soaked.
soak_node() {
	begin_job
	begin_step soak
	recall_judged || return 0
	if is_still_well || { [ -z "$was_changed" ] && has_gone_away; }; then
		say well >"$job.soaked"
		close_session
		return 0
	fi
	flatten "$trouble"
	sickness=$flat
	say "$sickness" >"$job.soaked"
	rm -f "$job.judged"
	if [ -n "$was_changed" ]; then
		! is_open "$node_login" || ask 20 root outcome "$run_id" failed
		recall_old_system "$judged_system"
		note_change_begun
	fi
	give_up failed "$sickness"
}

# is_still_well: on failure sets trouble.
is_still_well() {
	reconnect "$login_patience" && insist 60 root state "$run_id" || return
	set_trouble "it has rebooted by itself, or been rebooted"
	[ "$seen_boot" = "${judged%% *}" ] || return
	set_trouble "it has been given another system${seen_author:+ by $seen_author}"
	[ "$seen_running $seen_profile" = "${judged#* }" ] || return
	use_recorded_checks
	if ! passes_checks "$checks"; then
		cat "$job.said"
		set_trouble "the health check \"$check_label\" has failed: $trouble"
		return 1
	fi
	insist 60 root failing || return
	set_trouble "units have failed:$seen_broken_units"
	[ -z "$seen_broken_units" ]
}

# recheck_node: the worker of the run's last look. It warns if someone else has changed the node.
recheck_node() {
	begin_job
	if recall_judged && see_links_again && [ "$seen_running $seen_profile" != "${judged#* }" ]; then
		now_on=$seen_running
		case $judged in *" $now_on "*) now_on=$seen_profile ;; esac
		just_ask 20 root state "$run_id"
		[ "${seen_change%.*}" != "$run_id" ] || forget_answer
		warn "after this run had finished it, it was given $now_on by ${seen_author:-something other than Waggle}"
	fi
	close_session
}

# see_links_again: the connection that was kept may have died since.
see_links_again() {
	connect 5 && just_ask 10 "$node_reader" links && return
	[ -n "$session_user" ] && disconnect && connect 5 && just_ask 10 "$node_reader" links
}

# ---- job/rollback.sh
# Rollback (deployment.rollback). After a live activation the node waits to hear
# that all is well, and else returns by itself: see its kind's detached folder. Where it does not
# wait, as after a reboot, the job takes it back.

# reset_rollback: the node has nothing to go back from, and does not wait for a verdict.
reset_rollback() {
	may_roll_back='' watched=''
}

# note_watcher yes|'': says whether the node waits for a verdict.
note_watcher() {
	watched=$1
}

# arm_rollback: sets may_roll_back, if the node has an earlier system to return to.
arm_rollback() {
	[ -z "$may_roll_back" ] || return 0
	fallback=$old_system
	case $action:$steps in *reboot*) ;; boot:*) fallback=$old_profile ;; esac
	[ -n "$node_rollback_timeout" ] && [ -z "$undo" ] || return 0
	[ -z "$fallback" ] || { [ "$fallback" = "$node_system" ] && [ -z "$found_other_command" ]; } || may_roll_back=yes
}

disarm_rollback() {
	may_roll_back=''
}

# tell_watcher reached|keep: tells a node that waits how far it has come.
tell_watcher() {
	[ -n "$watched" ] || return 0
	insist 120 root settle "$activation" "$1" || fail "$trouble"
	[ "$seen_verdict" != revert ] ||
		fail "it was not confirmed within $node_rollback_timeout s (deployment.rollback.timeout)${login_trouble:+; meanwhile logins gave $login_trouble}"
	[ "$1" != keep ] || { watched='' && read_rest_of_log; }
}

# confirm_change: makes the change final.
confirm_change() {
	tell_watcher keep
	may_roll_back=''
}

# roll_back: returns once the node is seen on its earlier system.
roll_back() {
	say "rolling back: $first_cause"
	note_step rollback
	may_roll_back=''
	if ! reconnect "$login_patience"; then
		[ -n "$watched" ] || fail "$trouble"
		give_up unknown "it should return by itself, but gives $trouble"
	fi
	if [ -n "$watched" ]; then
		insist "$node_activation_timeout" root revert "$activation" || give_up unknown "$trouble"
		watched=''
		[ -z "$seen_degraded" ] || warn "back on its earlier system: $seen_degraded"
		case $seen_exit:$seen_degraded in
		0: | *:?*)
			read_rest_of_log
			aim_node_at "$old_system"
			reset_reboot
			see_links "$old_system" "${old_profile:-$old_system}"
			return
			;;
		lost:) ;;
		*) fail "$seen_account; the node runs $seen_running, and its profile is $seen_profile" ;;
		esac
	fi
	take_back
}

# take_back: deploys the earlier system, with a reboot if the new one came by one.
take_back() {
	aim_node_at "$fallback"
	name_second_activation
	case $taken in *reboot*) turn_back boot ;; *) turn_back "$action" "$old_variant" ;; esac
	[ "$action" = test ] || step_profile
	step_activate
	reset_reboot
	case $taken in *reboot*) [ "$seen_running" = "$fallback" ] || step_reboot ;; esac
	step_verify
	# The earlier system need not have the users that the new keys belong to.
	[ -z "$rebooted" ] || [ -z "$all_keys_sent" ] || send_keys_as restore optional "$all_keys_sent"
	judge_units
}

# ---- job/secrets.sh
# Reading keys on the deployer. Their content is written to no file, and travels only through pipes.

# locate_key KEY: loads it, and sets source_file or source_command to where it
# comes from. waggle hands over the keys that are text in the hive by number.
locate_key() {
	load_key "$1"
	source_file=$key_file source_command=$key_command
	if [ -n "$keys_dir" ] && [ -e "$keys_dir/$node_name/$key_name" ]; then
		source_file=$keys_dir/$node_name/$key_name source_command=''
	elif [ -z "$source_file$source_command" ] && [ -n "$text_keys" ]; then
		source_file=$text_keys/$1
	fi
}

has_key_file() {
	[ -r "$source_file" ] && [ ! -d "$source_file" ]
}

# read_key: sets content to the located key, in base64 on one line. On failure sets trouble.
read_key() {
	content=''
	if [ -n "$source_command" ]; then
		set_trouble "cannot write to $work"
		say yes >"$job.reading" || return
		content=$(eval "run_key_command $source_command" | take_key_output | base64 | tr -d '\n') || return
		read_status
	else
		set_trouble "cannot read the key $key_label from ${source_file:-the hive}"
		: >"$job.said"
		has_key_file && content=$({ head -c $((largest_key + 1)) <"$source_file" || say unread >"$job.said"; } | base64 | tr -d '\n') &&
			[ ! -s "$job.said" ] || return
	fi
	set_trouble "the key $key_label is larger than $((largest_key / 1048576)) MiB"
	[ "${#content}" -le $((largest_key * 4 / 3)) ] || return
	[ -n "$source_command" ] || return 0
	set_trouble "the keyCommand of the key $key_label exited $status; the node keeps its old key"
	[ "$status" != late ] || set_trouble "the keyCommand of the key $key_label left a process that keeps its output open; the node keeps its old key"
	[ "$status" = 0 ]
}

# prepare_key NUMBER: makes the located key a payload, and sets key_size and digest. On failure
# sets trouble. A shell is slow with megabytes, so such a file is read again when it is sent.
prepare_key() {
	key_size=0 digest=''
	[ -n "$source_command" ] || [ ! -f "$source_file" ] || ! has_key_file || key_size=$(($(wc -c <"$source_file")))
	if [ "$key_size" -gt 1048576 ] && [ "$key_size" -le "$largest_key" ]; then
		name_payload "$1" "$source_file" "$key_size"
	else
		read_key || return
		keep_payload "$1" "$content"
		key_size=$((${#content} * 3 / 4))
		case $content in *==) key_size=$((key_size - 2)) ;; *=) key_size=$((key_size - 1)) ;; esac
	fi
	set_trouble "cannot take the checksum of the key $key_label"
	# shellcheck disable=SC2086 # a program and its flags
	digest=$(print_payload "$1" | $checksummer) && digest=${digest%% *}
}

# run_key_command COMMAND...: prints a key. The command keeps the user's locale and
# terminal, as it may have to ask for a passphrase. Once it has ended, what it has
# left running gets ten seconds to close its output.
run_key_command() {
	restore_locale
	# shellcheck disable=SC2016
	bounded "$forever" as_user /bin/sh -c 'exec "$@"' keyCommand "$@" </dev/null
	# Only a new shell lets go of the pipe under mksh.
	# shellcheck disable=SC2016
	exec /bin/sh -c 'sleep 10 &
		echo "$!" >"$0.nap"
		[ -s "$0.reading" ] || kill -KILL "$!"
		wait "$!"
		: >"$0.nap"
		read -r reader <"$0.reader.child" && echo late >"$0.status" && kill -KILL "$reader"' "$job" >/dev/null 2>&1
}

# take_key_output: passes on no more than it takes to see that a key is too large.
take_key_output() {
	{ head -c $((largest_key + 1)) <&5 5<&- & } 5<&0
	say "$!" >"$job.reader.child"
	wait "$!" 2>/dev/null
	: >"$job.reader.child"
	: >"$job.reading"
	kill_child "$job.nap"
}

# ---- job/site.sh
# Sites (deployment.copyVia): one node is sent what those around it lack, and they fetch it
# from there. SITE.stock lists the paths that it has been seen to hold in this run.

# stock_site: has the node's site hold what the node lacks, but for a rest too small to repay a
# visit. Jobs take turns, so that each byte goes there once. Fails if the site is of no use.
stock_site() {
	(in_turn "$node_site" stock_in_turn)
	leave_if_abandoned
	[ -s "$work/$node_site.stock" ] && [ ! -e "$work/$node_site.unfit" ]
}

stock_in_turn() {
	site=$work/$node_site client=$job
	[ ! -e "$site.unfit" ] && : >>"$site.stock" || return
	awk -v most="$bulky_kib" 'NF == 1 { held[$1] } NF == 4 && !($2 in held) { rest += $3 } END { exit rest < most * 1024 }' \
		"$site.stock" "$job.described" || return 0
	if (visit_site); then
		say "$closure" >>"$site.stock"
	elif [ ! -e "$work/abandoned" ]; then
		: >"$site.unfit"
		warn "$(cat "$job.trouble")"
	fi
	[ ! -e "$job-site.sent" ] || { cat "$job-site.sent" >>"$job.sent" && rm -f "$job-site.sent"; }
}

# visit_site: copies $closure to the site. Others may be jumping through its connection, so
# that is never made anew. The client's bases serve there too, where the site has them.
visit_site() {
	client_bases=''
	[ -z "$bases" ] || client_bases=$(cut -d ' ' -f 1 "$bases")
	begin_site_visit "$node_site" "$job-site"
	say "copying to $node_label, for its site"
	connect || end_site_visit "$trouble"
	say "${site##*/}" >>"$work/sites"
	if just_ask 300 root stock "$run_id" "$copy_roots" "$client_bases"; then
		note_bases "$seen_running" "$seen_profile"
		: >"$job.bases"
		[ -z "$client_bases" ] || { cat "$job.answer" "$client.bases" | awk 'NF == 3 { lacks[$3] } /^\// && !($1 in lacks)' >"$job.bases"; }
		if offer_closure || { explain_reply "$forever" user && do_without_economies && offer_closure; }; then
			finish_session
			return 0
		fi
	fi
	explain_reply 300 "$session_user"
	end_site_visit "$trouble"
}

# begin_site_visit SITE STEM: makes this subshell a job on the site's node, with files of its own.
begin_site_visit() {
	load_site "$1" "$2"
	begin_job
	when_leaving end_site_visit
}

# end_site_visit CAUSE: ends a visit that has failed.
end_site_visit() {
	close_session
	say "cannot copy by way of $node_label, so the copies are direct: $1" >"$client.trouble"
	exit 1
}

# release_sites: removes the roots that this run has made at each site.
release_sites() {
	[ -s "$work/sites" ] && [ ! -e "$work/abandoned" ] || return 0
	sort -u "$work/sites" | while read -r site; do
		client=$work/$site
		(begin_site_visit "$site" "$client" && connect && just_ask 10 root unstock "$run_id") </dev/null >/dev/null 2>&1 3>/dev/null
	done
}

# ---- job/standing.sh
# Standings: whether a limit lets a node change, going by how its members stand.
#
#   well        it serves, and no change of it is unfinished
#   changing    a deploy is at work on it, or may be, since it cannot be seen
#   unfinished  it passes its checks, but its last change was not seen to end well
#   out         it fails its own checks, or a hook has drained it
#   doubtful    it fails the hive's checks, and its system has none on record
#   wrecked     it is out, and its last change is unfinished too
#
# A job takes its node's lock before it looks at the others, and has written the record
# before it lets go. So of two deploys that want the last place, at least one sees the other.

reset_standing() {
	blocker=''
}

# check_limits: ends the job unless each of its limits lets the node change.
check_limits() {
	[ -n "$node_limits" ] || return 0
	begin_step limits
	consult turn
	earlier_turns=${answer%%:*} broken=${answer##*:} failed=${answer#*:}
	failed=${failed%:*} own_standing='' looked=''
	for limit in $node_limits; do
		load_limit "$limit" || fail "cannot read $work"
		look_at_members
		count_members "$job-"
		[ "$down" -ge "$limit_most" ] || continue
		if [ -z "$own_standing" ]; then
			assess_node
			own_standing=$standing
		fi
		if is_repair "$own_standing" "$standings"; then
			say "it is out of service itself, so its change costs $limit_rule nothing"
		elif [ -n "$node_ignores_limits" ]; then
			warn "--ignore-limit: it is changed although $held_back"
		else
			set_advice "repair the other members first; in an emergency, add --ignore-limit=$node_rule"
			[ -z "$recorded" ] || fail "$held_back"
			for member in $broken $failed; do ! is_among "$member" "$limit_members" || blocker=${blocker:-$member}; done
			end_job deferred "$held_back"
		fi
	done
}

# count_members STEM: reads the other members' standings from the files STEM<member>.standing.
# Sets down to how many are not well, standings to theirs, and held_back to the words for it.
count_members() {
	down=0 standings='' details=''
	for member in $limit_members; do
		[ "$member" != "$node" ] || continue
		read -r standing finding 2>/dev/null <"$1$member.standing" || standing=changing finding="the look at a member was cut short"
		[ "$standing" != well ] || continue
		down=$((down + 1)) standings="$standings $standing"
		[ "$down" -gt 5 ] || details="${details:+$details; }$finding"
	done
	[ "$down" -le 5 ] || details="$details; and $((down - 5)) more"
	held_back="at most $limit_most of $limit_rule may be unavailable, and $details"
}

# look_at_members: looks at those of the other members that it has not yet, ten at a time.
look_at_members() {
	lookers='' started_lookers=0
	for member in $limit_members; do
		if [ "$member" = "$node" ] || is_among "$member" "$looked"; then continue; fi
		looked="$looked $member"
		[ ! -e "$job-$member.standing" ] || : >"$job-$member.standing"
		look_at_member "$member" >/dev/null 2>&1 &
		lookers="$lookers $!" started_lookers=$((started_lookers + 1))
		[ $((started_lookers % 10)) -ne 0 ] || await_lookers
	done
	await_lookers
	leave_if_abandoned
}

await_lookers() {
	for looker in $lookers; do wait "$looker"; done
	lookers=''
}

# look_at_member VERTEX: leaves its standing in a file.
look_at_member() {
	load_visit "$1" "$job-$1" || return
	if is_among "$1" "$broken"; then
		# A release that has broken one member gets no second try on another.
		standing=changing finding="is not done"
	elif is_among "$1" "$earlier_turns"; then
		standing=changing finding="is changing"
	else
		visit_member
		[ "$standing" != well ] || ! is_among "$1" "$failed" || standing=unfinished finding="is not done"
	fi
	say "$standing $node_label $finding" >"$job.standing"
}

# standing_node: the worker that finds a member's standing for a survey.
standing_node() {
	visit_member
	say "$standing $node_label $finding" >"$job.standing"
}

# visit_member: logs in to the loaded member, and sets standing and finding.
visit_member() {
	standing=out finding="counts as down, since $node_failure"
	[ -z "$node_failure" ] || return 0
	begin_job
	if connect; then assess_node; else standing=changing finding="is unreachable ($trouble)"; fi
	leave_node
}

# assess_node: sets standing and finding for the node that the job is connected to.
assess_node() {
	standing=changing
	if ! insist 60 root state "$run_id"; then
		finding="cannot be looked at ($trouble)"
		! lacks_owner || standing=well finding=''
		return 0
	elif [ -z "$wants_lock" ] && [ -n "$seen_holder$seen_moving" ]; then
		finding="is being deployed${seen_holder:+ by $seen_holder}"
		return 0
	fi
	standing=well finding='' its_checks=$seen_checks its_own=$seen_checked
	[ -z "$seen_owed$seen_unfinished" ] || standing=unfinished finding="has an unfinished change"
	if is_among drained "$seen_owed"; then
		standing=wrecked finding="is still owed its after hooks"
		return 0
	fi
	# A profile that has never been installed has taken nothing out of service.
	[ "$node_reader" = user ] || [ -n "$seen_running$seen_profile" ] || return 0
	[ -n "$its_own" ] || { its_checks=$node_checks && offer_tools; }
	! passes_checks "$its_checks" || return 0
	finding="fails the health check \"$check_label\""
	case $reply:$standing:$its_own in
	failed:unfinished:*) standing=wrecked ;;
	failed:*:yes) standing=out ;;
	failed:*) standing=doubtful ;;
	*) standing=changing finding="cannot be looked at ($trouble)" ;;
	esac
}

# explain_hold: after a survey of the members, prints why a limit would hold the loaded node back.
explain_hold() {
	[ -z "$node_ignores_limits" ] || return 0
	read -r own_standing _ 2>/dev/null <"$job.standing" || own_standing=well
	for limit in $node_limits; do
		load_limit "$limit"
		count_members "$work/"
		[ "$down" -lt "$limit_most" ] || is_repair "$own_standing" "$standings" || say "$held_back"
	done
}

# offer_tools: sends another member its tools, and goes on if that fails. It may take a
# new connection, so the session is not shared with it.
offer_tools() {
	[ -n "$node_tools" ] && [ -z "$node" ] || return 0
	finish_session
	(send_tools && finish_session)
}

# ---- job/verify.sh
# Verifying: seeing a system in place, and its units well.

reset_verification() {
	unsettled=''
}

# step_verify: sees the system in place.
step_verify() {
	case $rebooted:$action in
	:boot) see_links '' "$node_system" ;;
	:test) see_links "$node_system" '' ;;
	*) see_links "$node_system" "$node_system" ;;
	esac
	case $rebooted:$action:$wanted_variant in
	:switch:?* | :test:?*) [ "$seen_variant" = "$variant" ] || fail "it runs the specialisation \"$seen_variant\", not \"$variant\"" ;;
	esac
	note_judged
	[ "$seen_running" != "$node_system" ] || unsettled=$seen_trial
}

# judge_units: after a boot, waits for its units and fails the node for those that the
# change has broken. Some wait for their keys, so this comes after the keys.
judge_units() {
	[ -n "$unsettled" ] || return 0
	unsettled=''
	begin_step verify
	if insist $((node_health_timeout + 10)) root units "$node_health_timeout" "$node_system" "$manner"; then
		pass_on_warnings
		return 0
	fi
	[ -z "$seen_account" ] || set_trouble "$seen_account"
	[ -n "$first_cause" ] || fail "$trouble"
	warn "back on its earlier system: $trouble"
}

# see_links RUNNING PROFILE: fails the node unless its links hold those that are
# given. It takes a new login, since an open connection outlives a lock-out; after
# a reboot the login is new already.
see_links() {
	if [ -z "$rebooted" ]; then
		disconnect
		patience_left=$login_patience
		[ -z "$watched" ] || patience_left=$((login_patience + node_rollback_timeout))
		reconnect "$patience_left" || fail "no new login is possible after the activation: $trouble"
	fi
	# Taking the lock again has just shown the links.
	if [ -n "$rebooted$watched$local_run" ]; then
		tell_watcher reached
		insist 120 "$node_reader" links || fail "$trouble"
	fi
	if [ -n "$1" ] && [ "$seen_running" != "$1" ]; then
		[ -n "$rebooted" ] || fail "it runs $seen_running, not $1"
		note_next_boot ''
		set_advice "see its boot loader's default entry, and whether the new system boots"
		fail "it came back on $seen_running, not on $1"
	fi
	[ -z "$2" ] || [ "$seen_profile" = "$2" ] || fail "its profile is $seen_profile, not $2"
}

# ---- decide/compare.sh
# Choosing a node's steps from its facts. compare.awk does that, and touches no node.

reset_decision() {
	verdict='' steps='' action='' manner='' headline='' achievement='' pending='' warning='' problem='' remedy=''
	owed='' disturbs='' own_reboot='' variant='' wanted_variant='' wants_loader=''
	! has_boots || wanted_variant=${specialisation:-$node_specialisation} wants_loader=$installs_loader
}

# has_boots: whether the node is of a kind that has boots, and with them a boot loader and specialisations.
has_boots() {
	[ "$node_family" = nixos ]
}

# compare: has compare.awk set verdict, steps and the rest from $job.facts.
compare() {
	reset_decision
	extras="${node_checks:+health} ${prune:+prune} ${wants_loader:+loader}"
	[ -n "$undo" ] || for each_key in ${send_keys:+$node_keys}; do
		load_key "$each_key"
		extras="$extras keys $key_upload"
	done
	for each_hook in $node_hooks; do
		load_hook "$each_hook"
		extras="$extras $hook_when"
	done
	decision=$(
		export WAGGLE_JOB="$job" WAGGLE_GOAL="${node_goal:-$goal}" WAGGLE_OWN_GOAL="$node_goal" \
			WAGGLE_SPELLED_GOAL="$spelled_goal" WAGGLE_REBOOT="${reboot:-$node_policy}" \
			WAGGLE_NODE_REBOOT="$node_reboot" WAGGLE_FORCE="$force" WAGGLE_SYSTEM="$node_system" \
			WAGGLE_PLATFORM="$node_platform" WAGGLE_BUILD="$node_derivation" WAGGLE_PLAN="$plan_id" \
			WAGGLE_EXTRAS="$extras" WAGGLE_LOCAL="$local_run" WAGGLE_OWN_BOOT="$own_boot" WAGGLE_AWAITED="$node_awaited" \
			WAGGLE_UNDONE="$node_undone" WAGGLE_POOL="$pool" WAGGLE_BINDING="$confirm" WAGGLE_LABEL="$node_label" \
			WAGGLE_TAKE_OVER="$take_over" WAGGLE_NEW_KEYS="$new_keys" WAGGLE_FINISHED="$node_finished" \
			WAGGLE_VARIANT="$wanted_variant" WAGGLE_SECOND_NAME="$node_second_name"
		weigh_facts decision
	) && eval "$decision"
}

# weigh_facts PROGRAM: runs an awk program that draws its conclusions from $job.facts.
weigh_facts() {
	run_awk text goals "$node_family-reasons" contents packages history facts keys upkeep objections compare "$1" -- "$job.facts"
}

# has_step STEP: whether compare has chosen that step.
has_step() {
	is_among "$1" "$steps"
}

# turn_back ACTION [VARIANT]: has the next activation take the node back, by that action.
turn_back() {
	action=$1 manner=back variant=${2-}
}

# is_repair STANDING OTHERS: whether a member that stands so may change although the limit is full.
# Repairs go one at a time, and take nothing out of service that the others depend on.
is_repair() {
	case $1:$2 in
	well:* | changing:* | *:*changing*) return 1 ;;
	doubtful:*unfinished* | doubtful:*wrecked*) return 1 ;;
	unfinished:*out* | unfinished:*wrecked* | unfinished:*doubtful*) return 1 ;;
	esac
}

# ---- decide/goals.sh
# Goals: what each one does, from the table that plan and explain read too.

# load_goal GOAL: sets the goal_ values from its line of the table. Fails if it has none.
load_goal() {
	case $1 in *[!a-z-]*) return 1 ;; esac
	goal_line=${goals_table#*"$newline$1|"}
	[ "$goal_line" != "$goals_table" ] || return 1
	goal_line=${goal_line%%"$newline"*}
	# Unquoted, mksh would read the bar as "or".
	goal_traits=${goal_line%%"|"*} goal_outline=${goal_line##*"|"}
}

read_tables() {
	goals_table=$newline$(text_of_goals_txt)
}

# goal_has TRAIT: whether the loaded goal has it.
goal_has() {
	is_among "$1" "$goal_traits"
}

# ---- transport/approval.sh
# Logins that wait for a person: for an address to be visited, as under Tailscale
# SSH, or for a security key to be touched.

# allow_for_login [SECONDS]: how long a login may take after its handshake.
allow_for_login() {
	login_grace=${1:-20}
}

# write_notifier: writes ssh's askpass program. In batch mode that is the only way
# in which ssh tells of a key that waits for a touch. A question still goes to the
# user's own program, where they have one.
write_notifier() {
	cat >"$work/notifier" <<'END-OF-NOTIFIER' && chmod 700 "$work/notifier"
#!/bin/sh
[ "${SSH_ASKPASS_PROMPT-}" != none ] || exec printf '%s\n' "$1" >&2
[ -n "$WAGGLE_ASKPASS" ] && exec "$WAGGLE_ASKPASS" "$@"
END-OF-NOTIFIER
}

# exec_login ARGUMENT...: becomes ssh, with that program.
exec_login() {
	export WAGGLE_ASKPASS=''
	case ${SSH_ASKPASS_REQUIRE-}:${DISPLAY-}${WAYLAND_DISPLAY-} in
	never:*) ;;
	force:* | *:?*) WAGGLE_ASKPASS=${SSH_ASKPASS:-ssh-askpass} ;;
	esac
	export SSH_ASKPASS="$work/notifier" SSH_ASKPASS_REQUIRE=force
	shielded ssh "$@"
}

# watch_login SECONDS HURRIED: while $job.logging-in holds text, shows what the login
# asks of a person. One that takes SECONDS without a word may wait for an agent.
#
# ssh has one limit for a server's silence, during the login and ever after, and it
# has to be short for a lost link to be noticed. So if a HURRIED login names an address
# to visit, it is ended here, and $job.approval has it made again with more patience.
watch_login() {
	shown=0 waited=0
	while [ "$waited" -le "$allowed_for_login" ] && nap "$job.logging-in" "$job.nap"; do
		waited=$((waited + 1))
		list_own_words >"$job.asks"
		if [ -n "$2" ] && grep -Eq 'https?://' "$job.asks"; then
			: >"$job.approval"
			kill_child "$job.child"
			return
		elif grep -Eqi 'https?://|presence|touch|approv' "$job.asks"; then
			awk -v shown="$shown" 'NR > shown { print substr($0, 1, 300) }' "$job.asks" | while IFS= read -r request_to_user; do notify "$request_to_user"; done
			shown=$(grep -c '' "$job.asks")
		elif [ "$waited" = "$1" ] && [ -n "$at_terminal" ]; then
			notify "still logging in to $login_label; your key or your agent may be waiting for a confirmation"
		fi
	done
}

# try_login SECONDS HURRIED ARGUMENT...: runs ssh, whose connection has SECONDS to
# answer, and sets status. At a terminal, only ssh's own limits are short.
try_login() {
	allowed_for_login=$(($1 + login_grace))
	[ -z "$at_terminal" ] || allowed_for_login=$personal_wait
	say yes >"$job.logging-in"
	: >"$job.said"
	watch_login $(($1 + 2)) "$2" </dev/null >/dev/null 2>&1 7>&- 8<&- &
	watcher=$!
	shift 2
	bounded "$allowed_for_login" exec_login "$@" </dev/null >"$job.said" 2>&1
	: >"$job.logging-in"
	kill_child "$job.nap"
	wait "$watcher"
	peek_status
}

# ---- transport/beats.sh
# Beats: the lines that tell a node that the holder of its lock is still there.

reset_beats() {
	beater='' beat_interval=10
}

# start_beats: has a line sent to the session now and then, while $job.beating
# holds text.
start_beats() {
	say yes >"$job.beating" || { close_session && leave_job "cannot write to $work"; }
	exec_beats >&7 2>/dev/null 3>&- 7>&- 8<&- &
	beater=$!
}

# exec_beats: becomes their sender. It is a new shell, since a subshell of mksh
# keeps every pipe above it open, and the end of the worker's output is the job's.
exec_beats() {
	# shellcheck disable=SC2016
	exec /bin/sh -c 'while :; do
		sleep "$1" >/dev/null &
		echo "$!" >"$0.beat"
		[ -s "$0.beating" ] || kill -KILL "$!"
		wait "$!"
		slept=$?
		: >"$0.beat"
		[ "$slept" -eq 0 ] && [ -s "$0.beating" ] && echo beat || exit
	done' "$job" "$beat_interval"
}

# stop_beats: ends them, and waits for their sender.
stop_beats() {
	silence_beats
	[ -z "$beater" ] || wait "$beater"
	beater=''
}

# silence_beats: ends them by their files, which also serves a job whose worker was killed.
silence_beats() {
	[ -s "$job.beating" ] || return 0
	: >"$job.beating"
	kill_child "$job.beat"
}

# could_meet_a_beat: whether a beat could land inside $request. A shell writes line
# by line, and a pipe keeps only short writes whole.
could_meet_a_beat() {
	[ -n "$has_lock" ] || return 1
	case $request in *"$newline"*) return 0 ;; esac
	[ "${#request}" -ge 500 ]
}

# exchange_between_beats SECONDS: sends $request while no beat is sent, and reads
# the answer. Sets status.
exchange_between_beats() {
	stop_beats
	converse "$1" send_patiently
	[ "$status" != late ] || return 0
	start_beats
	converse "$1" read_answer
}

# send_patiently: sends $request, and has the node wait as long for it as a slow link may take.
send_patiently() {
	send "beat 300${newline}{ beat; $request; }"
}

# ---- transport/confighops.sh
# Jump hosts from the user's ssh config. They get shared connections like the
# hive's own, since sshd drops logins that come many at once.

# adopt_config_hops LOGIN: turns the loaded login's ProxyJump into logins, and
# sets login_via to the last.
adopt_config_hops() {
	[ -n "$ssh_jump" ] && [ "$ssh_jump" != none ] || return 0
	hops_left=$ssh_jump,
	while [ -n "$hops_left" ]; do
		hop=${hops_left%%,*} hops_left=${hops_left#*,}
		split_hop "${hop#ssh://}"
		# The first line that holds a hop numbers it, whichever job wrote it.
		identity="$login_via $hop $login_config"
		say "$identity" >>"$work/config-hops"
		number=$(grep -nxF -- "$identity" "$work/config-hops")
		number=c${number%%:*}
		write_hop >"$job.hop" && mv "$job.hop" "$work/$number.login"
		notice_hop "$number"
		route_login_via "$number"
	done
}

# split_hop [USER@]HOST[:PORT]: sets hop_user, hop_host and hop_port.
split_hop() {
	hop_user='' hop_host=${1##*@} hop_port=''
	case $1 in *@*) hop_user=${1%@*} ;; esac
	case $hop_host in
	\[*\]:*) hop_port=${hop_host##*:} hop_host=${hop_host%:*} ;;
	\[*\] | *:*:*) ;;
	*:*) hop_port=${hop_host#*:} hop_host=${hop_host%:*} ;;
	esac
	hop_host=${hop_host#\[}
	hop_host=${hop_host%\]}
}

# write_hop: prints the values of the hop that was split last, for load_login.
write_hop() {
	for pair in "label=$hop_host" "host=$hop_host" "user=$hop_user" "port=$hop_port" \
		"config=$login_config" "via=$login_via" is_hop=yes; do
		quote "${pair#*=}"
		say "login_${pair%%=*}=$quoted"
	done
}

# notice_hop LOGIN: if that hop is a selected node, ties the login to it, and
# warns unless the hive orders the two nodes.
notice_hop() {
	[ -n "$node" ] || return 0
	hop_node=$(WAGGLE_TEXT=$hop_host awk '{ host = $0; sub(/^[0-9]+ /, "", host) }
		host == ENVIRON["WAGGLE_TEXT"] "" { print $1; exit }' "$work/hosts")
	[ -n "$hop_node" ] && [ "$hop_node" != "$node" ] && [ ! -e "$job.hop$hop_node" ] || return 0
	: >"$job.hop$hop_node"
	say "$1" >>"$work/$hop_node.also"
	(waits_for "$node" "$hop_node" || waits_for "$hop_node" "$node") && return
	hop_label=$(load_node "$hop_node" && say "$node_label")
	warn "the ssh config jumps through the node $hop_label, but the hive does not order the two; set deployment.jumpHost or dependsOn"
}

# waits_for A B: whether node A waits for a group that holds B. Loads A.
waits_for() {
	{ read -r _ && read -r groups; } <"$work/$2.edges"
	load_node "$1"
	for holding_group in $groups; do
		case "$node_waits " in *" $holding_group "*) return 0 ;; esac
	done
	return 1
}

# ---- transport/facts.sh
# Facts: what a node's last answer has told, as the seen_ values.

reset_facts() {
	seen_end='' seen_boot='' seen_running='' seen_profile='' seen_exit='' seen_present=''
	seen_holder='' seen_busy='' seen_verdict='' seen_lacks='' seen_warnings='' seen_account='' seen_advice=''
	seen_unpacks='' seen_degraded='' seen_stage='' seen_awaits='' seen_trial=''
	seen_name='' seen_change='' seen_owed='' seen_owed_for='' seen_from='' seen_from_profile='' seen_moving=''
	seen_checked='' seen_checks='' seen_target_checked='' seen_target_checks='' seen_closed='' seen_key='' seen_cut='' seen_unfinished=''
	seen_wants='' seen_unkept=0 seen_author='' seen_variant='' seen_from_variant='' seen_broken_units='' seen_runs='' seen_other_command=''
}

# read_facts: sets the seen_ values from $job.answer.
read_facts() {
	reset_facts
	while read -r _ fact value; do
		case $fact in
		end | running | profile | exit | present | holder | busy | verdict | unpacks | account | advice | degraded | stage | awaits | trial | \
			name | change | owed | from | moving | checked | closed | key | cut | author | variant | runs) eval "seen_$fact=\$value" ;;
		boot-id) seen_boot=$value ;;
		lacks) seen_lacks="$seen_lacks $value" ;;
		broken-unit) seen_broken_units="$seen_broken_units $value" ;;
		wants) seen_wants="$seen_wants $value" ;;
		unkept) ! is_count "$value" || seen_unkept=$value ;;
		warning) seen_warnings=$seen_warnings$value$newline ;;
		other-command) seen_other_command=yes ;;
		owed-for) seen_owed_for=$value ;;
		from-variant) seen_from_variant=$value ;;
		from-profile) seen_from_profile=$value ;;
		unfinished-live | on-trial) seen_unfinished=yes ;;
		check) seen_checks=$seen_checks$value$newline ;;
		target.check) seen_target_checks=$seen_target_checks$value$newline ;;
		target.checked) seen_target_checked=$value ;;
		esac
	done <"$job.answer"
}

# count_said: sets said_lines to how many lines of output the last request gave.
count_said() {
	said_lines=$(($(grep -c '' "$job.said") + seen_unkept))
}

# ---- transport/flood.sh
# Floods: more output than a shell could read, which takes it byte by byte. awk reads it
# instead, and hands it on in files. awk cannot tell when its input has paused, so ticks are
# written into the session's output, and at each it hands on what it has.

# read_flood: reads the rest of an answer, as read_answer does. The subshell is there to
# end the ticks even if its parent is killed.
read_flood() {
	# mawk would wait until its buffer is full.
	case $(awk -W version 2>&1 </dev/null) in mawk*) set -- -W interactive ;; *) set -- ;; esac
	is_shown='' is_raw=''
	[ ! -p /dev/stdout ] || is_shown=yes
	[ -z "$exec_command" ] || is_raw=yes
	(
		trap '' PIPE
		while sleep "$probe_pause"; do say "tick of $run_id" 1<>"$job.out$sessions" || exit; done </dev/null >/dev/null 2>&1 4>&- &
		WAGGLE_LABEL=$node_label awk "$@" -f "$work/flood.awk" "job=$job" "flood=$!" "mark=$fact_mark" "run=$run_id" "script=$$" \
			"work=$work" "pause=$short_pause" "is_shown=$is_shown" "is_raw=$is_raw" "verbose=$verbose"
		flood_status=$?
		kill -KILL "$!"
		wait "$!" 2>/dev/null
		exit "$flood_status"
	)
}

# ---- transport/hops.sh
# Hops: logins that several jobs may want at once. Each runs in a subshell.

# log_in_once LOGIN SECONDS: logs in to a hop. One job tries, and those that waited
# for it share its outcome.
log_in_once() {
	has_waited=''
	until take_turn; do
		[ ! -e "$work/abandoned" ] || return 1
		[ -p "$turn" ] || give_up_login "cannot write to $work" || return
		await_turn
		has_waited=yes
		is_open "$1" && return
		[ ! -s "$login.refusal" ] || break
	done
	if is_open "$1"; then
		outcome=0
	elif [ -s "$login.refusal" ] && { [ -n "$has_waited" ] || [ "$pool" != deploy ]; }; then
		read -r shared_refusal <"$login.refusal"
		give_up_login "$shared_refusal"
		outcome=1
	else
		# The master is asked for its process id here, and not by each that waited.
		log_in "$2" && { is_open "$1" || :; }
		outcome=$?
	fi
	: >"$turn.over"
	return "$outcome"
}

# in_turn NAME FUNCTION: runs FUNCTION while no other job has a turn of that name.
in_turn() {
	use_login "$1"
	until take_turn; do
		[ ! -e "$work/abandoned" ] && [ -p "$turn" ] || return 1
		await_turn
	done
	("$2")
	: >"$turn.over"
}

# take_turn: sets turn to the name of the login's next attempt, and fails if another
# job has it. The name is a pipe's, which its holder keeps open until it ends or dies.
take_turn() {
	turn=0
	while [ -e "$login.turn$turn.over" ]; do turn=$((turn + 1)); done
	turn=$login.turn$turn
	[ ! -e "$turn" ] && { [ -p "$job.holding" ] || mkfifo "$job.holding"; } || return 1
	exec 7<>"$job.holding"
	ln "$job.holding" "$turn" 2>/dev/null && return
	exec 7>&-
	return 1
}

# await_turn: returns once the turn's holder has ended.
await_turn() {
	# shellcheck disable=SC2094
	exec 7<>"$turn" 8<"$turn" 7>&-
	read -r _ <&8
	exec 8<&-
	: >"$turn.over"
}

# share_connection: lets a hop, such as a ProxyJump, use the connection of a node that has
# ended, if it would log in in just the same way. Fails if none does.
share_connection() {
	[ -e "$job.also" ] && [ -z "$local_run" ] && is_open "$node_login" || return 1
	load_login "$node_login"
	[ -z "$login_is_hop" ] || return 1
	close_session
	own=$work/$node_login own_way=''
	while read -r twin; do
		if [ ! -e "$work/$twin.login" ] || [ -e "$work/$twin.trust" ]; then continue; fi
		own_way=${own_way:-$(describe_login "$node_login")}
		[ "$(describe_login "$twin")" != "$own_way" ] || ! (give_socket "$twin") || return 0
	done <"$job.also"
	return 1
}

# describe_login LOGIN: prints all that decides where and how it logs in.
describe_login() {
	load_login "$1"
	say "$login_via $login_alias $login_host_key"
	print_ssh_config 2>/dev/null || say "$1"
}

# give_socket LOGIN: makes the node's master that login's too, with the host key
# that it was shown.
give_socket() {
	use_login "$1"
	take_turn || return
	[ ! -e "$login.trust" ] && [ -s "$own.trust" ] && ln "$own.ssh" "$login.ssh" &&
		cat "$own.trust" >"$login.trust" && cat "$own.master" >"$login.master"
	outcome=$?
	: >"$turn.over"
	return "$outcome"
}

# ---- transport/master.sh
# Masters: one login, made by ssh under the user's own config.

# print_ssh_config: prints all that ssh would use for the loaded login.
print_ssh_config() {
	eval "print_config_under $login_options"
}

print_config_under() {
	(as_user ssh -G ${login_config:+-F "$login_config"} ${login_user:+-l "$login_user"} "$@" \
		${login_port:+-p "$login_port"} -T -- "$login_host") </dev/null
}

# read_ssh_config: sets the ssh_ values to what ssh would use for the loaded login.
read_ssh_config() {
	if [ ! -e "$login.config" ]; then
		print_ssh_config >"$job.config" 2>"$job.said" || { give_up_login "$(last_words)"; return; }
		grep -E '^(hostname|port|proxyjump|connecttimeout|serveraliveinterval|stricthostkeychecking|hostkeyalias|userknownhostsfile|globalknownhostsfile|knownhostscommand) ' \
			"$job.config" >"$job.relevant" && mv "$job.relevant" "$login.config"
	fi
	ssh_host='' ssh_port='' ssh_jump='' ssh_timeout=none ssh_alive=0
	ssh_strict='' ssh_alias='' ssh_known_hosts='' ssh_global_hosts='' ssh_known_command=''
	while read -r option setting; do
		case $option in
		hostname) ssh_host=$setting ;;
		port) ssh_port=$setting ;;
		proxyjump) ssh_jump=$setting ;;
		connecttimeout) ssh_timeout=$setting ;;
		serveraliveinterval) ssh_alive=$setting ;;
		stricthostkeychecking) ssh_strict=$setting ;;
		hostkeyalias) ssh_alias=$setting ;;
		userknownhostsfile) ssh_known_hosts=$setting ;;
		globalknownhostsfile) ssh_global_hosts=$setting ;;
		knownhostscommand) ssh_known_command=$setting ;;
		esac
	done <"$login.config"
	is_count "$ssh_timeout" && [ "$ssh_timeout" -gt 0 ] || ssh_timeout=10
}

# list_own_words: prints $job.said without what ssh says of any connection, good or bad.
# From OpenSSH 10.1, that includes a warning on key exchange, in lines that open with "**".
list_own_words() {
	tr -d '\r' <"$job.said" | awk '!/^(debug[0-9]|Warning: Permanently|kex_exchange_id|Connection closed by UNKNOWN|Killed by signal|\*\* )/'
}

# last_words [OTHERWISE]: prints the lines of $job.said that explain a failure, as one.
last_words() {
	list_own_words | WAGGLE_TEXT=${1:-"the connection was closed"} awk '
		/HOST IDENTIFICATION HAS CHANGED/ { changed = "its host key is not the expected one. " }
		NF { before = last; last = substr($0, 1, 1000) }
		END {
			if (changed) before = ""
			print changed (before == "" ? "" : before " ") (last == "" ? ENVIRON["WAGGLE_TEXT"] : last)
		}'
}

# log_in SECONDS: starts the master of the loaded login.
log_in() {
	: >"$login.refusal"
	choose_trust certified
	start_master "${1:-$ssh_timeout}"
	if [ "$status" != 0 ] && trust_without_authority; then
		start_master "${1:-$ssh_timeout}"
	fi
	if [ "$status" != 0 ] && trust_under_alias; then
		start_master "${1:-$ssh_timeout}"
	fi
	if [ "$status" = 0 ] && trust_was_lost; then
		start_master "${1:-$ssh_timeout}"
	fi
	if [ "$status" = 0 ]; then
		# The master keeps this file open, so later output needs another.
		rm -f "$job.said"
		keep_trust
		return 0
	fi
	refusal="the login timed out"
	# ssh drops what a jump host says of a connection that it could not make.
	[ "$status" = late ] || refusal=$(last_words ${login_via:+"$ssh_host port $ssh_port took no connection"})
	say "$refusal" >"$login.refusal"
	give_up_login "$refusal"
}

# start_master SECONDS: one attempt to log in, and a patient one if a person has to
# approve it. Sets status.
start_master() {
	[ -z "$verbose" ] || say "logging in to $login_label"
	run_master "$1" "$at_terminal" 3
	[ -e "$job.approval" ] || return 0
	rm -f "$job.approval"
	run_master "$personal_wait" '' $((personal_wait / 5))
}

# run_master SECONDS HURRIED COUNT: runs ssh, which gives up after COUNT times five seconds
# of silence. The first value of an ssh option wins, so what must hold comes before the
# hive's sshOptions. As in Colmena, a port among those wins over targetPort.
run_master() {
	patience=$1 hurried=$2 silences=$3
	eval "set -- $trust $login_options"
	[ "$silences" = 3 ] || set -- -o ServerAliveInterval=5 -o ServerAliveCountMax="$silences" "$@"
	set -- ${login_config:+-F "$login_config"} ${login_user:+-l "$login_user"} \
		-o BatchMode=yes -o ControlMaster=yes -o ControlPersist=120 -o ClearAllForwardings=yes \
		-o RemoteCommand=none -o ConnectTimeout="$patience" "$@" ${login_port:+-p "$login_port"} -o LogLevel=INFO
	[ "$ssh_alive" != 0 ] || set -- "$@" -o ServerAliveInterval=5 -o ServerAliveCountMax=3
	[ -z "$compress" ] || [ -z "$login_is_node" ] || set -- "$@" -o Compression=yes
	if [ -n "$login_via" ]; then
		# ssh hands this command to a shell, so the address goes by a variable.
		export SHELL=/bin/sh WAGGLE_TO="[$ssh_host]:$ssh_port"
		set -- -o "ProxyCommand=ssh -F $work/client -o LogLevel=ERROR -S $work/$login_via.ssh -W \"\$WAGGLE_TO\" waggle" "$@"
	fi
	: >"$login.master"
	[ ! -e "$login.ssh" ] || rm -f "$login.ssh"
	try_login "$patience" "$hurried" "$@" -S "$login.ssh" -T -N -f -- "$login_host"
}

# ---- transport/password.sh
# Becoming root with a password. It is kept in a variable, and sent on the session only once
# sudo or doas has asked for it. So it is in no argument list, environment or file, and a
# shell never takes it for a command.

# keep_password SOURCE TEXT: SOURCE is the number of a sudoPasswordCommand, or "asked".
keep_password() {
	remember password "$1" "$2"
}

# has_password: whether there is one for the loaded node, and a program that can take it.
# Sets asker to that program, and asking_words to the command that makes it ask.
has_password() {
	recall password "${node_password:-asked}"
	[ -n "$recalled" ] || return 1
	asker='' asking_words=''
	eval "set -- $escalation"
	for escalation_word; do
		quote "$escalation_word"
		asking_words="$asking_words $quoted"
		[ -z "$asker" ] || continue
		case ${escalation_word##*/} in
		sudo | sudo-rs) asker=sudo asking_words="$asking_words -S -p '$fact_mark end asks$newline'" ;;
		doas) asker=doas ;;
		esac
	done
	[ -n "$asker" ]
}

# become_root_by_password: starts the session's shell as root. To keep an account from being locked,
# jobs take turns until the node has taken the password, and none repeats one that it has refused.
become_root_by_password() {
	if [ -e "$work/$node_number.accepted" ]; then offer_password; else in_turn "$node_number" offer_password; fi
	has_ended_with 0
}

offer_password() {
	if is_password_refused; then
		: >"$job.answer"
		say "its password has been refused, and is not tried again" >"$job.said"
		return
	fi
	send "{ echo $fact_mark end 0; $(unless_owner "echo $fact_mark end 0") $("ask_by_$asker"); exit; }"
	read_greeting && read_greeting || return
	has_ended_with asks || return
	recall password "${node_password:-asked}"
	send "$recalled"
	read_greeting || return
	if has_ended_with 0; then
		: >"$work/$node_number.accepted"
	else
		say "$node_number" >>"$work/refused"
		[ -s "$job.said" ] || say "the password was refused" >"$job.said"
	fi
}

is_password_refused() {
	grep -qsx "$node_number" "$work/refused"
}

# has_ended_with WORD: whether that is the end of the node's last answer.
has_ended_with() {
	grep -qx "waggle end $1" "$job.answer"
}

# ask_by_sudo, ask_by_doas: print the node's command. It answers "asks" at a prompt, 0 from
# root's shell, and "refused" if the program gives up.
ask_by_sudo() {
	say "$asking_words /bin/sh -c 'echo $fact_mark end 0; exec /bin/sh'; [ \$? != 1 ] || echo $fact_mark end refused"
}

# doas reads only a terminal, so script(1) gives it one, on which the first byte is the prompt.
# Its input and output stay the session's, and root's shell leaves that terminal. doas
# resets PATH, so setsid is looked up before.
ask_by_doas() {
	quote "exec $asking_words /bin/sh -c 'echo $fact_mark end 0; exec \"\$0\" -w /bin/sh' \"\$(command -v setsid)\" <&5 >&6 2>&6 5<&- 6>&- 7>&-"
	say "keys=\$(mktemp -d) && mkfifo \"\$keys/typed\" && exec 5<&0 6>&1 7<>\"\$keys/typed\" && rm -r \"\$keys\" &&
		{ SHELL=/bin/sh script -qec $quoted /dev/null <&7; [ \$? != 1 ] || echo $fact_mark end refused >&6; } |
		{ [ -n \"\$(head -c 1)\" ] && echo $fact_mark end asks && IFS= read -r typed <&5 && printf '%s\\n' \"\$typed\" >&7; typed=; cat >/dev/null; }"
}

# ---- transport/payloads.sh
# Payloads: what follows a request as data. A shell reads its commands byte by byte, and may
# read ahead, so bulk is no part of a request, and is sent only once the node has asked for it.

# follow_up SECONDS FUNCTION [ARGUMENT...]: after an answer that waits for data, sends what
# FUNCTION prints, and takes the second answer. If that is no success, the session is over.
follow_up() {
	allowed_for_data=$1
	shift
	"$@" >&7 2>"$job.packing" 3>&- 7>&- 8<&- &
	sender=$!
	bounded "$allowed_for_data" read_answer <&8
	read_session_status
	judge_answer
	case $reply in ok) ;; failed) [ "$1" = print_payloads ] || finish_session ;; *) close_session ;; esac
	wait "$sender"
	[ "$reply" = ok ]
}

# keep_payload NUMBER BASE64: keeps bytes in memory, for a node that wants them by that number.
keep_payload() {
	remember payload "$1" "$2"
}

# name_payload NUMBER FILE SIZE: the same for the bytes of a file, which stay there.
name_payload() {
	remember payload_file "$1" "$2"
	remember payload_size "$1" "$3"
}

# print_payload NUMBER: a file gives the promised size even if it has changed since.
print_payload() {
	recall payload_file "$1"
	if [ -n "$recalled" ]; then
		payload_file=$recalled
		recall payload_size "$1"
		cat -- "$payload_file" /dev/zero 2>/dev/null | head -c "$recalled"
	else
		recall payload "$1"
		say "$recalled" | base64 -d
	fi
}

# print_payloads: prints those that the node wants.
print_payloads() {
	for payload in $seen_wants; do
		is_count "$payload" && print_payload "$payload" || return
	done
}

# exchange_with_payloads SECONDS: sends $request and the payloads that the node then wants,
# with no beat in between. Sets reply.
exchange_with_payloads() {
	stop_beats
	converse "$1" exchange
	judge_answer
	[ "$reply" != ok ] || [ -z "$seen_wants" ] || follow_up "$1" print_payloads
	case $has_lock:$reply in yes:ok | yes:failed) start_beats ;; esac
}

# ---- transport/remote.sh
# Requests: having the node's program do one thing.

reset_remote() {
	informed_session='' lines_for_shell=0
	pick_programs
	forget_answer
}

# forget_answer: for a request that could not be sent at all.
forget_answer() {
	reply=lost
	reset_facts
}

# just_ask SECONDS WHO REQUEST [ARGUMENT...]: runs one request as WHO: user, which is the login, or
# root, which for a user's profile stands for that user.
# Its output is logged, its facts are left in $job.answer, and reply is set to:
#   ok, failed   the request ran
#   lost, late   the session broke, or the time ran out: it may have run
#   refused      the program never ran, as when sudo wants a password
just_ask() {
	allowed=$1
	use_session "$2"
	shift 2
	write_request "$@"
	: >"$job.answer"
	# The output of a user's command may be one endless line.
	lines_for_shell=200
	[ "$1" != run ] || lines_for_shell=0
	if [ "$1" = keys ]; then
		[ -z "$has_lock" ] || request="{ beat $allowed; $request; beat; }"
		exchange_with_payloads "$allowed"
	else
		if could_meet_a_beat; then exchange_between_beats "$allowed"; else converse "$allowed" exchange; fi
		judge_answer
	fi
	case $reply in ok | failed) ;; *) close_session ;; esac
	[ "$reply" = ok ]
}

# judge_answer: sets reply and the seen_ values, from $job.answer and how its reading ended.
judge_answer() {
	read_facts
	case $status:$seen_end in
	0:0) reply=ok ;;
	0:?*) reply=failed ;;
	late:*) reply=late ;;
	*) judge_silence ;;
	esac
	note_answered
}

# write_request REQUEST [ARGUMENT...]: sets request to its text, after what the
# session lacks of the program. It is one compound command, so that a part of it
# does nothing.
write_request() {
	quote_all "$@"
	request="serve$words"
	if [ "$1" != links ] && [ "$informed_session" != "$sessions" ]; then
		request=$requests_program$newline$request informed_session=$sessions
	fi
	[ -z "$session_is_new" ] || request="$serve_program${newline}begin_session $fact_mark$target_description$newline$request"
	request="{ $request; }"
}

# load_node_programs: keeps the texts that sessions are sent, for each kind of target in
# the run, and sets the mark of their facts.
load_node_programs() {
	fact_mark=fact-of-$run_id
	while read -r used_kind; do
		quote_all "$(text_for "$used_kind" shared)" "$(text_for "$used_kind" detached)"
		remember requests "$used_kind" "$(text_for "$used_kind" requests)${newline}take_programs$words"
		remember session "$used_kind" "$(text_for "$used_kind" session)"
	done <"$work/kinds"
}

# pick_programs: sets those for the loaded node.
pick_programs() {
	recall requests "$node_kind"
	requests_program=$recalled
	recall session "$node_kind"
	serve_program=$recalled
	quote_all "$node_profile" "$node_profile_path" "$node_activate" "$node_wrapped"
	target_description=$words
}

# text_for KIND PROGRAM: prints it without comments and indents, as a shell reads a pipe byte by byte.
text_for() {
	"text_for_$1_$2" | sed 's/^[[:blank:]]*//; /^#/d; /^$/d'
}

# judge_silence: sets reply for a session that ended without an answer.
judge_silence() {
	reply=lost
	[ -n "$session_is_new" ] && [ "$status" = 1 ] || return 0
	# The session may be alive after all, as when the workspace could not take its answer.
	silent_session=$session
	close_session
	! is_password_refused || { reply=refused && return; }
	wait "$silent_session"
	case $? in 255 | 129 | 130 | 137 | 141 | 143) ;; *) reply=refused ;; esac
}

# explain_reply SECONDS WHO: sets trouble and advice from a request that failed.
explain_reply() {
	case $reply in
	lost) set_trouble "the connection was lost" ;;
	late) set_trouble "no result after $1 s" ;;
	failed) set_trouble "$(last_words)" ;;
	refused)
		set_trouble "the node's shell ran nothing: $(last_words)"
		if [ "$2" = root ] && [ -n "$escalation" ]; then
			set_trouble "cannot become ${node_owner:-root}: $(last_words)"
			set_advice "this user must be allowed to run \"${escalation# } /bin/sh\"; if sudo or doas wants a password, add --ask-sudo-password, or set security.sudo.wheelNeedsPassword = false"
			! lacks_owner || set_advice "deploy the system that makes this user first"
			! is_password_refused || set_advice "the password was tried once on this node; run again with the right one"
		fi
		;;
	esac
}

# ---- transport/route.sh
# Routes: one connection to each machine, made through the one before it.
#
# A login is opened once, with the user's own ssh config, as a master on the
# socket LOGIN.ssh. Everything else goes through that socket with
# a config that cannot log in by itself, and so cannot take another route.

# write_client_config: writes that config. It asks for all that ssh grants to a session
# and not to a connection, and the master passes on only what its own config allows.
write_client_config() {
	say "ProxyCommand false${newline}ControlMaster no${newline}LogLevel QUIET${newline}ForwardAgent yes${newline}SendEnv *" >"$work/client"
}

# connect [SECONDS]: makes sure that the node's connection is open, giving a new
# login SECONDS to answer. On failure sets trouble to the reason.
connect() {
	[ -z "$local_run" ] && ! is_open "$node_login" || return 0
	close_session
	if (open_login "$node_login" "${1-}" 0); then
		return 0
	fi
	leave_if_abandoned
	set_trouble "$(cat "$job.trouble")"
	return 1
}

# exec_user_session TTY [WORD...]: becomes the user's own ssh to the loaded node, over its open
# connection. It has a terminal if TTY is set, or as ssh would decide.
exec_user_session() {
	with_tty=$1
	shift
	restore_locale
	as_user ssh -F "$work/client" -S "$work/$node_login.ssh" ${with_tty:+-t} -- waggle "$@"
}

# disconnect: closes the node's connection, so that the next one is a new login.
disconnect() {
	[ -z "$local_run" ] || return 0
	close_session
	close_socket "$work/$node_login.ssh"
}

# leave_node: closes the node's connection, unless others jump through it.
leave_node() {
	close_session
	[ -n "$node_login" ] || return 0
	load_login "$node_login"
	[ -n "$login_is_hop" ] || disconnect
}

# close_socket PATH: ends the master at PATH, if there is one.
close_socket() {
	[ -S "$1" ] || return 0
	ssh -F "$work/client" -S "$1" -O exit waggle </dev/null >/dev/null 2>&1
	[ ! -e "$1" ] || rm -f "$1"
}

# is_open LOGIN: whether its master is running. Starting ssh is a large part of a
# node's cost, so a master is asked for its process id once, and then known by it.
is_open() {
	[ -S "$work/$1.ssh" ] || return 1
	read -r master 2>/dev/null <"$work/$1.master" && kill -0 "$master" 2>/dev/null && return
	master=$(ssh -F "$work/client" -S "$work/$1.ssh" -O check waggle </dev/null 2>&1) || return
	master=${master##*pid=} master=${master%%)*}
	! is_count "$master" || say "$master" >"$work/$1.master"
}

# open_login LOGIN SECONDS DEPTH: opens LOGIN and the hops before it, or writes
# why not to $job.trouble. It recurses, so it is always called in a subshell.
open_login() {
	is_open "$1" && return
	use_login "$1"
	load_login "$1"
	[ "$3" -le 16 ] || give_up_login "more than 16 jump hosts; the ssh config may jump in a loop" || return
	read_ssh_config || return
	[ -n "$login_via" ] || adopt_config_hops "$1"
	if [ -n "$login_via" ] && ! is_open "$login_via" && ! (open_login "$login_via" '' $(($3 + 1))); then
		return 1
	fi
	if [ "$1" = "$node_login" ] && [ -z "$login_is_hop" ]; then
		log_in "$2"
	else
		log_in_once "$1" "$2"
	fi
}

# use_login LOGIN: sets login to the stem of its files.
use_login() {
	login=$work/$1
}

# give_up_login REASON: fails, naming the login and the way to it.
give_up_login() {
	if [ "$login" != "$work/$node_login" ]; then
		say "no answer from the jump host $login_label: $1"
	elif [ -n "$login_via" ]; then
		load_login "$login_via"
		say "no answer through $login_label: $1"
	else
		say "no answer: $1"
	fi >"$job.trouble"
	return 1
}

# ---- transport/session.sh
# Sessions: one shell on the node serves a job's requests for as long as its
# connection lasts. The job writes to it on descriptor 7, and reads on 8.
#
# The program and the requests travel on standard input, so the login shell, which
# may be fish, sees only the word /bin/sh. Facts come back among the log's lines,
# behind a mark that no other output holds.

# reset_session: forgets any session, and sets escalation to how the next becomes root.
reset_session() {
	session='' session_is_new='' session_user='' sessions=0 has_lock='' escalation=$node_escalate
	[ -z "$local_run" ] || [ -n "$local_sudo" ] || [ "${node_owner:-root}" != root ] || escalation=''
	exec 7>&- 8<&-
	reset_beats
}

# note_answered: the session has had its first request.
note_answered() {
	session_is_new=''
}

# note_locked: the session holds the node's lock, and is kept alive for that.
note_locked() {
	has_lock=yes
	start_beats
}

# use_session WHO: makes sure of a session as WHO, root or user. The one that
# holds the lock serves both.
use_session() {
	if [ -n "$session" ] && { [ "$session_user" = "$1" ] || [ -z "$escalation" ] || [ -n "$has_lock" ]; }; then
		return 0
	fi
	finish_session
	# A dead session may hold its pipes for a while, so each gets new ones.
	while [ -e "$job.in$sessions" ]; do sessions=$((sessions + 1)); done
	mkfifo "$job.in$sessions" "$job.out$sessions" || leave_job "cannot write to $work"
	# Opened in this order, no end waits for the other: a child's death would
	# interrupt that, and leave the other end waiting for ever.
	# shellcheck disable=SC2094
	exec 7<>"$job.in$sessions" 5<"$job.in$sessions" 7>"$job.in$sessions" \
		8<>"$job.out$sessions" 6>"$job.out$sessions" 8<"$job.out$sessions"
	exec_shell <&5 >&6 2>&6 3>&- 5<&- 6>&- 7>&- 8<&- &
	session=$! session_user=$1 session_is_new=yes
	exec 5<&- 6>&-
}

# exec_shell: becomes a shell on the node, which reads its commands from input.
exec_shell() {
	[ -z "$local_run" ] || as_user /bin/sh
	# SendEnv may pass the locale on.
	restore_locale
	shielded ssh -F "$work/client" -S "$work/$node_login.ssh" -T waggle /bin/sh
}

# close_session: ends the session's input, and with it the session and its lock.
close_session() {
	stop_beats
	session='' has_lock=''
	exec 7>&- 8<&-
}

# converse SECONDS FUNCTION: runs FUNCTION with the session's output as its input,
# and the session's input on descriptor 4. Sets status.
converse() {
	bounded "$1" "$2" <&8 4>&7
	read_session_status
}

# exchange: sends $request, and reads the answer. A new session becomes root first.
exchange() {
	if [ -n "$session_is_new" ] && [ "$session_user" = root ] && [ -n "$escalation" ]; then
		become_root || return
	fi
	send "$request"
	[ -z "$session_is_new" ] || read_greeting || return
	read_answer
}

# become_root: a shell may read ahead, so the next one's input waits until it is due.
become_root() {
	if has_password; then
		become_root_by_password
	else
		send "{ echo $fact_mark end 0; $(unless_owner :)$escalation /bin/sh; exit; }"
		read_greeting
	fi
}

# unless_owner COMMAND: where ssh's config chooses the login, that may be the profile's owner
# already. This prints the words that then run COMMAND and a shell, with no escalation. They also
# end the session if the owner does not exist.
unless_owner() {
	[ -n "$node_owner" ] || return 0
	quote "$node_owner"
	say "[ \"\$(id -un)\" != $quoted ] || { $1; exec /bin/sh; }; id -u $quoted >/dev/null 2>&1 || { echo 'there is no such user'; exit 1; };"
}

# lacks_owner: whether the last request was refused because that user does not exist.
lacks_owner() {
	[ -n "$node_owner" ] && [ "$reply" = refused ] && grep -qx 'there is no such user' "$job.said"
}

# read_greeting: waits for a new shell's first answer. What comes before that, as
# from the login shell, is printed only if the shell never answers.
read_greeting() {
	read_lines 1000000 >/dev/null
	case $? in 0) return 0 ;; 2) return 2 ;; esac
	[ -z "$line" ] || say "$line" >>"$job.said"
	cat "$job.said"
	return 1
}

# send TEXT: writes to the session. If that has ended, its output says why.
send() {
	trap '' PIPE
	say "$1" >&4 2>/dev/null
}

# read_answer: prints a request's log, and keeps it in $job.said and its facts in
# $job.answer. Fails if the session ends before the request does, with any
# unfinished line left in $line. Gives 2 if the facts cannot be kept.
read_answer() {
	read_lines "$lines_for_shell"
}

# read_lines COUNT: the same. After so many lines of log, awk reads the rest.
read_lines() {
	line='' lines_read=0
	while [ "$lines_read" -lt "$1" ] && IFS= read -r line; do
		case $line in
		*"tick of $run_id") ;;
		*"$fact_mark progress "*) say "$fact_mark ${line#*"$fact_mark "}" ;;
		*"$fact_mark "*)
			marked=${line#*"$fact_mark "} line=${line%%"$fact_mark "*}
			# An answer with a fact missing must not pass for a whole one.
			say "waggle $marked" >&5 || return 2
			[ -z "$line" ] || pass_line "$line"
			case $marked in "end "*) return 0 ;; esac
			;;
		*)
			pass_line "$line"
			lines_read=$((lines_read + 1))
			;;
		esac
	done 5>"$job.answer" 6>"$job.said"
	if [ "$lines_read" -ge "$1" ]; then
		line=''
		read_flood
		return
	fi
	[ -z "$line" ] || say "$line"
	return 1
}

# drain_session SECONDS: ends the session, and gives all that it started that long to
# close its output.
drain_session() {
	stop_beats
	exec 7>&-
	bounded "$1" pass_lines <&8
	read_session_status
	close_session
}

# read_session_status: sets status. A connection holds its dead client's output open for
# as long as it lives, so a session that is late costs its connection.
read_session_status() {
	read_status
	[ "$status" != late ] || [ -z "$node_login" ] || close_socket "$work/$node_login.ssh"
}

# finish_session: ends the session, if there is one, and waits until the node has seen
# that. Under sshd's "MaxSessions 1", the next one would be refused before then.
finish_session() {
	[ -z "$session" ] || drain_session 10
	close_session
}

# ---- transport/slices.sh
# Slices: cutting a stream into them, and packing each once for all nodes that need it.

# send_slices SHARING: reads the lines of $job.slices, and prints those slices. The new
# archives come on descriptor 5, and their bases on 6.
send_slices() {
	shared_slice=''
	while read -r slice_key old_bytes new_bytes; do
		take_bytes "$new_bytes" "$job.slice" <&5 && take_bytes "$old_bytes" "$job.base" <&6 || return
		shared_slice=$work/slices/$slice_key
		if [ -z "$1" ] || claim_slice; then
			pack_slice "$1"
			packing=$?
			[ -z "$1" ] || leave_slice "$packing" 2>/dev/null
			[ "$packing" = 0 ] || return
		elif ! await_slice; then
			pack_slice '' || return
		fi
		send_slice "$packed" "$used_bytes" "$new_bytes" "$packed_bytes" "$saved_bytes" || return
	done
}

# take_bytes COUNT FILE: moves just so many bytes of the input to FILE. Of the POSIX
# utilities only dd reads no further than it is told, and a pipe may give it fewer.
take_bytes() {
	: >"$2" || return
	untaken=$1
	while [ "$untaken" -gt 0 ]; do
		block=$((untaken < 16384 ? untaken : 16384)) untaken_before=$untaken
		dd bs="$block" count=$((untaken / block)) >>"$2" 2>/dev/null || { say "cannot write to $work" >&2 && return 1; }
		untaken=$(($1 - $(wc -c <"$2")))
		[ "$untaken" -lt "$untaken_before" ] || { say "a path in this machine's store is shorter than Nix has recorded" >&2 && return 1; }
	done
}

# pack_plainly [LEVEL]: compresses its input, if the node can undo that.
# shellcheck disable=SC2120
pack_plainly() {
	if [ -n "$codec" ]; then shielded zstd -q -c "$@"; else cat; fi
}

# pack_slice SHARING: packs $job.slice, as a difference from $job.base if there is one. Sets packed
# to the file, and the numbers that send_slice takes. To know what a delta saves takes a
# second compression, whose result is sent if it is the smaller. A whole slice that is packed once
# and sent several times repays a higher level.
pack_slice() {
	packed=$job.packed used_bytes=$old_bytes saved_bytes=0
	# Another job may be reading the last one by its other name.
	rm -f "$job.packed" "$job.plain"
	if [ "$old_bytes" = 0 ]; then
		(pack_plainly ${1:+-9}) <"$job.slice" >"$packed" && packed_bytes=$(($(wc -c <"$packed")))
		return
	fi
	pack_plainly <"$job.slice" >"$job.plain" &
	(shielded zstd -q -c --patch-from="$job.base" "$job.slice") >"$packed" 2>/dev/null
	has_delta=$?
	wait "$!" || return
	packed_bytes=$(($(wc -c <"$packed"))) plain_bytes=$(($(wc -c <"$job.plain")))
	if [ "$has_delta" = 0 ] && [ "$packed_bytes" -lt "$plain_bytes" ]; then
		saved_bytes=$((plain_bytes - packed_bytes))
	else
		packed=$job.plain packed_bytes=$plain_bytes used_bytes=-$old_bytes
	fi
}

# send_slice FILE OLD NEW PACKED SAVED: prints a slice, and adds it to the job's tally. A negative
# OLD has the node pass over that much of the bases.
send_slice() {
	{ say "$2 $(($4))" && cat; } <"$1" || return
	say "$3 $(($4)) $5" 2>/dev/null >>"$job.sent" || :
}

# claim_slice: whether this job is the first to want the slice.
claim_slice() {
	(set -C && : >"$shared_slice.claim") 2>/dev/null
}

# leave_slice STATUS: keeps a slice that was packed for the other jobs, unless they have 512 MiB already.
leave_slice() {
	kept_kib=$(du -sk "$work/slices")
	if [ "$1" = 0 ] && [ "${kept_kib%%[!0-9]*}" -lt 524288 ] && ln "$packed" "$shared_slice"; then
		say "$used_bytes $packed_bytes $saved_bytes"
	else
		say none
	fi >"$shared_slice.sizes"
}

# await_slice: sets what pack_slice does, from another job's work. Fails if that job has
# not kept the slice, or seems to have died.
await_slice() {
	set_deadline 20
	while [ ! -s "$shared_slice.sizes" ] && time_left "$deadline"; do sleep "$short_pause"; done
	packed=$shared_slice
	read -r used_bytes packed_bytes saved_bytes 2>/dev/null <"$shared_slice.sizes" && [ "$used_bytes" != none ]
}

# ---- transport/stream.sh
# The stream of a copy. It goes over the job's own session, and node/common/receive.sh is
# its other end. It carries a manifest with each path's references, hash and signatures,
# and then the archives. Both come from this machine's "nix-store --serve".
#
#   a line      the commands with which the node dumps the bases of deltas from its own store
#   a line      a deadline, and the commands that dump paths from its site's store
#   slices      each a line "OLD PACKED" and then PACKED bytes. They unpack to the next part of the
#               manifest and the archives, with the next OLD bytes of the bases as their reference.
#   "end"

# describe_lacking: describes the paths that the node has just named, in $job.described.
# Sets is_bulky if they are enough to repay the work of deltas, slices and a site.
describe_lacking() {
	is_bulky='' codec=$seen_unpacks
	for path in $seen_lacks; do
		say "$path"
		[ -z "$verbose" ] || say "copying path '$path'" >&5
	done 5>&1 >"$job.lacks"
	{ run_awk wire queries -- "$job.lacks" | ask_own_store | od -An -v -to1 | run_awk wire described -- "paths=$job.lacks"; } \
		>"$job.described" 2>"$job.said" && read -r _ lacking_kib lacking_bytes <"$job.described" || return
	[ "$lacking_kib" -lt "$bulky_kib" ] || is_bulky=yes
}

# send_described BASES NEARBY SHARING: sends those paths, and sets reply. The first two are
# files for slices.awk, or empty. With SHARING, other jobs use the slices that this one packs.
send_described() {
	[ -n "$codec" ] || set -- '' "$2" ''
	follow_up "$forever" pack_stream "$@" && return
	# A stream that stopped here is the cause of what the node says, not its result.
	! grep -v 'Broken pipe' "$job.packing" >"$job.fault" || [ "$reply" != failed ] || tee "$job.said" <"$job.fault"
	return 1
}

# pack_stream BASES NEARBY SHARING: prints the stream. One that fails still ends in good form.
pack_stream() {
	if lay_out_stream "$1" "$2"; then
		cat "$job.opening" && if [ -n "$is_bulky" ]; then pack_in_slices "$3"; else pack_at_once; fi
	else
		say "$newline"
	fi
	say end
}

lay_out_stream() {
	if [ -n "$is_bulky" ]; then
		sort "$job.described" | run_awk wire namesakes slices -- "job=$job" "bases=$1" "nearby=$2"
	else
		run_awk wire namesakes slices -- "job=$job" "$job.described"
	fi
}

# pack_at_once: prints a small copy as one slice.
pack_at_once() {
	{ cat "$job.manifest" && ask_own_store <"$job.new"; } | pack_plainly >"$job.packed" &&
		send_slice "$job.packed" 0 "$lacking_bytes" "$(wc -c <"$job.packed")" 0
}

# pack_in_slices SHARING: prints the manifest's slice, and then the archives'.
pack_in_slices() {
	ask_own_store <"$job.new" | {
		take_bytes 16 "$job.slice" && cat "$job.manifest" "$job.slice" | pack_plainly >"$job.packed" &&
			send_slice "$job.packed" 0 0 "$(wc -c <"$job.packed")" 0 || exit
		ask_own_store <"$job.old" 5<&- | { take_bytes 16 "$job.base" && send_slices "$1" 6<&0 <"$job.slices"; }
	} 5<&0
	rm -f "$job.slice" "$job.base" "$job.packed" "$job.plain"
}

# ask_own_store: prints this machine's answers to the commands that it reads, as formats.
ask_own_store() {
	while read -r format; do
		# shellcheck disable=SC2059 # a format is how a shell writes any byte
		printf "$format" || exit
	done | shielded nix-store --serve
}

# ---- transport/trust.sh
# Host keys. A first login may learn a key, as ssh's accept-new does. Every
# later login of the run, as after a reboot, must show that same key.

# choose_trust certified|plain: sets trust to the ssh options, quoted, for the loaded login,
# and trust_place to those of them that say where its key is kept. If certified,
# it expects a certificate where the user has an authority for the host.
choose_trust() {
	may_use_alias='' expects_certificate='' trust_place='' checking=accept-new
	[ "$ssh_strict" != true ] || checking=yes
	if [ -s "$login.trust" ]; then
		read -r trust_place <"$login.trust"
		checking=yes
	elif [ -n "$login_host_key" ]; then
		say "waggle $login_host_key" >"$login.known"
		trust_privately
		trust_place="$trust_place -o GlobalKnownHostsFile=/dev/null -o VerifyHostKeyDNS=no"
		[ -z "$ssh_known_command" ] || trust_place="$trust_place -o KnownHostsCommand=none"
		checking=yes
	elif [ "$checking" = accept-new ] && { [ -e "$login.unstored" ] || forgets_keys; }; then
		trust_privately
	elif [ -n "$login_alias" ] && [ -z "$ssh_alias" ]; then
		# One private address may be two machines behind two jump hosts. A key
		# that the user has under the plain address still counts.
		if [ "$1" = certified ] && has_authority; then
			# A certificate names the address, and would be no good for the alias.
			expects_certificate=yes checking=yes
		elif [ -n "$login_twin" ] || alias_is_known; then
			trust_place="-o HostKeyAlias=$login_alias"
		elif [ "$checking" = accept-new ]; then
			may_use_alias=yes checking=yes
		fi
	fi
	trust="$trust_place -o StrictHostKeyChecking=$checking"
}

# trust_privately: keeps the login's key in the workspace.
trust_privately() {
	trust_place="-o HostKeyAlias=waggle -o UserKnownHostsFile=$login.known -o CheckHostIP=no"
	trust_place="$trust_place -o UpdateHostKeys=no -o NoHostAuthenticationForLocalhost=no"
}

# forgets_keys: whether the user has asked ssh to keep no key for this login.
forgets_keys() {
	case $ssh_known_hosts in /dev/null | none) return 0 ;; esac
	case $ssh_strict$login_options in false*[Ss]trict[Hh]ost[Kk]ey[Cc]hecking*) return 0 ;; esac
	return 1
}

# look_up_host NAME FILE...: prints the lines of those known_hosts files that match NAME.
look_up_host() {
	looked_up=$1
	shift
	for hosts_file; do
		[ ! -s "$hosts_file" ] || ssh-keygen -F "$looked_up" -f "$hosts_file" 2>/dev/null
	done
}

# alias_is_known: whether a known_hosts file has a key for the login's alias itself, and
# not for a pattern. A wrong no costs only a second attempt.
alias_is_known() {
	# shellcheck disable=SC2086 # ssh lists the files as words
	case $newline$(look_up_host "$login_alias" $ssh_known_hosts) in
	*"$newline$login_alias "* | *"$newline|"*) ;;
	*) return 1 ;;
	esac
}

# has_authority: whether a known_hosts file has a certificate authority for the login's address.
# shellcheck disable=SC2086 # ssh lists the files as words
has_authority() {
	grep -qs '@cert-authority' $ssh_known_hosts $ssh_global_hosts </dev/null || return
	{ look_up_host "$ssh_host" $ssh_known_hosts $ssh_global_hosts; look_up_host "[$ssh_host]:$ssh_port" $ssh_known_hosts $ssh_global_hosts; } |
		grep -q '^@cert-authority'
}

# trust_without_authority: after a login that failed because the host showed no good
# certificate, sets trust as for a host that has no authority.
trust_without_authority() {
	[ -n "$expects_certificate" ] && grep -q 'Host key verification failed' "$job.said" || return 1
	choose_trust plain
}

# trust_under_alias: after a login that failed because its key is not known at
# all, sets trust to learn it under the alias.
trust_under_alias() {
	[ -n "$may_use_alias" ] && grep -q 'host key is known for' "$job.said" || return 1
	trust_place="-o HostKeyAlias=$login_alias"
	trust="$trust_place -o StrictHostKeyChecking=accept-new"
}

# trust_was_lost: after a login whose new key ssh could not store, as with a
# read-only home, closes it and sets trust to learn the key in the workspace.
trust_was_lost() {
	[ ! -e "$login.unstored" ] && [ -s "$job.said" ] && grep -q 'Failed to add the host' "$job.said" || return 1
	: >"$login.unstored"
	close_socket "$login.ssh"
	choose_trust plain
}

# keep_trust: holds later logins to the key that this one showed.
keep_trust() {
	say "$trust_place" >"$login.trust"
}

# ---- base/bounded.sh
# Bounded commands: whatever a job waits for has a deadline, and can be ended.

# bounded SECONDS COMMAND...: runs COMMAND, which may be a function, on this
# function's input, and writes its exit status, or "late", to $job.status.
bounded() {
	if [ "$1" -ge "$forever" ]; then
		shift
		run_child "$@"
		return 0
	fi
	sleep "$1" >/dev/null 2>&1 3>&- 4>&- 7>&- 8<&- &
	timer=$!
	shift
	{
		{
			run_child "$@" <&5 5<&-
			kill -KILL "$timer" 2>/dev/null
		} &
	} 5<&0
	wrapper=$!
	if wait "$timer" 2>/dev/null; then
		kill_child "$job.child"
		wait "$wrapper"
		say late >"$job.status"
	else
		wait "$wrapper"
	fi
	return 0
}

# run_child COMMAND...: runs it where kill_child can find it, and without the
# job's pipes, which a daemon would keep open.
run_child() {
	{ "$@" <&5 3>&- 5<&- 7>&- 8<&- & } 5<&0
	say "$!" >"$job.child"
	[ ! -e "$work/abandoned" ] || kill_child "$job.child"
	wait "$!" 2>/dev/null
	say "$?" >"$job.status"
	: >"$job.child"
}

# read_status: sets status to how the last bounded command ended. Ends the job
# if the run has been abandoned.
read_status() {
	leave_if_abandoned
	peek_status
}

# peek_status: the same, for a subshell that has to go on.
peek_status() {
	status=late
	read -r status <"$job.status" || status=late
}

# pass_lines: prints a command's output, and adds its whole lines to $job.said.
# It ends with the output, or at the words "end of" and the run's id.
pass_lines() {
	while IFS= read -r output; do
		case $output in
		*"end of $run_id") output=${output%"end of $run_id"} && break ;;
		*"tick of $run_id") if [ "$output" = "tick of $run_id" ]; then continue; else output=${output%"tick of $run_id"}; fi ;;
		esac
		pass_line "$output"
	done 6>>"$job.said"
	[ -z "$output" ] || say "$output"
}

# pass_line TEXT: prints it, and keeps it on descriptor 6.
pass_line() {
	say "$1" >&6
	case $verbose$1 in "copying path '"*) ;; *) say "$1" ;; esac
}

# kill_child FILE: kills the command whose process id is in FILE, with its
# process group if it leads one.
kill_child() {
	read -r child 2>/dev/null <"$1" || return 0
	kill -KILL "-$child" 2>/dev/null || kill -KILL "$child" 2>/dev/null
}

# nap FLAG FILE: sleeps for a second, with the sleep's process id in FILE. Fails if
# the file FLAG is empty by then.
nap() {
	sleep 1 &
	say "$!" >"$2"
	[ -s "$1" ] || kill -KILL "$!"
	wait "$!" 2>/dev/null
	: >"$2"
	[ -s "$1" ] && kill -0 "$$" 2>/dev/null
}

# ---- base/clock.sh
# Clocks and deadlines.

# set_deadline SECONDS: sets deadline to the end of a period that starts now, and left to
# its length. Periods nest, so each caller keeps its own deadline.
set_deadline() {
	read_seconds
	deadline=$((seconds + $1 + 1)) left=$1
}

# time_left DEADLINE [GRACE]: sets left to the seconds until then. After it, this fails and
# sets left to GRACE, or to 1.
time_left() {
	read_seconds
	left=$(($1 - seconds))
	[ "$left" -le 0 ] || return 0
	left=${2:-1}
	return 1
}

# read_seconds: sets seconds to a count of them. Linux has one that takes no
# process to read, and does not jump when the clock is set.
read_seconds() {
	[ -r /proc/uptime ] && IFS=. read -r seconds _ </proc/uptime && return
	read_clock
	seconds=$now
}

# stamp_time: sets stamp to the time for a result. That takes a process, so it is zero
# in a run that writes its results to no file.
stamp_time() {
	stamp=0.000
	[ -z "$report$events$joblog" ] || { read_clock && stamp=$now.$millis; }
}

# read_clock: sets now to the Unix time, and millis to three digits more where
# date offers them.
read_clock() {
	now=$(date +%s.%N) || now=$(date +%s.%N)
	millis=${now#*.} now=${now%.*}
	case $millis in
	[0-9][0-9][0-9]*) millis=${millis%"${millis#???}"} ;;
	*) millis=000 ;;
	esac
}

# ---- base/environment.sh
# The user's environment: kept apart from the runtime's variables, and given back to
# the user's own commands.

# take_environment: unsets each exported variable whose name could be the runtime's. An
# assignment to it would be exported too, and so could hand a key to a hook.
take_environment() {
	eval "$(LC_ALL=C awk "$(text_of_text_awk && text_of_environment_awk)" 2>/dev/null)"
	user_locale=${LC_ALL-}
	export LC_ALL=C
	invocation=${WAGGLE_COMMAND-} text_keys=${WAGGLE_TEXT_KEYS-} decoded_report=${WAGGLE_EARLIER-} lifeline=${WAGGLE_LIFELINE-}
	revision=${WAGGLE_REVISION-} password_pipe=${WAGGLE_PASSWORD_PIPE-}
	unset WAGGLE_PASSWORD_PIPE WAGGLE_COMMAND WAGGLE_TEXT_KEYS WAGGLE_EARLIER WAGGLE_LIFELINE
}

# keep_user_variables COMMANDS: takes from environment.awk how to export them again.
keep_user_variables() {
	user_variables=$1
}

# restore_locale: gives a subshell the user's locale, for a command of theirs.
restore_locale() {
	if [ -n "$user_locale" ]; then LC_ALL=$user_locale; else unset LC_ALL; fi
}

# as_user PROGRAM [ARGUMENT...]: becomes that program, with the user's variables.
as_user() {
	eval "$user_variables"
	exec "$@"
}

# shielded PROGRAM [ARGUMENT...]: the same, out of reach of Ctrl-C.
shielded() {
	# shellcheck disable=SC2086 # a plain word, or none
	as_user $shield "$@"
}

# ---- base/messages.sh
# Messages: how a job speaks to the scheduler. They go over one pipe, and not by files,
# so a full disk cannot lose a result. A pipe keeps only short writes whole.

reset_messages() {
	fragment='' message=''
}

# consult QUESTION: asks the scheduler, and sets answer.
consult() {
	[ -p "$job.answers" ] || mkfifo "$job.answers" || leave_job "cannot write to $work"
	{
		outlast_script >&5 2>/dev/null 3>&- 5>&- 7>&- 8<&- &
		lookout=$!
		say "$1 $node" >&3
		until read_message <&5; do :; done
		kill -KILL "$lookout"
		wait "$lookout"
	} 2>/dev/null 5<>"$job.answers"
	[ "$message" != gone ] || exit
	answer=$message
}

# outlast_script: answers in the place of a script that has been killed.
outlast_script() {
	while kill -0 "$$"; do sleep 1 >/dev/null; done
	say gone
}

# answer_job VERTEX TEXT: the scheduler's end of that.
answer_job() {
	say "$2" 1<>"$work/$1.answers"
}

# read_message: sets message to the next line. A signal interrupts read, and may do so
# in the middle of one. BusyBox and mksh then leave the variable as it was.
read_message() {
	message=''
	if IFS= read -r message; then
		message=$fragment$message fragment=''
	else
		fragment=$fragment$message
		return 1
	fi
}

# notify TEXT: shows a line under the node's name, even where its log is not shown.
notify() {
	say "notice $node_label$tab$1" >&3
}

# tell_in_pieces KIND TEXT: sends a message of any length.
tell_in_pieces() {
	unsent=$2
	while [ "${#unsent}" -gt 400 ]; do
		piece=$(printf '%.400s.' "$unsent")
		say "piece $node ${piece%.}" >&3
		unsent=${unsent#"${piece%.}"}
	done
	say "$1 $node $unsent" >&3
}

# ---- base/tables.sh
# Tables in memory, by a name and a vertex. Each variable makes every fork slower, so
# an entry is dropped as soon as it has served.

# remember TABLE KEY VALUE
remember() {
	eval "table_$1_$2=\$3"
}

# recall TABLE KEY [OTHERWISE]: sets recalled.
recall() {
	eval "recalled=\${table_$1_$2-\${3-}}"
}

# extend TABLE KEY TEXT: adds to the end of an entry.
extend() {
	eval "table_$1_$2=\${table_$1_$2-}\$3"
}

# forget KEY TABLE...: drops a key's entries.
forget() {
	forgotten=$1
	shift
	for table; do unset "table_${table}_$forgotten"; done
}

# ---- base/text.sh
# Text: printing it, quoting it, and refusing with it.

set_constants() {
	newline='
'
	tab=$(printf '\t\r\033')
	escape=${tab#??} carriage_return=${tab%?} tab=${tab%??}
	carriage_return=${carriage_return#?}
	# Seconds: no limit, and how long a login may wait for a person at a terminal.
	forever=2000000 personal_wait=600
	# Bytes.
	largest_key=50331648 largest_report=33554432 longest_note=500
	# A smaller copy is sent whole and directly.
	bulky_kib=256
	refusal_status=2
}

# say TEXT: prints one line. mksh has no printf of its own, and an external one
# would cost a fork and show a secret in its arguments.
case ${KSH_VERSION-} in
*MIRBSD*) say() { print -r -- "$1"; } ;;
*) say() { printf '%s\n' "$1"; } ;;
esac

# refuse PROBLEM [HINT]: ends the run before anything has changed.
refuse() {
	say "error: $1" >&2
	[ $# -lt 2 ] || say "hint: $2" >&2
	exit "$refusal_status"
}

# note_changes_made: from here on, a refusal cannot say that nothing has changed.
note_changes_made() {
	refusal_status=1
}

# quote TEXT: sets quoted to one shell word that stands for TEXT.
quote() {
	quoted=$1
	case $1 in
	'' | *[!A-Za-z0-9_@%+:,./-]*) ;;
	*) return 0 ;;
	esac
	quoted='' unquoted=$1
	while :; do
		case $unquoted in *\'*) ;; *) break ;; esac
		quoted="$quoted${unquoted%%\'*}'\\''"
		unquoted=${unquoted#*\'}
	done
	quoted="'$quoted$unquoted'"
}

# quote_all WORD...: sets words to the quoted words, each after a space.
quote_all() {
	words=''
	for word; do
		quote "$word"
		words="$words $quoted"
	done
}

# is_among WORD LIST: whether a list of words holds that one.
is_among() {
	case " $2 " in *" $1 "*) ;; *) return 1 ;; esac
}

# without WORD LIST: sets remaining to the other words.
without() {
	remaining=''
	for word in $2; do
		[ "$word" = "$1" ] || remaining="${remaining:+$remaining }$word"
	done
}

# tame TEXT: sets tamed to TEXT as one line that cannot steer a terminal. Codes for colours and
# the cursor are dropped, and any other control character but a tab becomes "?".
tame() {
	tamed=$1
	case $1 in *[[:cntrl:]]*) ;; *) return 0 ;; esac
	if [ "${#1}" -gt 1000 ]; then
		tamed=$(say "$1" | tr -d '\n' | tr '\001-\010\013-\037\177' '?')
		return 0
	fi
	tamed='' wild=${1%"$carriage_return"}
	while clean=${wild%%[[:cntrl:]]*} && tamed=$tamed$clean && [ "$clean" != "$wild" ]; do
		wild=${wild#"$clean"}
		case $wild in
		"$tab"*) tamed=$tamed$tab wild=${wild#?} ;;
		"${escape}["*)
			wild=${wild#??}
			wild=${wild#"${wild%%[!0-9;?]*}"}
			wild=${wild#[A-Za-z]}
			;;
		*) tamed="$tamed?" wild=${wild#?} ;;
		esac
	done
}

# flatten TEXT: sets flat to TEXT, with a space for each control character.
flatten() {
	flat=$1
	case $1 in *[[:cntrl:]]*) flat=$(printf %s "$1" | tr '\001-\037\177' ' ') ;; esac
}

# to_json TEXT: sets json to TEXT as a JSON string.
to_json() {
	json="\"$1\""
	case $1 in *[!\ -~]* | *[\"\\]*) json=$(export WAGGLE_TEXT="$1" && run_awk text json --) ;; esac
}

# is_count TEXT: whether TEXT is a whole number that every shell reads alike.
is_count() {
	case $1 in '' | *[!0-9]* | 0?* | ????????*) return 1 ;; esac
}

# ---- base/trouble.sh
# Trouble: why something failed, and what the user can do about it. Whoever finds out
# says so here, and whoever ends the job reads it.

reset_trouble() {
	trouble='' advice=''
}

set_trouble() {
	trouble=$1
}

set_advice() {
	advice=$1
}

# when_leaving FUNCTION: has that give the result of a worker that cannot go on. A trap for
# EXIT would not do: BusyBox first undoes the redirections that the worker was started with.
when_leaving() {
	leaving_function=$1
}

# leave_job CAUSE: ends such a worker.
leave_job() {
	"$leaving_function" "$1"
	exit 0
}

# leave_if_abandoned: ends the worker of a run that is leaving at once.
leave_if_abandoned() {
	[ ! -e "$work/abandoned" ] || leave_job "the run was interrupted"
}

# warn TEXT: logs a warning, and keeps it for the summary.
warn() {
	say "warning: $1"
	say "$node_label: $1" >>"$work/warnings"
}

# ---- base/values.sh
# The values of the hive: one node, login, key, hook or limit at a time, from the files
# that files.awk has written. A list is held as quoted words.

# load_node VERTEX: sets node, job (the stem of its files) and the node_ values.
load_node() {
	node=$1 job=$work/$1
	node_name='' node_label='' node_json='' node_login='' node_waits='' node_kind=''
	node_system='' node_derivation='' node_platform='' node_failure=''
	node_escalate='' node_reboot='' node_reboot_timeout='' node_activation_timeout=''
	node_keep_unknown='' node_keys='' node_checks='' node_hooks='' node_tools='' node_limits=''
	node_health_timeout=0 node_rollback_timeout='' node_awaited='' node_may_be_offline='' node_undone=''
	node_rule='' node_ignores_limits='' node_finished='' node_finished_steps='' node_owes=''
	node_site='' node_site_store='' node_goal='' node_policy='' node_number='' node_password='' node_specialisation=''
	node_family='' node_profile='' node_profile_path='' node_activate='' node_wrapped='' node_owner='' node_reader=''
	node_second_name='' node_no_substitutes='' node_rolls_back_on='' node_turn='' node_other_keys=''
	node_earlier_systems='' node_earlier_system='' node_earlier_profile=''
	# shellcheck disable=SC1090,SC1091
	. "$job.node"
}

# load_visit VERTEX STEM: loads a node that another's job only looks at. It gets files and a
# login of its own, since its own job may start meanwhile.
load_visit() {
	load_node "$1"
	job=$2 node=''
	[ -z "$node_failure" ] || return 0
	{ cat "$work/$node_login.login" && say "login_is_hop=''"; } >"$job.login" && node_login=${job##*/}
}

# load_site VERTEX STEM: loads a node that holds paths for others. Its login is shared, as a hop's is.
load_site() {
	load_node "$1"
	job=$2 node=''
}

# forget_site: the loaded node gets its paths directly from here on.
forget_site() {
	node_site=''
}

# aim_node_at SYSTEM: makes that the system which the node's steps bring about.
aim_node_at() {
	node_system=$1
}

# load_login LOGIN: sets the login_ values, which say how one machine is reached.
load_login() {
	login_label='' login_host='' login_user='' login_port='' login_options=''
	login_config='' login_host_key='' login_via='' login_alias='' login_twin=''
	login_is_hop='' login_is_node=''
	# shellcheck disable=SC1090
	. "$work/$1.login"
}

# route_login_via LOGIN: puts a hop before the loaded login.
route_login_via() {
	login_via=$1
}

# load_key KEY: sets the key_ values, which say where one key comes from and goes.
load_key() {
	key_name='' key_label='' key_file='' key_command='' key_path=''
	key_user='' key_group='' key_mode='' key_upload=''
	# shellcheck disable=SC1090
	. "$work/$1.key"
}

# load_hook HOOK: sets the hook_ values of one hook.
load_hook() {
	hook_when='' hook_label='' hook_on='' hook_command=''
	# shellcheck disable=SC1090
	. "$work/$1.hook"
}

# load_limit LIMIT: sets the limit_ values.
load_limit() {
	limit_most='' limit_rule='' limit_members=''
	{ read -r limit_most limit_rule && read -r limit_members; } <"$work/$1.limit"
}

# ---- base/workspace.sh
# The workspace: the private folder of a run. workspace.md lists its files.

# need_tools TOOL...: refuses unless all are on PATH.
need_tools() {
	absent=''
	for tool; do
		command -v "$tool" >/dev/null 2>&1 || absent="$absent $tool"
	done
	[ -z "$absent" ] || refuse "not found on PATH:$absent" "this script needs POSIX utilities, OpenSSH's client and Nix"
}

reset_workspace() {
	work=''
}

# open_workspace: sets work to a new private folder, run_id to a name for this
# run, and shield, compressor, at_terminal and the pauses to what this machine offers.
open_workspace() {
	run_id=$(od -An -N8 -tx1 /dev/urandom | tr -d ' \n')
	[ -n "$run_id" ] || refuse "cannot read /dev/urandom"

	# Sockets live here, and their paths are short, and pass unquoted through
	# ssh's own expansions.
	parent=${TMPDIR:-/tmp}
	case $parent in [!/]* | *[!A-Za-z0-9_./-]*) parent=/tmp ;; esac
	[ "${#parent}" -le 32 ] && [ -d "$parent" ] || parent=/tmp
	mkdir -m 700 "$parent/waggle.$run_id" || refuse "cannot make a folder in $parent" "set TMPDIR to a short path that you can write to"
	work=$parent/waggle.$run_id

	{ unpack_programs "$work" && mkfifo "$work/pipe"; } || refuse "cannot write to $work"

	# Ctrl-C reaches the whole process group, and ssh and Nix die of it even
	# when it is ignored.
	shield=''
	! command -v setsid >/dev/null 2>&1 || shield=setsid
	compressor='' at_terminal=''
	[ -z "$compress" ] || ! command -v zstd >/dev/null 2>&1 || compressor=zstd
	if [ -t 0 ] || [ -t 2 ]; then at_terminal=yes; fi
	short_pause=1 probe_pause=1
	! sleep 0.001 2>/dev/null || short_pause=0.05 probe_pause=0.3
	# A jump host's connection takes three descriptors for each node behind it.
	# shellcheck disable=SC3045
	ulimit -n 10240 2>/dev/null || ulimit -n "$(ulimit -H -n 2>/dev/null)" 2>/dev/null || :
}

# run_awk PROGRAM... -- [FILE...]: runs those awk programs as one.
run_awk() {
	programs=''
	while [ "$1" != -- ]; do
		programs="$programs -f $work/$1.awk"
		shift
	done
	shift
	# shellcheck disable=SC2086 # the workspace's path is plain
	WAGGLE_WORK=$work WAGGLE_RUN=$run_id WAGGLE_RETRY=$retry_command awk $programs "$@"
}

# ---- The programs that run on the nodes

text_of_linux_session() {
	cat <<'END-OF-PROGRAM'
# What a session needs of Linux.

# A boot empties this folder, and only root may write to it.
boot_folder=/run

read_boot_id() {
	boot_id=''
	read -r boot_id </proc/sys/kernel/random/boot_id
}
END-OF-PROGRAM
}

text_of_nixos_session() {
	cat <<'END-OF-PROGRAM'
# The links of a NixOS node. Every session is sent this, as many ask for nothing else.

settle_in() {
	profile=/nix/var/nix/profiles/system old_state=/var/lib/waggle/v1
	choose_state
}

# find_systems: sets running and installed to the running system and the profile's. A node
# that runs a specialisation counts as running the system which that belongs to, and variant
# is then its name. $state/activated leads to the system of the last one that was activated.
find_systems() {
	name_wrapper /run/current-system
	running=$resolved variant=''
	resolve "$profile"
	installed=$resolved
	[ "$running" != "$installed" ] || return 0
	for special in "$state"/activated/specialisation/* "$profile"/specialisation/* "$profile"-*-link/specialisation/*; do
		# shellcheck disable=SC3013
		[ "$special" -ef /run/current-system ] || continue
		resolve "${special%/*/*}"
		running=$resolved variant=${special##*/}
		break
	done
}
END-OF-PROGRAM
}

text_of_common_session() {
	cat <<'END-OF-PROGRAM'
# Links: which systems a node has in place.

# resolve LINK: sets resolved to where LINK leads, or to nothing. For a folder that
# takes no process.
resolve() {
	resolved=''
	if cd -P "$1" 2>/dev/null; then
		resolved=$PWD
	elif [ -e "$1" ]; then
		resolved=$(readlink -f "$1")
	fi
}

# name_wrapper LINK: deploy-rs's wrapper is what the profile holds, but LINK leads to the package
# inside it. Sets resolved to that wrapper, or else to the package.
name_wrapper() {
	[ -z "$is_wrapped" ] || for wrapper in "$state/activated" "$profile" "$profile"-*-link; do
		# shellcheck disable=SC3013
		[ ! "$wrapper/activate" -ef "$1/activate" ] || { resolve "$wrapper" && return; }
	done
	resolve "$1"
}

# request_links: the boot id, the running system and the installed one, and whether units are still to be judged.
request_links() {
	find_systems
	fact boot-id "$boot_id"
	fact running "$running"
	fact profile "$installed"
	[ -z "$variant" ] || fact variant "$variant"
	[ ! -e "$state/on-trial" ] || fact trial open
}
# The node's side. A session's shell is sent this program, and then one request
# after another. All output goes to standard output, which keeps it in order. Many
# sessions ask only for the links, so the other requests are a program of their own.

# begin_session MARK PROFILE LINK COMMAND WRAPPED: prepares for requests, whose facts will carry
# MARK, and answers. The rest is what the hive says of a profile: its name, where it is, how it
# is activated, and whether deploy-rs has wrapped it.
begin_session() {
	PATH=$PATH:/run/wrappers/bin:/run/current-system/sw/bin:/nix/var/nix/profiles/default/bin
	export PATH
	umask 022
	# The shell would tell of each timer that is killed.
	exec 2>/dev/null
	mark=$1 profile_name=$2 profile_link=$3 hives_command=$4 is_wrapped=$5 holds_lock=''
	read_boot_id
	settle_in
	fact end 0
}

# choose_state [KEY]: sets where the session keeps things. With KEY they are one profile's, and
# else the system's. A user other than root has a folder for the lock and the books, which are
# the record, the history and the ledger. With those, such a login may still upload keys.
choose_state() {
	state=/nix/var/waggle/v2 roots=/nix/var/nix/gcroots own_folder=''
	[ -w "$boot_folder" ] || own_folder=${HOME:+$HOME/.local/state/waggle}
	books=${own_folder:-$state}
	if [ $# -gt 0 ]; then
		state=$books/profiles/$1 roots=$roots/waggle-profiles/$1
		books=$state
		[ -z "$own_folder" ] || roots=$state/roots
	fi
	incoming=$roots/waggle-incoming
}

note_lock_held() {
	holds_lock=yes
}

# fact NAME VALUE: prints a fact.
fact() {
	printf '%s %s %s\n' "$mark" "$1" "$2"
}

# serve REQUEST [ARGUMENT...]: runs a request, whose last fact is its status. A shell
# that holds the lock goes on listening meanwhile.
serve() {
	request=request_$1
	shift
	# One keeps a descriptor in this shell, and the others read this shell's input.
	if [ "$request" = request_lock ] || [ "$request" = request_receive ]; then
		"$request" "$@"
		fact end "$?"
	elif [ "$request" = request_keys ]; then
		("$request" "$@") 9<&-
		fact end "$?"
	elif [ -n "$holds_lock" ]; then
		(
			# A shell has what it starts in the background ignore these.
			trap - INT QUIT
			exec 9<&-
			run_request "$@"
		) &
	else
		run_request "$@"
	fi 2>&1
}

run_request() {
	("$request" "$@") </dev/null
	fact end "$?"
}
END-OF-PROGRAM
}

text_for_nixos_session() {
	text_of_linux_session && text_of_nixos_session && text_of_common_session
}

text_of_linux_requests() {
	cat <<'END-OF-PROGRAM'
# Running and following commands on Linux.

# read_clock: sets clock to whole seconds that never go back. A small number means that the boot is new.
read_clock() {
	IFS=. read -r clock _ </proc/uptime
}

# take_bytes COUNT: prints so many bytes of the input, and reads no further.
take_bytes() {
	head -c "$1"
}

# drop_nuls: passes the input on as it comes, without them.
drop_nuls() {
	stdbuf -o0 tr -d '\000'
}

# run_for SECONDS COMMAND...: gives 124 if the command had to be stopped.
run_for() {
	timeout -k 2 "$@"
}

# detach WORD...: starts a command that outlives the login.
detach() {
	setsid "$@" >/dev/null 2>&1 &
}

# has_argument PROCESS TEXT
has_argument() {
	grep -qsF "$2" "/proc/$1/cmdline"
}

# exec_follower FILE LINE PROCESS: prints the file from that line on, until the process has ended.
exec_follower() {
	exec tail -n "+$2" -f -s 0.02 --pid="$3" "$1"
}

# await_process PROCESS SECONDS: waits that long for its end, or for ever if SECONDS is 0.
await_process() {
	timeout "$2" tail -f -s 0.05 --pid="$1" /dev/null
}
# Files and users on Linux, with GNU's utilities.

# modified_at FILE: prints that in seconds.
modified_at() {
	stat -c %Y "$1"
}

# stamp_of FILE: prints its inode, size and exact time.
stamp_of() {
	stat -c %i:%s:%.9Y "$1"
}

# ownership_of FILE: prints its user, group and mode, as numbers.
ownership_of() {
	stat -c '%u %g %a' "$1"
}

# describe_links LINK...: prints for each its path, when it was made, and what it holds.
describe_links() {
	find "$@" -maxdepth 0 -printf '%p %Ts %l\n'
}

# print_digest: prints a line that starts with the SHA-256 of the input.
print_digest() {
	sha256sum
}

# look_up_id passwd|group NAME
look_up_id() {
	getent -- "$1" "$2" | cut -d : -f 3
}

# write_key PATH MODE DIGEST -f|-n: puts the input in place at once, owned by $uid and $gid.
write_key() {
	draft=$(mktemp -u "${1%/*}/.waggle.XXXXXXXXXXXX") || return
	(umask 077 && set -C && { umask 022 && fill_draft "$2" "$3"; } 5>"$draft") && mv "$4" -T "$draft" "$1"
	outcome=$?
	[ ! -e "$draft" ] || rm -f "$draft"
	return "$outcome"
}

# fill_draft MODE DIGEST: writes a key to descriptor 5. Whoever owns the folder could
# put a link in the place of the draft's name, so that name is not used again.
fill_draft() {
	cat >&5 || return
	is_whole /proc/self/fd/5 "$2" || return
	chown "+$uid:+$gid" /proc/self/fd/5 5>&5 && chmod -- "$1" /proc/self/fd/5 5>&5 && sync /proc/self/fd/5 5>&5
}

# read_identity: sets machine, host_key and hardware to what tells machines apart.
read_identity() {
	machine='' host_key='' hardware=''
	read -r machine </etc/machine-id
	read -r hardware </sys/class/dmi/id/product_uuid
	for key_file in /etc/ssh/ssh_host_*_key.pub; do
		read -r _ host_key _ <"$key_file"
		break
	done
} 2>/dev/null
# The lock on Linux: the kernel's, on the file $lock. The session's shell holds it on descriptor 9.

# seize_lock SECONDS: takes the lock within that time.
seize_lock() {
	exec 9<"$lock"
	flock -w "$1" 9
}

drop_lock() {
	exec 9<&-
}

# await_free_lock SECONDS: whether nobody holds it within that time.
await_free_lock() {
	flock -s -w "$1" 5 5<"$lock"
}
END-OF-PROGRAM
}

text_of_nixos_requests() {
	cat <<'END-OF-PROGRAM'
# What NixOS adds to the start of an activation, and to following it.

# prepare_activation SYSTEM ACTION MANNER...: a system holds all that its activation needs.
prepare_activation() {
	:
}

# note_origin: the node's own links tell what it runs during a change.
note_origin() {
	:
}

# start_apart WORD...: starts the command as a unit of its own.
start_apart() {
	has_systemd || { detach "$@" && return; }
	systemd-run --quiet --collect --no-ask-password --description="Waggle activation" --property=KillMode=process \
		--setenv=PATH="$PATH" --setenv=LOCALE_ARCHIVE="${LOCALE_ARCHIVE-}" "$@" >&2
}

# find_awaited_key SYSTEM KEYS: prints the first key's unit that stays in its start for a
# second after SYSTEM's activation script has run, and has made the key's owner.
find_awaited_key() {
	has_systemd || return
	starting='' key_units=''
	for key_name in $2; do key_units="$key_units $key_name-key.service"; done
	find_base "$1"
	while sleep 1 && is_running "$run" && [ ! -s "$run/status" ]; do
		resolve /run/current-system
		[ "$resolved" = "$base" ] || continue
		was_starting=$starting
		# shellcheck disable=SC2086 # plain names
		starting=$(systemctl list-units --state=activating --plain --no-legend --full -- $key_units)
		[ -z "$starting" ] || [ "$starting" != "$was_starting" ] || { printf '%s\n' "$starting" && return; }
	done
	return 1
}
# Requests about a boot: asking for one, and judging its units.

# request_reboot BOOT PLAN SYSTEM: reboots into SYSTEM, unless that boot is over already.
request_reboot() {
	[ "$boot_id" = "$1" ] || return 0
	note_phase rebooting && open_trial "$3" || return
	[ -z "$2" ] || set_marks rebooted-for "$2 $boot_id" || return
	reboot >&2
}

# request_units SECONDS SYSTEM MANNER: waits that long for the boot to settle, and
# ends the trial unless units fail that are not excused.
request_units() {
	set -f
	is_on_trial || { clear_marks on-trial && return; }
	find_excused "$2" "$3"
	if await_calm "$1"; then
		clear_marks on-trial
		[ -z "$old_units" ] || fact warning "$still_failing$old_units"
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
	has_systemd || return 0
	set -f
	failing_before=$(tail -n 1 "$state/failing" 2>/dev/null)
	for failing_unit in $(list_failing); do
		fact failing-unit "$failing_unit"
		case "$failing_before " in *" $failing_unit "*) ;; *) fact broken-unit "$failing_unit" ;; esac
	done
}

# await_calm SECONDS: waits until systemd has started all that it meant to. A unit
# that has crashed may only have waited for its key, but it may also be between two
# crashes of a loop. So such a suspect has to stay up for five seconds.
# shellcheck disable=SC2046,SC2086 # names of units
await_calm() {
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
			[ -z "$new_units" ] || ! systemctl is-failed --quiet -- $new_units || return 1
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
# A system's units and the files of its /etc.

list_contents() {
	list_folder "$1/etc" /etc
	list_folder "$1/etc/systemd/system" unit
}
# Requests that only read.

# request_look SYSTEM RUN: all that decides the steps towards SYSTEM, which may be
# the word "installed" for the profile's, or may end in /specialisation/NAME. The name may be
# "/", for none.
request_look() {
	request_state "$2"
	described=${1%/specialisation//}
	set -- "${1%%/specialisation/*}" "$1"
	if [ "$1" = installed ]; then
		set -- "$installed" "$installed"
		described=$1
		tell_staging
	fi
	# A node stays in its specialisation until its system changes, or it is told otherwise.
	[ -z "$variant" ] || [ "$2" != "$running" ] || described=$2/specialisation/$variant
	resolve /run/booted-system
	booted=$resolved
	name_wrapper /run/booted-system
	fact booted "$resolved"
	[ -n "$1" ] || return 0

	if tell_presence "$1"; then
		# shellcheck disable=SC3013
		if [ "$described" -ef /run/current-system ] && [ "$described" -ef "$booted" ]; then return 0; fi
		request_describe "$described"
	fi
	[ -z "$booted" ] || tell_boot_parts booted "$booted"
	[ -z "$running" ] || tell_live_parts running /run/current-system
	[ ! -r /proc/mounts ] || while read -r _ point _; do fact mounted "$point"; done </proc/mounts
}

# tell_staging: whether the profile has been set since the running system was activated.
# If it was the other way round, the node is running a test.
tell_staging() {
	[ "$running" = "$installed" ] || [ -z "$(find "$profile" -maxdepth 0 -newer /run/current-system 2>/dev/null)" ] || fact staged yes
}

# request_describe SYSTEM: the parts of the new system that bear on a reboot. It
# runs on the deployer when the node does not have the system yet.
request_describe() {
	resolve "${1%/specialisation//}"
	[ -n "$resolved" ] || { fact undescribed yes && return; }
	find_base "$resolved"
	set -- "$base"
	tell_boot_parts target "$1"
	tell_live_parts target "$1"
	tell_text target.platform "$1/system"
	[ -x "$1/bin/switch-to-configuration" ] || fact unswitchable yes
	fact described yes
}

# tell_boot_parts WHICH SYSTEM: what only a boot puts in place.
tell_boot_parts() {
	for part in kernel initrd kernel-modules; do
		resolve "$2/$part"
		# The path of a part inside the system would differ for every system.
		case $resolved in
		"$2"/*) fact "$1.$part" "$(nix-hash --type sha256 "$resolved")" ;;
		*) fact "$1.$part" "$resolved" ;;
		esac
	done
	tell_text "$1.kernel-params" "$2/kernel-params"
}

# tell_live_parts WHICH SYSTEM: what a live switch cannot change.
tell_live_parts() {
	tell_text "$1.init" "$2/init-interface-version"
	tell_text "$1.inhibitors" "$2/switch-inhibitors"
	[ -r "$2/etc/fstab" ] || return 0
	while read -r device point type options _ || [ -n "$device" ]; do
		case $device in '' | \#*) ;; *) fact "$1.fstab" "$point $device $type $options" ;; esac
	done <"$2/etc/fstab"
}

# tell_text NAME FILE: a file's lines, joined.
tell_text() {
	[ -r "$2" ] || return 0
	text=''
	while read -r line || [ -n "$line" ]; do text="${text:+$text }$line"; done <"$2"
	fact "$1" "$text"
}
END-OF-PROGRAM
}

text_of_common_requests() {
	cat <<'END-OF-PROGRAM'
# Requests that start the detached program, follow it, and speak to it. Each activation has
# a folder under $state/runs.

# take_programs SHARED DETACHED: keeps the texts of an activation's program. Requests use the first too.
take_programs() {
	shared_program=$1 detached_program=$2
	eval "$shared_program"
}

# request_profile NAME SYSTEM: sets the profile, for the activation of that name. Until
# that has installed it, the boot loader does not agree with it.
request_profile() {
	note_phase profile && prepare_run "$1" && set_marks unfinished-boot "$2" && install_system "$2" >&2
}

# request_activate NAME SEEN ROOM KEYS INSTALL HOLDER SYSTEM ACTION [ARGUMENT...]: starts the
# activation unless it has started, prints its log after the first SEEN lines, and
# gives its status. It ends early if the activation waits for the unit of one of KEYS.
# If ROOM is set, it prints no more bytes than that. If INSTALL is, the boot loader is installed anew.
# SYSTEM may end in /specialisation/NAME.
request_activate() {
	name=$1 run=$state/runs/$1 unseen=$(($2 + 1)) room=$3 key_names=$4
	installs=$5 activator=$6 chosen=$7
	shift 7
	resolve "$chosen"
	set -- "$activator" "${resolved:-$chosen}" "$@"
	if [ ! -h "$run/owner" ]; then
		start_activation "$@" || return
	elif [ ! -s "$run/switcher" ] && is_running "$run"; then
		await_file "$run/alarm" 30 "$run/switcher"
	fi
	if [ -z "$room" ]; then
		show_log "$2"
	else
		show_log "$2" | { dd bs=1 count="$room" status=none; [ "$(($(wc -c)))" = 0 ] || fact cut yes; }
	fi
	if [ -n "$key_names" ] && [ ! -s "$run/status" ] && read -r awaited_unit _ 2>/dev/null <"$run/awaits"; then
		fact awaits "$awaited_unit"
		return 0
	fi
	request_links
	if [ ! -s "$run/status" ]; then
		fact exit lost
		echo "the activation was cut short, and left no exit status" >&2
		return 1
	fi
	tell_facts "$run/status"
}

# show_log SYSTEM: prints the log until the activation ends, or waits for a key. Then
# it names the key's unit in $run/awaits.
show_log() {
	if [ -s "$run/status" ] || ! is_running "$run" || ! read -r switcher <"$run/switcher"; then
		tail -n "+$unseen" "$run/log"
		return
	fi
	exec_follower "$run/log" "$unseen" "$switcher" &
	follower=$! lookout=''
	if [ -n "$key_names" ]; then
		{ find_awaited_key "$1" "$key_names" >"$run/awaits" && kill "$follower"; } >/dev/null 2>&1 &
		lookout=$!
	fi
	wait "$follower" 2>/dev/null
	[ -z "$lookout" ] || kill "$lookout" 2>/dev/null
}

# request_log NAME LINE: prints an activation's log from that line on.
request_log() {
	tail -n "+$2" "$state/runs/$1/log"
}

# tell_facts FILE: prints the facts that an activation has left there.
tell_facts() {
	while read -r _ name value; do fact "$name" "$value"; done <"$1"
}

# is_running RUN: whether that activation, or its wait for a verdict, is under way.
# Sets owner to its process id and boot id.
is_running() {
	owner=''
	[ -h "$1/owner" ] && [ ! -e "$1/ended" ] && owner=$(readlink "$1/owner") &&
		[ "${owner#* }" = "$boot_id" ] && has_argument "${owner% *}" "$1"
}

# prepare_run NAME: sets run to that activation's folder. When it makes the folder, it
# notes the profile's link, its generations, and the marks that are not set.
prepare_run() {
	run=$state/runs/$1
	[ ! -s "$run/before" ] || return 0
	forget_old_runs "$state"/runs/*
	need_folder "$state/runs" && { [ -d "$run" ] || mkdir -m 750 "$run"; } || return
	has_mark unfinished-boot || note_origin || return
	unset_marks=''
	for each in unfinished-boot unfinished-live on-trial; do
		has_mark "$each" || unset_marks="$unset_marks $each"
	done
	set -- "$profile"-*-link
	printf '%s\n' "$(readlink "$profile")" "$*" "$unset_marks" >"$run/before"
}

# start_activation HOLDER SYSTEM ACTION [ARGUMENT...]: starts it apart from this
# login, which the activation may end by restarting sshd or the network.
start_activation() {
	[ "$3" = dry-activate ] || note_phase activating || return
	prepare_run "$name" && printf '' >>"$run/log" && printf '%s\n' "$1" >"$run/holder" &&
		printf '%s\n' "$shared_program" "$detached_program" >"$run/activate.$$" || return
	shift
	[ -z "$installs" ] || : >"$run/install-bootloader" || return
	find_systems
	# The way back leads to the specialisation that is running.
	if [ -n "$variant" ] && [ "${6-}" = "$running" ]; then
		resolve /run/current-system
		set -- "$1" "$2" "$3" "$4" "$5" "$resolved" "$7" "${8-}"
	fi
	case $2:$is_wrapped:$chosen in
	dry-activate:*) ;;
	*:yes:* | */specialisation/*) ln -sfn "${chosen%%/specialisation/*}" "$state/activated" || return ;;
	*) [ ! -h "$state/activated" ] || rm -f "$state/activated" ;;
	esac
	prepare_activation "$@" && mark_unfinished "$1" "$2" || return
	# Through this link, a script of the first release sees that an activation is under way.
	old_run=$old_state/runs/${run##*/}
	[ -e "$old_run" ] || { need_folder "$old_state/runs" && ln -sn "$run" "$old_run"; } 2>/dev/null

	start_apart /bin/sh "$run/activate.$$" "$run" "$old_run" "$boot_id" "$profile" "$incoming" "$@" || return
	await_file "$run/alarm" 30 "$run/switcher"
	[ -h "$run/owner" ] && return
	echo "the activation did not start" >&2
	return 1
}

# forget_old_runs RUN...: keeps the logs of the last ten activations.
forget_old_runs() {
	[ $# -ge 10 ] || return 0
	# shellcheck disable=SC2012
	ls -t "$state/runs" | tail -n +10 | while read -r old; do
		is_running "$state/runs/$old" || rm -rf "${state:?}/runs/$old" "${old_state:?}/runs/$old" 2>/dev/null
	done
}

# request_settle NAME reached|keep: tells a waiting activation of a new login, or
# to keep the change. Gives the verdict, which is whichever came first.
request_settle() {
	run=$state/runs/$1
	if [ "$2" = reached ]; then
		echo yes >"$run/reached" || return
	else
		[ -h "$run/verdict" ] || ln -sn keep "$run/verdict" || [ -h "$run/verdict" ] || return
	fi
	wake_watcher
	fact verdict "$(readlink "$run/verdict")"
}

# wake_watcher: has a waiting activation see what it was told.
wake_watcher() {
	ring "$run/login-alarm"
	[ ! -h "$run/verdict" ] || ring "$run/verdict-alarm"
}

# request_revert NAME: has a waiting activation revert, and gives how that ended.
request_revert() {
	run=$state/runs/$1
	ln -sn revert "$run/verdict" 2>/dev/null
	wake_watcher
	! is_running "$run" || await_process "${owner% *}" 0
	[ ! -e "$run/revert-log" ] || cat "$run/revert-log" >&2
	request_links
	if [ -s "$run/reverted" ]; then tell_facts "$run/reverted"; else fact exit lost; fi
}

# tell_activations RUN: names the holder of each activation of another run that is under way.
tell_activations() {
	for run in "$state"/runs/* "$old_state"/runs/*; do
		case $run in */runs/"$1".*) continue ;; esac
		is_running "$run" || continue
		fact busy unlocked
		fact holder "$(cat "$run/holder")"
	done
}

# request_await SECONDS: waits that long for activations to end.
request_await() {
	for run in "$state"/runs/* "$old_state"/runs/*; do
		! is_running "$run" || await_process "${owner% *}" "$1" || :
	done
}
# Requests that run the hive's own commands.

# request_run WORD...: runs the words as one shell command, as ssh would. Not every awk
# could read past a NUL.
request_run() {
	return "$({ { /bin/sh -c "$*" 2>&1 5>&-; echo "$?" >&5; } | drop_nuls >&2; } 5>&1)"
}

# request_try SECONDS WORDS: runs a health check, whose command is one line of quoted words.
request_try() {
	fact boot-id "$boot_id"
	newline='
'
	eval "request_check $1 $2"
}

# request_check SECONDS COMMAND...: runs a command for that long.
request_check() {
	run_for "$@" >&2
	outcome_of_command=$?
	[ "$outcome_of_command" != 124 ] || echo "it was stopped after $1 s" >&2
	return "$outcome_of_command"
}
# Contents: the files that a system is configured with, which decide/contents.awk compares.

# tell_contents WHICH SYSTEM: one fact for each, as "PATH -> WHAT IT HOLDS".
tell_contents() {
	list_contents "$2" | sed "s/^/$mark $1.contents /"
}

# list_folder FOLDER NAME: nearly all are links into the store, which need not be followed.
# The units stand behind one link, and are listed by themselves. This runs on the deployer
# too, whose find may be BSD's.
list_folder() {
	(
		cd "$1" 2>/dev/null || exit 0
		QUOTING_STYLE=literal find . -path ./systemd/system -prune -o -type l -exec ls -dn {} + | sed -n "s|^l[^/]* \./|$2/|p"
		find . -path ./systemd/system -prune -o -type f -exec cksum {} + | sed -n "s|^\([0-9]* [0-9]*\) \./\(.*\)|$2/\2 -> \1|p"
	)
}
# The generations of the profile.

# tell_generation SYSTEM: the profile's generation, and those that hold SYSTEM.
tell_generation() {
	fact generation "$(readlink "$profile")"
	for link in "$profile"-*-link; do
		# shellcheck disable=SC3013
		[ ! "$link" -ef "$1" ] || fact held-by "${link##*/}"
	done
}

# find_generation: sets generation to the highest number that the profile has.
find_generation() {
	generation=0
	for link in "$profile"-*-link; do
		link=${link##*/"${profile##*/}"-}
		link=${link%-link}
		case $link in '' | *[!0-9]*) ;; *) [ "$link" -le "$generation" ] || generation=$link ;; esac
	done
}

# tell_generations: the number of each, when it was made, and its system.
tell_generations() {
	for link in "$profile"-[0-9]*-link; do
		[ ! -h "$link" ] || set -- "$@" "$link"
	done
	[ $# -eq 0 ] || describe_links "$@" | sed -n "s/^.*-\([0-9][0-9]*\)-link \([0-9][0-9]* \)/$mark made \1 \2/p"
}
# The history: the runs that have changed this node, oldest first. decide/history.awk
# describes its lines. Each is written after a line end, so that one which a full disk
# has cut short spoils no other.

history=$books/history

# begin_entry SYSTEM FROM FROM-PROFILE RUN-FIELDS: adds a change. When there are about
# 150, all but the last 100 are dropped.
begin_entry() {
	if [ -e "$history" ] && [ "$(wc -l <"$history")" -ge 600 ]; then
		{ echo cut && tail -n 400 "$history"; } >"$history.new" && sync "$history.new" && mv -f "$history.new" "$history" || return
	fi
	find_generation
	printf '\nchange\t%s\t%s\t%s\t%s\t%s\t%s\tend\n' "${change%.*}" "$1" "$2" "$3" "$generation" "$4" >>"$history"
}

# request_outcome RUN STATUS: adds how that run's change has ended, and where that leaves the node.
request_outcome() {
	find_systems
	find_generation
	printf '\nresult\t%s\t%s\t%s\t%s\t%s\t%s\tend\n' "$1" "$2" "$running" "$installed" "$generation" "$variant" >>"$history"
}

# disown_history: sets aside a history that came with a cloned image.
disown_history() {
	[ ! -e "$history" ] || mv -f "$history" "$history.cloned"
}

# tell_history PATTERN: the lines that match.
tell_history() {
	[ -e "$history" ] || return 0
	read_record
	is_own_record || return 0
	# Unlike sed, grep ends a line that was cut short.
	told_lines=$(grep -a -e "$1" "$history") || [ $? = 1 ] || return
	[ -z "$told_lines" ] || printf '%s\n' "$told_lines" | sed "s/^/$mark entry /"
}

# request_history: all of it, and the profile's generations.
request_history() {
	request_links
	tell_generations
	tell_history .
}
# The requests that write keys, and compare them.

# request_keys restore|replace OWNERS [PATH USER GROUP MODE DIGEST NUMBER SIZE]...: puts each key
# in place. To restore is to write only the missing ones, and tell if another differs.
# Unless OWNERS is "required", a key whose owner does not exist yet stays root's.
#
# A first answer names the keys that it wants, if any. Each then comes as SIZE bytes,
# whose SHA-256 is DIGEST.
request_keys() {
	manner=$1 owners=$2 wanted='' differs='' keys_failed=''
	shift 2
	each_key weigh_key "$@" </dev/null || return
	if [ -n "$wanted" ]; then
		for number in $wanted; do fact wants "$number"; done
		fact end 0
		each_key take_key "$@"
	fi
	[ -z "$differs" ] || fact key differs
	[ -z "$keys_failed" ]
}

# each_key FUNCTION WORD...: calls it with each key's words.
each_key() {
	for_key=$1
	shift
	while [ $# -gt 0 ]; do
		"$for_key" "$@" || return
		shift 7
	done
}

# weigh_key WORD...: adds the key to wanted, unless it is in place or may not be replaced.
weigh_key() {
	if ! find_owner "$2" "$3"; then
		if [ "$owners" = required ]; then
			printf 'the owner of the key %s, %s:%s, does not exist\n' "$1" "$2" "$3" >&2
			return 1
		fi
		printf 'the key %s belongs to root until %s:%s exists\n' "$1" "$2" "$3" >&2
	fi
	if is_in_place "$1" "$4" "$5"; then
		is_in_ledger "$1" || add_to_ledger "$1"
	elif [ "$manner" = restore ] && { [ -e "$1" ] || [ -h "$1" ]; }; then
		differs=yes
	else
		wanted="$wanted $6"
	fi
}

# request_compare [PATH USER GROUP MODE DIGEST NUMBER SIZE]...: names the keys that are not in place.
request_compare() {
	each_key compare_key "$@"
}

compare_key() {
	find_owner "$2" "$3"
	if [ ! -e "$1" ] && [ ! -h "$1" ]; then
		fact key-fault "$6 missing"
	elif ! is_in_place "$1" "$4" "$5"; then
		fact key-fault "$6 differs"
	fi
}

# find_owner USER GROUP: sets uid and gid. Fails, with this shell's own in them, if one does not exist.
find_owner() {
	find_id passwd "$1" && uid=$id && find_id group "$2" && gid=$id && return
	uid=$(id -u) gid=$(id -g)
	return 1
}

# take_key WORD...: writes the key if it is wanted. Its bytes are read to the end, or else the
# session ends: the shell must never take them for commands.
take_key() {
	case "$wanted " in *" $6 "*) ;; *) return 0 ;; esac
	{ take_bytes "$7" || kill -KILL "$$"; } | { { [ -z "$keys_failed" ] && place_key "$@"; } || { cat >/dev/null && false; }; } || keys_failed=yes
}

place_key() {
	find_owner "$2" "$3" </dev/null
	overwrite=-f
	[ "$manner" != restore ] || overwrite=-n
	mkdir -p "${1%/*}/" && write_key "$1" "$4" "$5" "$overwrite" && add_to_ledger "$1" && printf 'uploaded the key %s\n' "$1" >&2
}

# is_in_place PATH MODE DIGEST: whether the file has that content, owner and mode.
is_in_place() {
	[ -f "$1" ] && [ ! -h "$1" ] && [ "$(ownership_of "$1")" = "$uid $gid $(spell_mode "$2")" ] && has_digest "$1" "$3"
}

has_digest() {
	digest_line=$(print_digest <"$1")
	[ "${digest_line%% *}" = "$2" ]
}

# is_whole DRAFT DIGEST
is_whole() {
	has_digest "$@" || { echo "a key has changed since the deployer read it" >&2 && return 1; }
}

# spell_mode MODE: prints, as stat does, the mode that a draft gets by it.
spell_mode() {
	case $1 in
	*[!0-7]*)
		sample=$(mktemp) || return
		chmod -- "$1" "$sample" && ownership_of "$sample" | cut -d ' ' -f 3
		rm -f "$sample"
		;;
	*) printf %o "0$1" ;;
	esac
}

# find_id passwd|group NAME: sets id to the number of a user or group.
find_id() {
	id=$2
	case $2 in *[!0-9]*) id=$(look_up_id "$1" "$2") && [ -n "$id" ] ;; esac
}
# The ledger of keys: the files that were put in place as the hive's keys. A line is "STAMP PATH".
# The stamp tells the file from one that something else has put there since, and, unlike a
# digest, says nothing of a secret.

ledger=$books/keys

# is_in_ledger PATH
is_in_ledger() {
	[ -r "$ledger" ] || return
	while IFS= read -r listed; do
		[ "${listed#* }" != "$1" ] || return 0
	done <"$ledger"
	return 1
}

# add_to_ledger PATH: lists the file, and drops those that are gone. A key that cannot be
# listed is only never pruned, so this does not fail.
add_to_ledger() {
	case $1 in *[[:cntrl:]]*) return 0 ;; esac
	{ need_folder "${ledger%/*}" && (umask 077 && list_with "$1" >"$ledger.$$") && mv -f "$ledger.$$" "$ledger"; } || rm -f "$ledger.$$" || :
} 2>/dev/null

list_with() {
	[ ! -r "$ledger" ] || while IFS= read -r listed; do
		[ "${listed#* }" = "$1" ] || [ ! -e "${listed#* }" ] || printf '%s\n' "$listed"
	done <"$ledger"
	stamp=$(stamp_of "$1") && printf '%s %s\n' "$stamp" "$1"
}

# request_leftovers tell|remove PATH...: names, or removes, the listed files that are none of
# the hive's keys any more. One file may go by two paths.
request_leftovers() {
	[ -r "$ledger" ] || return 0
	treatment=$1
	shift
	while IFS= read -r listed; do
		leftover=${listed#* }
		for key_path; do
			# shellcheck disable=SC3013
			[ ! "$key_path" -ef "$leftover" ] || continue 2
		done
		[ "$(stamp_of "$leftover" 2>/dev/null)" = "${listed%% *}" ] || continue
		if [ "$treatment" = tell ]; then
			fact leftover "$leftover"
		else
			rm -f "$leftover" && printf 'removed the key %s\n' "$leftover" >&2 || return
		fi
	done <"$ledger"
}
# Requests about who is deploying the node. The lock's file holds the holder's change
# (RUN.NODE) and process on one line, and its description on the next.

lock=$boot_folder/waggle.lock
[ -z "$own_folder" ] || lock=$own_folder/lock
silence=40 watchdog='' change=''

# request_lock CHANGE HOLDER LOOK SYSTEM: takes the lock for the session's shell, which holds
# it for as long as beats keep coming. If LOOK is set, the answer is a whole look towards SYSTEM.
request_lock() {
	[ -e "$lock" ] || (umask 077 && need_folder "${lock%/*}" && : >>"$lock") || return
	if ! seize_lock 0; then
		# After a silent link, the job's own earlier session may not have noticed yet.
		! read -r held_by process <"$lock" || [ "$held_by" != "$1" ] || kill -KILL "$process"
		if ! seize_lock 2; then
			fact holder "$(sed -n 2p "$lock")"
			return 1
		fi
	fi
	printf '%s %s\n%s\n' "$1" "$$" "$2" >"$lock" || { drop_lock; return 1; }
	trap 'kill -ALRM "$watchdog"' EXIT
	beat "$silence"
	note_lock_held
	change=$1
	# It changes folder, which later requests must not inherit.
	if [ -n "$3" ]; then
		(request_look "$4" "${1%.*}")
	else
		(request_links && tell_activations "${1%.*}" && read_record && fact change "$recorded_change")
	fi </dev/null 9<&-
}

# beat [SECONDS]: ends the session unless the next beat comes within that time.
beat() {
	[ -z "$watchdog" ] || kill -ALRM "$watchdog"
	(
		exec >/dev/null 2>&1 9<&-
		dismissed=''
		trap 'dismissed=yes' ALRM
		sleep "${1:-$silence}" &
		trap 'kill -KILL "$!"; exit' ALRM
		[ -z "$dismissed" ] || kill -KILL "$!"
		# If the shell was killed, its process id may be another's by now.
		wait "$!" && find_own_id && is_child "$own_id" "$$" && kill -KILL "$$"
	) &
	watchdog=$!
}

# tell_holder RUN: names another run that holds the lock, or whose activation
# is still under way. A holder that has just ended gets a moment to let go.
tell_holder() {
	if [ -r "$lock" ] && read -r held_by _ <"$lock" && [ "${held_by%.*}" != "$1" ] && ! await_free_lock 2; then
		fact holder "$(sed -n 2p "$lock")"
	else
		tell_activations "$1"
	fi
}
# The progress of a copy: a fact each second for the live view, and now and then a line for the log.

# begin_progress TOTAL: starts to count towards so many bytes.
begin_progress() {
	read_clock
	copy_began=$clock copy_total=$1 arrived=0 last_fact=0 last_line=0 line_interval=30
}

# tell_progress BYTES: so many more have arrived.
tell_progress() {
	read_clock
	arrived=$((arrived + $1)) copy_age=$((clock - copy_began))
	[ "$copy_age" -gt "$last_fact" ] || return 0
	last_fact=$copy_age
	fact progress "$arrived $copy_total $copy_age"
	[ $((copy_age - last_line)) -ge "$line_interval" ] || return 0
	last_line=$copy_age
	echo "copied $((arrived / 1048576)) of $((copy_total / 1048576)) MiB, at $((arrived / copy_age / 1024)) KiB/s"
}
# The node's end of the copy. transport/stream.sh describes the stream.

# request_receive SUBSTITUTE COMPRESSOR PATHS HOLD STORE: names those of the paths that the node
# lacks, after it has asked its own caches if SUBSTITUTE is set. If it lacks any, that answer
# is followed by the stream and a second answer. HOLD is a system to root first, and STORE its site's.
request_receive() {
	[ -z "$4" ] || request_hold "$4" || return
	[ -z "$1" ] || fetch_absent "$3"
	lacking=$(list_invalid "$3") || return
	[ -n "$lacking" ] || return 0
	# The greeting takes two words, and each path that is added one more.
	expected=16 codec=''
	for path in $lacking; do
		fact lacks "$path"
		expected=$((expected + 8))
	done
	if [ "$2" = zstd ] && command -v zstd >/dev/null; then
		codec=zstd
		fact unpacks zstd
	fi
	fact end 0
	{ [ "$(take_stream "$5" 7>&1 | tr -d ' ')" = "$expected" ]; } 4>&1 && return
	# What is left of the stream must not be read as commands.
	fact end 1
	exit
}

# list_invalid PATHS: prints those that the store lacks.
list_invalid() {
	printf '%s\n' "$1" | xargs nix-store --check-validity --print-invalid
}

# fetch_absent PATHS: takes what the node's caches have of those that are not in the store.
# Realising a derivation would build it.
fetch_absent() {
	for path in $1; do
		case $path in *.drv) ;; *) [ -e "$path" ] || printf '%s\n' "$path" ;; esac
	done | xargs -r nix-store --realise --ignore-unknown --keep-going --no-gc-warning --max-jobs 0 --option builders '' --option print-missing false >/dev/null
}

# take_stream STORE: adds the stream's paths to the store, and prints the size of Nix's answers.
# Nix checks each archive against the deployer's hash, wherever its bytes came from.
take_stream() {
	LC_ALL=C
	set -f
	read -r base_query && read -r site_patience site_query || return
	{ with_archives "$base_query" unpack_slices nix-store || echo "it is not whole" >&7; } |
		with_archives "$site_query" interleave run_for "$site_patience" env NIX_SSHOPTS="-o BatchMode=yes -o ConnectTimeout=10" nix-store --store "$1" |
		nix-store --serve --write | wc -c
}

# with_archives QUERY FUNCTION NIX-STORE...: runs FUNCTION with a store's answers to QUERY,
# if there is one, on descriptor 6, and a folder of its own in scratch. They come by a named pipe,
# as bash 5.2 may crash on copying descriptor 0 when its script comes from there.
with_archives() {
	query=$1 reader=$2 scratch=''
	shift 2
	[ -n "$query" ] || { "$reader" 2>/dev/null; return; }
	scratch=$(mktemp -d) || return
	# shellcheck disable=SC2059 # a format is how a shell writes any byte
	mkfifo "$scratch/archives" && {
		{ for format in $query; do printf "$format"; done 2>/dev/null | "$@" --serve; } >"$scratch/archives" 4>&- 7>&- &
		{ take_bytes 16 <&6 >/dev/null && "$reader" 2>/dev/null; } 6<"$scratch/archives"
	}
	was_read=$?
	rm -rf "$scratch"
	return "$was_read"
}

# unpack_slices: prints what the slices stand for.
unpack_slices() {
	while read -r base_bytes packed && [ "$base_bytes" != end ]; do
		case $codec:$base_bytes in
		:*) take_bytes "$packed" ;;
		*:0) take_bytes "$packed" | zstd -q -d -c ;;
		*:-*) take_bytes "${base_bytes#-}" <&6 >/dev/null && take_bytes "$packed" | zstd -q -d -c ;;
		*) take_bytes "$base_bytes" <&6 >"$scratch/base" && take_bytes "$packed" | zstd -q -d -c --patch-from="$scratch/base" ;;
		esac || break
	done
	[ "$base_bytes" = end ]
}

# interleave: turns the manifest and the archives into commands for "nix-store --serve", each
# with its archive. None is held in memory.
# shellcheck disable=SC2059 # a format is how a shell writes any byte
interleave() {
	read -r size total && manifest=$(take_bytes "$size") && take_bytes 16 >/dev/null || return
	begin_progress "$total"
	for command in $manifest; do
		size=${command%%:*}
		case $command in
		@*) printf "${command#*:}" && pass_archive "${size#@}" yes ;;
		*:*) printf "${command#*:}" && pass_archive "$size" '' ;;
		*) printf "$command" ;;
		esac || return
	done
}

# pass_archive SIZE FROM-SITE: prints so many bytes of the input, or of the site's archives.
pass_archive() {
	unpassed=$1
	while [ "$unpassed" -gt 0 ]; do
		piece=$((unpassed < 2097152 ? unpassed : 2097152)) unpassed=$((unpassed - piece))
		if [ -n "$2" ]; then take_bytes "$piece" <&6; else take_bytes "$piece"; fi || return
		tell_progress "$piece" >&4
	done
}
# The record: what a later run needs in order to finish or undo a change.
#
# $state/record has lines "FIELD VALUE", of which the last for a field counts. A change
# begins with a new file, and then only adds lines. "owed" lists what it has not yet been
# seen to finish: system, keys, command (of exec --rolling), after (the hooks), and with that
# drained if "before" hooks come first. $state/checks.SYSTEM has a line for each health check
# of that system, and then the line "end".

record=$books/record

# read_record: sets the recorded_ values.
read_record() {
	recorded_name='' recorded_machine='' recorded_key='' recorded_hardware='' recorded_change='' recorded_owed=''
	recorded_phase='' recorded_system='' recorded_found='' recorded_from='' recorded_from_profile='' recorded_good=''
	recorded_holder='' recorded_from_variant='' was_activated=''
	[ -r "$record" ] || return 0
	while read -r field entry; do
		case $field in
		name | machine | key | hardware | change | holder | owed | phase | system | found | from | from_profile | from_variant | good) eval "recorded_$field=\$entry" ;;
		esac
		[ "$field $entry" != "phase activated" ] || was_activated=yes
	done <"$record"
}

# is_own_record: whether the record was written on this machine, and did not come with
# a cloned image. Some machines get a new id at each boot, so that alone proves nothing.
is_own_record() {
	read_identity
	[ -z "$hardware" ] || [ "${recorded_hardware:-$hardware}" = "$hardware" ] || return 1
	[ "$machine" = "$recorded_machine" ] || [ "$host_key" = "$recorded_key" ]
}

# is_in_date: whether the node runs a system that the record's change could have left.
# A change that was activated, and of which the links show nothing, has been taken back.
is_in_date() {
	case " $recorded_system $recorded_found $recorded_from $recorded_from_profile " in *" $running "*) ;; *) return 1 ;; esac
	[ -z "$was_activated" ] || [ "$running" = "$recorded_system" ] || [ "$installed" = "$recorded_system" ] || is_moving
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
	fact from-variant "$recorded_from_variant"
	! is_moving || fact moving yes
}

# is_moving: whether the change's deployer may be about to take the lock again. It lets
# go of it for the second login, and for a reboot.
is_moving() {
	[ "$recorded_phase" != ended ] || return 1
	read_clock
	if [ "$recorded_phase" = rebooting ] && [ "$clock" -lt "$silence" ]; then return 0; fi
	age=$(($(date +%s) - $(modified_at "$record")))
	[ "${age#-}" -lt "$silence" ]
}

# tell_checks PREFIX SYSTEM: the checks that are recorded with SYSTEM, if they are whole.
tell_checks() {
	[ -n "$2" ] && [ -r "$state/checks.${2##*/}" ] || return 0
	while IFS= read -r check; do
		if [ "$check" = end ]; then fact "$1checked" yes; else fact "$1check" "$check"; fi
	done <"$state/checks.${2##*/}"
}

# request_record NAME HOLDER OWED SYSTEM FROM FROM-PROFILE RUN-FIELDS TOOLS [SYSTEM CHECKS]...: begins
# the record of this session's change, and its entry in the history. Both are on the disk when
# the answer comes. The last of RUN-FIELDS is FROM's specialisation.
request_record() {
	need_folder "${record%/*}" || return
	find_systems
	good=$running first_phase=${3:+begun}
	read_record
	case $recorded_owed in *system*) ! { is_own_record && is_in_date; } || good=$recorded_good ;; esac
	[ -z "$recorded_name" ] || is_own_record || disown_history || return
	# A change that brings no other system leaves the way back as it is.
	case $3 in *system*) [ "$5 $6" = "$4 $4" ] || keep_systems "$5" "$6" "$good" || return ;; esac
	umask 077
	read_identity
	printf '%s\n' "name $1" "machine $machine" "key $host_key" "hardware $hardware" "change $change" "holder $2" "owed $3" \
		"system $4" "found $running" "from $5" "from_profile $6" "from_variant ${7##*[[:cntrl:]]}" "good $good" \
		"phase ${first_phase:-ended}" >"$record.new" || return
	tools=$8
	[ -z "$3" ] || begin_entry "$4" "$5" "$6" "$7" || return
	shift 8
	unrecorded=$#
	while [ "$unrecorded" -gt 0 ]; do
		record_checks "$1" "$2" || return
		set -- "$@" "$state/checks.${1##*/}"
		shift 2
		unrecorded=$((unrecorded - 2))
	done
	forget_checks "${running%/*}"
	sync "$record.new" ${first_phase:+"$history"} "$@" && mv -f "$record.new" "$record" && { sync "${record%/*}" 2>/dev/null || :; }
}

# keep_systems SYSTEM...: roots the systems that the node may have to go back to, until its next change.
keep_systems() {
	kept=''
	for system; do
		case "$kept " in *" $system "*) ;; *) [ -z "$system" ] || kept="$kept $system" ;; esac
	done
	[ -n "$kept" ] || return 0
	[ ! -d "$roots/waggle-earlier" ] || rm -rf "$roots/waggle-earlier"
	# shellcheck disable=SC2086 # store paths
	add_roots "$roots/waggle-earlier" $kept
}

# record_checks SYSTEM CHECKS: keeps them, and roots the quoted paths in $tools with them.
record_checks() {
	printf '%send\n' "$2" >"$state/checks.${1##*/}" || return
	tools_root=$roots/waggle-checks/${1##*/}
	[ ! -d "$tools_root" ] || rm -rf "$tools_root"
	[ -n "$2$hives_command" ] && [ -n "$tools" ] || return 0
	eval "add_roots \"\$tools_root\" $tools"
}

# forget_checks STORE: removes the checks of systems that the store has lost.
forget_checks() {
	[ -n "$1" ] || return 0
	for found_file in "$state"/checks.*; do
		system_name=${found_file#"$state"/checks.}
		[ ! -e "$found_file" ] || [ -e "$1/$system_name" ] || rm -rf "$found_file" "$state/command.$system_name" "$roots/waggle-checks/$system_name"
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

# request_close CHANGE OWED STATUS [STATE]: ends that change, with OWED left for a later run. With
# STATE, only if that is still the node's boot id, running system and profile.
request_close() {
	request_links
	[ "${4:-$boot_id $running $installed}" = "$boot_id $running $installed" ] || return 0
	# The file is opened before it is read, so these lines cannot land in a later change's.
	{
		read_record
		[ "$recorded_change" = "$1" ] || { echo "the node's record is not this change's" >&2 && return 1; }
		printf '%s\n' "owed $2" "phase ended" >&5 || return
		case ${4:+seen}:$2 in seen:*system*) ;; seen:*) echo "good $running" >&5 ;; esac
	} 5>>"$record" || return
	request_outcome "${1%.*}" "$3" 2>/dev/null
	fact closed yes
}

# request_owe: adds the hooks to what another deploy's record owes.
request_owe() {
	read_record
	echo "owed ${recorded_owed%after*} after drained" >>"$record"
}
# What every look at a node tells, whatever its kind.

# request_state RUN: who is changing the node, what it runs, and what is unfinished. The
# holder comes first, so that a change which has just ended is seen in the rest.
request_state() {
	tell_holder "$1"
	request_links
	fact runs "$state/runs"
	tell_marks
	tell_record
	tell_checks '' "$running"
}

# tell_marks: what earlier runs left unfinished, and the last reboot for a plan.
tell_marks() {
	! has_mark unfinished-boot || fact unfinished-boot yes
	! is_on_trial || fact on-trial yes
	for folder in "$old_state" "$state"; do
		# A boot activates afresh, so this mark counts only in the boot that wrote it.
		if [ -e "$folder/unfinished-live" ]; then
			read -r written_in <"$folder/unfinished-live"
			[ "${written_in:-$boot_id}" != "$boot_id" ] || fact unfinished-live yes
		fi
		if [ -s "$folder/rebooted-for" ] && read -r plan written_in <"$folder/rebooted-for"; then
			[ "$written_in" = "$boot_id" ] || fact rebooted-for "$plan"
		fi
	done
}

# tell_presence SYSTEM: what the node knows of a system that it is to get. Fails if it lacks that.
tell_presence() {
	fact machine "$(uname -sm)"
	tell_checks target. "$1"
	tell_generation "$1"
	[ "$running" = "$1" ] || tell_history "$1" || :
	[ "$running" = "$1" ] || { [ -e "$1" ] && nix-store --check-validity "$1" 2>/dev/null; } || return
	fact present yes
}
# Requests about the node's store.

# request_hold SYSTEM: roots a system that is about to arrive. There is one such
# root, and the next activation removes it.
request_hold() {
	need_folder "$roots" && announce_root "$incoming" && ln -sfn "$1" "$incoming"
}

# add_roots FOLDER PATH...: roots the paths there, whether or not the store has them yet.
add_roots() {
	roots_folder=$1
	shift
	mkdir -p "$roots_folder" || return
	for rooted; do announce_root "$roots_folder/${rooted##*/}" || return; done
	[ $# -eq 0 ] || ln -sfn "$@" "$roots_folder/"
}

# announce_root LINK: tells Nix of a root outside its own folder, as a user's are. Nix takes
# only a valid path for that, so the link first leads to an empty file.
announce_root() {
	case $1 in /nix/var/nix/gcroots/*) return 0 ;; esac
	: >"$state/empty" && nix-store --realise "$(nix-store --add "$state/empty")" --add-root "$1" --indirect >/dev/null
}

# request_tools PATH...: roots the paths that checks and hooks name, in the place
# of an earlier deploy's, and says which are lacking.
request_tools() {
	rm -rf "$roots/waggle-tools" && add_roots "$roots/waggle-tools" "$@" || return
	for tool; do
		nix-store --check-validity "$tool" 2>/dev/null || fact lacks "$tool"
	done
}

# request_stock RUN ROOTS PATHS: roots the paths that are about to arrive for other nodes, and
# names those of PATHS that are lacking. Roots that a killed run has left go after a day.
request_stock() {
	stock=$roots/waggle-site
	# shellcheck disable=SC2086 # store paths
	add_roots "$stock/$1" $2 || return
	find "$stock" -mindepth 1 -maxdepth 1 -mmin +1440 -exec rm -rf {} +
	request_links
	[ -z "$3" ] || list_invalid "$3" | sed "s/^/$mark lacks /"
}

# request_unstock RUN: removes those roots.
request_unstock() {
	rm -rf "$roots/waggle-site/$1"
}

# request_build DERIVATION SUBSTITUTE: builds the system here.
request_build() {
	if [ -n "$2" ]; then set -- "$1"; else set -- "$1" --option substitute false; fi
	nix-store --realise --no-gc-warning "$@" >/dev/null
}

# request_closures SYSTEM PATHS: the running closure and the new one, and which of
# its paths are lacking. PATHS is that closure, unless the node has SYSTEM. It also
# gives the contents of the systems that the node has.
request_closures() {
	find_systems
	[ -z "$running" ] || nix-store --query --requisites "$running" | sed "s/^/$mark old /"
	[ -z "$running" ] || tell_contents running "$running"
	if [ -z "$2" ]; then
		tell_contents target "$1"
		nix-store --query --requisites "$1" | sed "s/^/$mark new /"
		return
	fi
	printf '%s\n' "$2" | sed "s/^/$mark new /"
	list_invalid "$2" | sed "s/^/$mark lacks /"
}
END-OF-PROGRAM
}

text_for_nixos_requests() {
	text_of_linux_requests && text_of_nixos_requests && text_of_common_requests
}

text_of_linux_shared() {
	cat <<'END-OF-PROGRAM'
# Processes on Linux.

# find_own_id: sets own_id to that of this very process, where $$ would give the first shell's.
find_own_id() {
	read -r own_id _ </proc/self/stat
}

# is_child PROCESS PARENT
is_child() {
	read -r _ _ _ parent _ 2>/dev/null <"/proc/$1/stat" && [ "$parent" = "$2" ]
}
END-OF-PROGRAM
}

text_of_nixos_shared() {
	cat <<'END-OF-PROGRAM'
# Setting the profile.

install_system() {
	nix-env --profile "$profile" --set "$1"
}
# Units: which of systemd's failed units a change is to blame for.
#
# A unit is excused only if it was failing before the first try at the change, or a
# second try would excuse what the first one broke. So $state/on-trial lasts until a
# try has succeeded. Its first line is the system that ran before, and the others are
# the systems tried since. $state/failing has a line for each of the last systems that
# ran, with the units that were failing when it was left.

still_failing="these units had failed before the change, and still fail:"

has_systemd() {
	[ -d /run/systemd/system ]
}

# list_failing: prints the units that have failed, or have crashed and wait to restart.
list_failing() {
	systemctl list-units --state=failed,auto-restart,auto-restart-queued --plain --no-legend --full |
		while read -r unit _ active _; do
			[ "$active" != failed ] && [ "$(systemctl show --value --property ExecMainStatus -- "$unit")" = 0 ] || printf '%s\n' "$unit"
		done
}

# is_on_trial: whether the running system is one that has been tried, and not yet seen well.
is_on_trial() {
	[ -s "$state/on-trial" ] && tail -n +2 "$state/on-trial" | grep -qxF "$(readlink -f /run/current-system)"
}

# open_trial SYSTEM: notes that SYSTEM is about to be tried, and what fails before.
open_trial() {
	has_systemd || return 0
	need_folder "$state" || return
	find_base "$1"
	set -- "$base"
	if ! is_on_trial; then
		origin=$(readlink -f /run/current-system) units=''
		for unit in $(list_failing); do
			was_broken_by_old_script "$unit" || units="$units $unit"
		done
		{ grep -sv "^$origin " "$state/failing" | tail -n 9 && printf '%s %s\n' "$origin" "$units"; } >"$state/failing.new" &&
			mv -f "$state/failing.new" "$state/failing" && printf '%s\n' "$origin" >"$state/on-trial" || return
	fi
	tail -n +2 "$state/on-trial" | grep -qxF "$1" || printf '%s\n' "$1" >>"$state/on-trial" || return
	sync "$state/failing" "$state/on-trial" "$state" 2>/dev/null || :
}

# was_broken_by_old_script UNIT: whether a script of the first release, which opens
# no trial, has left a change unfinished after blaming it for that unit.
was_broken_by_old_script() {
	[ -e "$old_state/unfinished-live" ] && ! [ -e "$state/unfinished-live" ] &&
		find "$old_state/runs" -name status -exec sed -n 's/^waggle new-units //p' {} + | tr ' ' '\n' | grep -qxF -- "$1"
}

# find_excused SYSTEM MANNER: sets excused to the units that were failing before the
# trial. A node that goes back to SYSTEM also gets back those that failed there.
find_excused() {
	excused=' '
	[ -s "$state/on-trial" ] && read -r origin <"$state/on-trial" || return 0
	find_base "$1"
	while read -r left units; do
		if [ "$left" = "$origin" ] || [ "$2:$left" = "back:$base" ]; then excused="$excused$units "; fi
	done <"$state/failing"
}

# sort_units UNIT...: sets old_units to the excused ones, and new_units to the others.
sort_units() {
	old_units='' new_units=''
	for unit; do
		case $excused in
		*" $unit "*) old_units="$old_units $unit" ;;
		*) new_units="$new_units $unit" ;;
		esac
	done
}
END-OF-PROGRAM
}

text_of_common_shared() {
	cat <<'END-OF-PROGRAM'
# Alarms: how a request and an activation wait for each other's files without
# polling. The waiter sleeps, and the other ends that sleep.

# await_file ALARM SECONDS FILE...: waits that long for ALARM to be rung, unless one
# of the files is there. Fails if none is there in the end.
await_file() {
	alarm=$1
	sleep "$2" >/dev/null 2>&1 &
	sleeper=$!
	shift 2
	# An alarm that cannot be set, on a full disk, only makes the wait a whole one.
	find_own_id && echo "$sleeper $own_id $boot_id" >"$alarm"
	! is_any_there "$@" || kill -KILL "$sleeper"
	wait "$sleeper"
	printf '' >"$alarm"
	is_any_there "$@"
} 2>/dev/null

is_any_there() {
	for file; do
		[ ! -s "$file" ] && [ ! -h "$file" ] || return 0
	done
	return 1
}

# ring ALARM: wakes whoever waits there. Call it after writing the file.
ring() {
	read -r sleeper waiter set_in 2>/dev/null <"$1" && [ "$set_in" = "$boot_id" ] || return 0
	# A waiter that was killed leaves an id that may be another process's by now.
	is_child "$sleeper" "$waiter" || return 0
	kill -KILL "$sleeper" 2>/dev/null || :
}
# Folders.

# need_folder PATH: makes it. Most are there already, and a test takes no process.
need_folder() {
	[ -d "$1" ] || mkdir -p "$1"
}
# Marks: files that tell a later run what this one has left unfinished.
#
# Root's are under /nix/var, which outlasts a reboot and has room whenever a deploy is
# possible at all. Scripts of the first release keep theirs in $old_state, so each
# mark is also read from there, and written and cleared there where that is possible.
# For a kind that those scripts do not have, the two folders are one.

# set_marks [NAME TEXT]...: writes marks that must outlast a power cut.
set_marks() {
	need_folder "$state" || return
	need_folder "$old_state" 2>/dev/null
	unwritten=$#
	while [ "$unwritten" -gt 0 ]; do
		printf '%s\n' "$2" >"$state/$1" || return
		{ printf '%s\n' "$2" >"$old_state/$1"; } 2>/dev/null
		set -- "$@" "$state/$1" "$old_state/$1"
		shift 2
		unwritten=$((unwritten - 2))
	done
	sync "$@" "$state" "$old_state" 2>/dev/null || :
}

# clear_marks NAME...: removes them.
clear_marks() {
	for mark_name; do
		set -- "$@" "$state/$mark_name" "$old_state/$mark_name"
		shift
	done
	rm -f "$@" 2>/dev/null
}

has_mark() {
	[ -e "$state/$1" ] || [ -e "$old_state/$1" ]
}

# mark_unfinished SYSTEM ACTION: marks what that activation is about to change.
mark_unfinished() {
	case $2 in
	switch) open_trial "$1" && set_marks unfinished-boot "$1" unfinished-live "$boot_id" ;;
	boot) set_marks unfinished-boot "$1" ;;
	test) open_trial "$1" && set_marks unfinished-live "$boot_id" ;;
	esac
}

# mark_finished ACTION: clears the marks of an activation that has succeeded.
mark_finished() {
	case $1 in
	switch) clear_marks unfinished-boot unfinished-live on-trial ;;
	boot) clear_marks unfinished-boot ;;
	test) clear_marks unfinished-live on-trial ;;
	esac
}
# The wrapper of deploy-rs: a link for each file of a package, and a program that activates it.

# find_base SYSTEM: sets base to the system inside a wrapper, or else to SYSTEM.
find_base() {
	base=$1
	[ -e "$1/deploy-rs-activate" ] && [ -h "$1/activate" ] || return 0
	base=$(readlink "$1/activate")
	base=${base%/activate}
}

# enter_profile SYSTEM: goes into the profile, or into SYSTEM if the profile holds another, and exports PROFILE.
enter_profile() {
	export PROFILE="$1"
	# shellcheck disable=SC3013
	[ ! "$profile" -ef "$1" ] || PROFILE=$profile
	[ ! -d "$PROFILE" ] || cd "$PROFILE" || return
}

# run_wrapper SYSTEM DRY: activates it as deploy-rs would. DRY is 0 or 1.
run_wrapper() {
	(enter_profile "$1" && BOOT=0 DRY_ACTIVATE=$2 exec "$PROFILE/deploy-rs-activate")
}
END-OF-PROGRAM
}

text_for_nixos_shared() {
	text_of_linux_shared && text_of_nixos_shared && text_of_common_shared
}

text_of_nixos_detached() {
	cat <<'END-OF-PROGRAM'
# Running switch-to-configuration, and reading what it says.

# switch_to SYSTEM ACTION MANNER: runs NixOS's program, with its output in $log. Sets
# status, which is 0 if nothing failed but units that are excused, and what read_log sets.
switch_to() {
	switch_action=$2 switch_manner=$3
	find_excused "$1" "$3"
	if [ "$3" = plain ]; then unset NIXOS_NO_CHECK; else export NIXOS_NO_CHECK=1; fi
	[ "$3" = back ] || [ ! -e "$run/install-bootloader" ] || export NIXOS_INSTALL_BOOTLOADER=1
	if [ "$2" = switch ] && [ -e "$1/deploy-rs-activate" ]; then
		run_wrapper "$1" 0
	else
		"$1/bin/switch-to-configuration" "$2"
	fi </dev/null >>"$log" 2>&1
	status=$?
	read_log
	[ "$status" != 4 ] || [ -n "$new_units$faults" ] || [ -z "$old_units" ] || status=0
	return "$status"
}

# read_log: sets old_units, new_units, faults (what else failed) and stage, which is
# "refused" before any change and "installed" after the boot loader. The exit status
# cannot tell these apart: a failed unit's 4 hides whatever else went wrong.
read_log() {
	faults='' stage=''
	sort_units
	[ "$status" != 0 ] || return 0
	case $status in 2 | 3 | 4 | 100) stage=installed ;; esac
	# shellcheck disable=SC2046 # names of units
	sort_units $(sed -n 's/^warning: the following units failed: //p' "$log" | tr -d ,)
	while IFS= read -r line; do
		case $stage:$line in
		":Pre-switch checks failed" | ":Could not acquire lock" | ":This is not a NixOS installation!") stage=refused faults=$line ;;
		*:"activating the configuration..." | *:"stopping the following units: "*) stage=installed faults='' ;;
		*:"warning: the following units failed: "*) break ;;
		*:"Failed to "* | *:"Job for "*" failed"* | *:"warning: user activation for "* | *:"Activation script snippet "*" failed"*)
			is_about_failed_unit "$line" || [ "${#faults}" -gt 300 ] || faults="${faults:+$faults; }${line#warning: }"
			;;
		esac
	done <"$log"
}

# is_about_failed_unit LINE: whether LINE only says that one of those did not start.
is_about_failed_unit() {
	for failed_unit in $old_units $new_units; do
		case "$1 " in "Failed to start $failed_unit"[:\ ]* | "Failed to restart $failed_unit"[:\ ]* | "Job for $failed_unit "*) return 0 ;; esac
	done
	return 1
}

# tell_outcome FILE: leaves the facts of the last switch there.
tell_outcome() {
	{
		[ "$switch_manner" != forced ] || echo "waggle warning to pass a switch inhibitor, --force skips all of NixOS's pre-switch checks"
		[ -z "$old_units" ] || printf 'waggle warning %s\n' "$still_failing$old_units"
		[ "$status" = 0 ] || explain_status
		printf 'waggle %s\n' "stage $stage" "exit $status"
	} >"$1"
}

# explain_status: prints the facts that say what the last switch's status means.
explain_status() {
	meaning=${new_units:+units failed:$new_units}
	[ -z "$faults" ] || meaning="${meaning:+$meaning; }$faults"
	case $status in
	2) meaning="the activation script failed" ;;
	3) meaning="a reload failed" ;;
	4) printf 'waggle degraded %s\n' "${meaning:-units failed}" ;;
	100) meaning="the new init cannot take over" && echo "waggle advice deploy with --reboot" ;;
	101) meaning="it crashed" ;;
	esac
	printf 'waggle account %s\n' "switch-to-configuration $switch_action exited $status (${meaning:-it failed})"
}

# is_back: whether a switch to an earlier system has brought the node back. Failed units do not keep it from that.
is_back() {
	[ "$status" = 0 ] || [ "$status" = 4 ]
}

set_status() {
	status=$1
}

set_stage() {
	stage=$1
}
END-OF-PROGRAM
}

text_of_common_detached() {
	cat <<'END-OF-PROGRAM'
# The activation, which runs on the node apart from any login.
#
# RUN OLD-RUN BOOT PROFILE INCOMING SYSTEM ACTION MANNER [PATIENCE TRIAL OLD-SYSTEM OLD-PROFILE [lock-out]]
#
# MANNER is plain, forced (past a switch inhibitor), or back (to an earlier system).
# With the last four it reverts a change that fails or is not confirmed: PATIENCE
# seconds are allowed for a new login, and then TRIAL for the health checks. With "lock-out"
# it leaves a failed activation as it is.
# OLD-RUN has to stand in the command line, where a script of the first release looks for it.

run=$1 boot_id=$3 profile=$4 incoming=$5 system=$6 action=$7 manner=$8
patience=${9-} trial=${10-} old_system=${11-} old_profile=${12-} reverts_on=${13-}
state=${run%/runs/*} old_state=${2%/runs/*}

# try_switch SYSTEM ACTION MANNER: has the kind activate SYSTEM, and clears the marks if that succeeds.
try_switch() {
	switch_to "$@" || return
	mark_finished "$2"
	[ "$2" = dry-activate ] || rm -f "$incoming"
}

activate() {
	log=$run/log
	try_switch "$system" "$action" "$manner"
	[ "$stage" != refused ] || undo_preparations >>"$log" 2>&1 || set_stage ''
	[ -z "$(tail -c 1 "$log")" ] || echo >>"$log"
	# This tells other deploys that the second login is due.
	[ "$action" = dry-activate ] || echo "phase activated" 2>/dev/null >>"$state/record"
	tell_outcome "$run/status"
	return "$status"
}

# undo_preparations: after a refusal, puts the profile and the marks back as they were.
# Only the real action's pre-switch checks count, and NixOS runs those after the
# profile is set: the action "check" would hold a switch inhibitor against a boot too.
undo_preparations() {
	{ read -r before && read -r generations && read -r marks; } <"$run/before" || return
	now=$(readlink "$profile")
	if [ "$now" != "$before" ]; then
		nix-env --profile "$profile" --switch-generation "$(generation_of "$before")" || return
		case "$generations " in
		*"/${now##*/} "*) ;;
		*) nix-env --profile "$profile" --delete-generations "$(generation_of "$now")" ;;
		esac
	fi
	# shellcheck disable=SC2086 # names of marks
	clear_marks $marks
	: >"$run/refused"
}

generation_of() {
	set -- "${1%-link}"
	printf '%s\n' "${1##*-}"
}

# go_back SYSTEM ACTION: switches to a system that has run here before.
go_back() {
	mark_unfinished "$1" "$2"
	try_switch "$1" "$2" back || is_back
}

revert() {
	log=$run/revert-log
	set_status 1
	if [ "$action" = test ]; then
		go_back "$old_system" test
	elif ! install_system "$old_profile"; then
		# Even with a full disk, a node that is locked out can be let in again.
		[ "$action" = boot ] || go_back "$old_system" test
		set_status 1
	elif [ "$action" = boot ] || [ "$old_system" = "$old_profile" ]; then
		go_back "$old_profile" "$action"
	else
		go_back "$old_system" test && go_back "$old_profile" boot
	fi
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

[ "$outcome" = 0 ] || [ "$reverts_on" != lock-out ] || patience=''
if [ -n "$patience" ] && [ ! -e "$run/refused" ] && { [ "$outcome" != 0 ] || [ "$action" != boot ]; }; then
	if [ "$outcome" = 0 ] && await_file "$run/login-alarm" "$patience" "$run/reached" "$run/verdict"; then
		await_file "$run/verdict-alarm" "$trial" "$run/verdict"
	fi
	# The verdict is a link too, so the deployer's and the clock's cannot both win.
	ln -sn revert "$run/verdict"
	if [ "$(readlink "$run/verdict")" != keep ]; then
		revert >>"$run/revert-log" 2>&1
		tell_outcome "$run/reverted"
	fi
fi
: >"$run/ended"
END-OF-PROGRAM
}

text_for_nixos_detached() {
	text_of_nixos_detached && text_of_common_detached
}

text_of_macos_session() {
	cat <<'END-OF-PROGRAM'
# What a session needs of macOS.

# A boot empties this folder. /run is there only once nix-darwin has made it.
boot_folder=/var/run

read_boot_id() {
	boot_id=$(/usr/sbin/sysctl -n kern.bootsessionuuid)
}
END-OF-PROGRAM
}

text_of_plain_session() {
	cat <<'END-OF-PROGRAM'
# The user whom the session runs as.

# enter_home: sudo may have kept the caller's HOME, and a folder that this user cannot read.
enter_home() {
	USER=$(id -un)
	case $USER in '' | *[!A-Za-z0-9._@-]*) ;; *) eval "HOME=~$USER" ;; esac
	export HOME USER LOGNAME="$USER" PATH="$PATH:$HOME/.nix-profile/bin"
	user_state=${XDG_STATE_HOME:-$HOME/.local/state}
	# home-manager's activation writes this last.
	current_home=$user_state/home-manager/gcroots/current-home
	cd "$HOME" || cd / || return
}

# settle_as KEY|'' PROFILE: chooses the folders for that profile.
settle_as() {
	choose_state ${1:+"$1"}
	profile=$2 old_state=$state
}
END-OF-PROGRAM
}

text_of_darwin_session() {
	cat <<'END-OF-PROGRAM'
# The links of a Mac with nix-darwin.

settle_in() {
	enter_home
	settle_as '' /nix/var/nix/profiles/system
}

find_systems() {
	name_wrapper /run/current-system
	running=$resolved variant=''
	resolve "$profile"
	installed=$resolved
}
END-OF-PROGRAM
}

text_for_darwin_session() {
	text_of_macos_session && text_of_plain_session && text_of_darwin_session && text_of_common_session
}

text_of_macos_requests() {
	cat <<'END-OF-PROGRAM'
# Running and following commands on macOS. linux/commands.sh describes the functions.

read_clock() {
	clock=$(date +%s)
}

# BSD's head reads ahead. dd does not, but a pipe may give it short blocks.
take_bytes() {
	[ "$1" -lt 65536 ] || dd bs=65536 count=$(($1 / 65536)) iflag=fullblock status=none || return
	[ $(($1 % 65536)) -eq 0 ] || dd bs=$(($1 % 65536)) count=1 iflag=fullblock status=none
}

drop_nuls() {
	LC_ALL=C /usr/bin/tr -u -d '\000'
}

# Job control gives the command and its timer a process group each. A timer that has run out
# ignores its dismissal, and so exits 0.
run_for() {
	# shellcheck disable=SC2016
	/bin/sh -c 'set -m; exec 3>&2 2>/dev/null
		(shift; exec "$@" 2>&3 3>&-) & limited=$!
		(sleep "$1"; trap "" TERM; kill -TERM -- "-$limited"; sleep 2; kill -KILL -- "-$limited"; :) </dev/null >/dev/null 3>&- 5>&- & timer=$!
		wait "$limited"; ended=$?
		kill -TERM -- "-$timer"; ! wait "$timer" || ended=124
		exit "$ended"' run_for "$@"
}

# launchd ends the process group of a login, so the command gets its own.
detach() {
	# shellcheck disable=SC2016
	/bin/sh -c 'set -m; trap "" HUP; "$@" &' detach "$@" </dev/null >/dev/null 2>&1
}

has_argument() {
	ps -ww -o command= -p "$1" | grep -qF "$2"
}

exec_follower() {
	next_line=$2 is_alive=yes
	while [ -n "$is_alive" ]; do
		sleep 0.2
		kill -0 "$3" 2>/dev/null || is_alive=''
		whole_lines=$(($(wc -l <"$1")))
		[ "$whole_lines" -lt "$next_line" ] || { LC_ALL=C sed -n "$next_line,${whole_lines}p" "$1" && next_line=$((whole_lines + 1)); }
	done
}

await_process() {
	tenths=0
	while kill -0 "$1" 2>/dev/null && { [ "$2" = 0 ] || [ "$tenths" -lt "${2}0" ]; }; do
		sleep 0.1
		tenths=$((tenths + 1))
	done
}
# Files and users on macOS. linux/files.sh describes the functions.

modified_at() {
	/usr/bin/stat -f %m "$1"
}

stamp_of() {
	/usr/bin/stat -f %i:%z:%Fm "$1"
}

ownership_of() {
	ownership=$(/usr/bin/stat -f '%u %g %p' "$1") && printf '%s %o\n' "${ownership% *}" "$((0${ownership##* } & 07777))"
}

describe_links() {
	/usr/bin/stat -f '%N %m %Y' "$@"
}

print_digest() {
	openssl dgst -sha256 | sed 's/.* //'
}

# A key's group is root by default, and a Mac calls that group wheel.
look_up_id() {
	case $1:$2 in
	passwd:*) id -u -- "$2" 2>/dev/null ;;
	group:root) echo 0 ;;
	*) dscacheutil -q group -a name "$2" | sed -n 's/^gid: //p' | head -n 1 ;;
	esac
}

# Whoever owns the key's folder could swap a draft there. So the draft is in a folder of its
# own, which is entered first and then checked.
write_key() {
	[ ! -d "$1" ] || [ -h "$1" ] || { printf '%s is a folder\n' "$1" >&2 && return 1; }
	drafts=$(mktemp -d "${1%/*}/.waggle.XXXXXXXXXXXX") || return
	(
		cd "$drafts" && [ "$(ownership_of . | cut -d ' ' -f 1,3)" = "$(id -u) 700" ] || exit
		(umask 077 && set -C && cat >key) && is_whole key "$3" && chown "$uid:$gid" key && chmod -- "$2" key && sync && /bin/mv "$4" -h key "$1"
		outcome=$?
		rm -f key
		exit "$outcome"
	)
	outcome=$?
	rmdir "$drafts"
	return "$outcome"
}

read_identity() {
	machine=$(/usr/sbin/ioreg -rd1 -c IOPlatformExpertDevice | sed -n 's/.*"IOPlatformUUID" = "\(.*\)"/\1/p')
	hardware=$machine host_key=''
}
# The lock on macOS, where no utility can lock a descriptor. Its holder is the process that the
# link $lock.NUMBER with the highest number names, for as long as that lives. Nobody removes
# that link: the next holder makes the next one, which only one process can do.

# name_process ID: the boot and the start time tell it from a later one with the same id.
name_process() {
	printf '%s %s %s\n' "$1" "$boot_id" "$(LC_ALL=C TZ=UTC ps -o lstart= -p "$1")"
}

# find_ticket: sets ticket to the highest number.
find_ticket() {
	ticket=0
	for ticket_link in "$lock".[0-9]*; do
		[ ! -h "$ticket_link" ] || [ "${ticket_link##*.}" -le "$ticket" ] || ticket=${ticket_link##*.}
	done
}

# is_lock_free: whether no process holds it but this session's. Sets ticket.
is_lock_free() {
	find_ticket
	ticket_holder=$(readlink "$lock.$ticket") || return 0
	[ "${ticket_holder%% *}" = "$$" ] || [ "$ticket_holder" != "$(name_process "${ticket_holder%% *}")" ]
}

await_free_lock() {
	pauses=0
	until is_lock_free; do
		[ "$pauses" -lt $(($1 * 5)) ] || return 1
		sleep 0.2
		pauses=$((pauses + 1))
	done
}

# A slow process may make a link that has been made and removed since, so it looks again.
seize_lock() {
	await_free_lock "$1" || return
	own_ticket=$((ticket + 1))
	ln -sn "$(name_process "$$")" "$lock.$own_ticket" 2>/dev/null || return
	find_ticket
	[ "$ticket" = "$own_ticket" ] || return
	rm -f "$lock.$((own_ticket - 1))"
}

drop_lock() {
	find_ticket
	ln -sn "$$ dropped" "$lock.$((ticket + 1))"
}
END-OF-PROGRAM
}

text_of_plain_requests() {
	cat <<'END-OF-PROGRAM'
# The parts of the interface that are about boots and systemd's units. These kinds have neither.

request_reboot() {
	echo "Waggle reboots only NixOS" >&2
	return 1
}

request_units() {
	:
}

request_failing() {
	:
}

find_awaited_key() {
	false
}

is_on_trial() {
	false
}

start_apart() {
	detach "$@"
}
# Looking at a target that no boot bears on.

# request_look SYSTEM RUN: all that decides the steps towards SYSTEM, which may be the word
# "installed" for the profile's.
request_look() {
	request_state "$2"
	[ "$1" != installed ] || set -- "$installed"
	tell_needs
	[ -z "$1" ] || ! tell_presence "$1" || request_describe "$1"
}

# request_describe SYSTEM: nothing in it could call for a reboot.
request_describe() {
	fact described yes
}

# note_origin: before a first try at a change, links $state/origin to what runs.
note_origin() {
	find_systems
	rm -f "$state/origin" && { [ -z "$running" ] || ln -s "$running" "$state/origin"; }
}
END-OF-PROGRAM
}

text_of_darwin_requests() {
	cat <<'END-OF-PROGRAM'
# What is particular to a nix-darwin system, before its activation.

tell_needs() {
	[ "$(uname -s)" != Darwin ] || return 0
	fact unfit "it has a nix-darwin system, but the machine is not a Mac"
	fact unfit-remedy "check this node's deployment.targetHost"
}

list_contents() {
	list_folder "$1/etc" /etc
	list_folder "$1/Library/LaunchDaemons" /Library/LaunchDaemons
	list_folder "$1/Library/LaunchAgents" /Library/LaunchAgents
}

prepare_activation() {
	:
}
END-OF-PROGRAM
}

text_for_darwin_requests() {
	text_of_macos_requests && text_of_plain_requests && text_of_darwin_requests && text_of_common_requests
}

text_of_macos_shared() {
	cat <<'END-OF-PROGRAM'
# Processes on macOS.

# find_own_id: sets own_id to that of this very process, where $$ would give the first shell's.
find_own_id() {
	# shellcheck disable=SC2016
	own_id=$(exec /bin/sh -c 'echo "$PPID"')
}

# is_child PROCESS PARENT
is_child() {
	[ "$(ps -o ppid= -p "$1" | tr -d ' ')" = "$2" ]
}
END-OF-PROGRAM
}

text_of_plain_shared() {
	cat <<'END-OF-PROGRAM'
# What both a request and an activation do to a plain target.

# open_trial SYSTEM: there are no units to judge.
open_trial() {
	:
}

set_profile() {
	need_folder "${profile%/*}/" && nix-env --profile "$profile" --set "$1"
}
END-OF-PROGRAM
}

text_of_darwin_shared() {
	cat <<'END-OF-PROGRAM'
# Setting the profile.

install_system() {
	set_profile "$1"
}
END-OF-PROGRAM
}

text_for_darwin_shared() {
	text_of_macos_shared && text_of_plain_shared && text_of_darwin_shared && text_of_common_shared
}

text_of_plain_detached() {
	cat <<'END-OF-PROGRAM'
# Running an activation whose exit status tells all that can be known.

# switch_to SYSTEM ACTION MANNER: sets status. The way back may hold the actions "test", to activate a
# system that the profile does not hold, and "boot", to set the profile alone.
switch_to() {
	is_dry=0 stage=''
	[ "$2" != dry-activate ] || is_dry=1
	if [ "$2" = boot ]; then
		set_profile "$1"
	elif [ -e "$1/deploy-rs-activate" ]; then
		run_wrapper "$1" "$is_dry"
	else
		run_activation "$@"
	fi </dev/null >>"$log" 2>&1
	status=$?
	case $status:$2 in 0:switch | 0:test) ln -sfn "$1" "$state/succeeded" ;; esac
	return "$status"
}

tell_outcome() {
	{
		[ "$status" = 0 ] || echo "waggle account the activation exited $status"
		echo "waggle exit $status"
	} >"$1"
}

is_back() {
	[ "$status" = 0 ]
}

set_status() {
	status=$1
}

set_stage() {
	stage=$1
}
END-OF-PROGRAM
}

text_of_darwin_detached() {
	cat <<'END-OF-PROGRAM'
# Activating a nix-darwin system, as darwin-rebuild does.

# run_activation SYSTEM: before nix-darwin 25.05, a part of the activation runs as the user who became root.
run_activation() {
	if [ -x "$1/activate-user" ] && ! grep -q '^# nix-darwin: deprecated$' "$1/activate-user"; then
		[ "${SUDO_USER:-root}" != root ] || { echo "this system's activate-user needs a login other than root: set deployment.targetUser" && return 1; }
		sudo -u "$SUDO_USER" -H -- "$1/activate-user" || return
	fi
	"$1/activate"
}
END-OF-PROGRAM
}

text_for_darwin_detached() {
	text_of_plain_detached && text_of_darwin_detached && text_of_common_detached
}

text_of_home_session() {
	cat <<'END-OF-PROGRAM'
# The links of a home-manager configuration.

# settle_in: the profile is where home-manager itself looks for it.
settle_in() {
	enter_home
	if [ -d "$user_state/nix/profiles" ] || [ ! -d "/nix/var/nix/profiles/per-user/$USER" ]; then
		settle_as home-manager "$user_state/nix/profiles/home-manager"
	else
		settle_as home-manager "/nix/var/nix/profiles/per-user/$USER/home-manager"
	fi
}

find_systems() {
	resolve "$current_home"
	running=$resolved variant=''
	resolve "$profile"
	installed=$resolved
}
END-OF-PROGRAM
}

text_for_home_session() {
	echo "if [ \"\$(uname -s)\" = Linux ]; then" && text_of_linux_session && echo 'else' && text_of_macos_session && echo 'fi' && text_of_plain_session && text_of_home_session && text_of_common_session
}

text_of_home_requests() {
	cat <<'END-OF-PROGRAM'
# What is particular to a home-manager generation, before its activation.

tell_needs() {
	:
}

list_contents() {
	list_folder "$1/home-files" '~'
}

prepare_activation() {
	:
}
END-OF-PROGRAM
}

text_for_home_requests() {
	echo "if [ \"\$(uname -s)\" = Linux ]; then" && text_of_linux_requests && echo 'else' && text_of_macos_requests && echo 'fi' && text_of_plain_requests && text_of_home_requests && text_of_common_requests
}

text_of_home_shared() {
	cat <<'END-OF-PROGRAM'
# Setting the profile.

# install_system SYSTEM: a generation without gen-version sets the profile itself, and finds
# there the earlier one, whose files it has to remove.
install_system() {
	[ ! -e "$1/gen-version" ] || set_profile "$1"
}
END-OF-PROGRAM
}

text_for_home_shared() {
	echo "if [ \"\$(uname -s)\" = Linux ]; then" && text_of_linux_shared && echo 'else' && text_of_macos_shared && echo 'fi' && text_of_plain_shared && text_of_home_shared && text_of_common_shared
}

text_of_home_detached() {
	cat <<'END-OF-PROGRAM'
# Activating a home-manager generation, as home-manager switch does.

# run_activation SYSTEM ACTION: to home-manager, DRY_RUN counts even when it is empty.
run_activation() {
	if [ "$2" = dry-activate ]; then export DRY_RUN=1; else unset DRY_RUN; fi
	if [ -e "$1/gen-version" ]; then "$1/activate" --driver-version 1; else "$1/activate"; fi
}
END-OF-PROGRAM
}

text_for_home_detached() {
	text_of_plain_detached && text_of_home_detached && text_of_common_detached
}

text_of_profile_session() {
	cat <<'END-OF-PROGRAM'
# The link of any other profile.

settle_in() {
	enter_home
	if [ "${profile_link%/*}" = "/nix/var/nix/profiles/per-user/$USER" ] || [ "${profile_link%/*}" = "$user_state/nix/profiles" ]; then
		settle_as "${profile_link##*/}" "$profile_link"
	elif [ -n "$profile_link" ]; then
		settle_as "$(printf %s "$profile_link" | sed 's/%/%25/g; s|/|%2F|g')" "$profile_link"
	else
		find_user_profile "$profile_name"
		settle_as "$profile_name" "$user_profile"
	fi
}

# find_user_profile NAME: sets user_profile to where deploy-rs would keep it, unless it is in the other place already.
find_user_profile() {
	user_profile=$user_state/nix/profiles/$1
	per_user=/nix/var/nix/profiles/per-user/$USER
	if [ "$is_wrapped:$USER:$1" = yes:root:system ]; then
		user_profile=/nix/var/nix/profiles/system
	elif [ -h "$per_user/$1" ] || { [ ! -h "$user_profile" ] && { [ "$USER" = root ] || [ -d "$per_user" ]; }; }; then
		user_profile=$per_user/$1
	fi
}

# find_systems: the profile counts as running, but while a change is unfinished, what it held before does.
#
# A home that deploy-rs has wrapped tells by itself. If that profile is called home-manager, the
# activation puts the bare package there.
find_systems() {
	resolve "$profile"
	installed=$resolved variant=''
	if is_wrapped_home; then
		[ -e "$profile/deploy-rs-activate" ] || { name_wrapper "$profile" && installed=$resolved; }
		name_wrapper "$current_home"
	elif [ -e "$state/unfinished-boot" ]; then
		resolve "$state/origin"
	fi
	running=$resolved
}

is_wrapped_home() {
	[ -n "$is_wrapped" ] && [ -e "$profile/home-files" ]
}
END-OF-PROGRAM
}

text_for_profile_session() {
	echo "if [ \"\$(uname -s)\" = Linux ]; then" && text_of_linux_session && echo 'else' && text_of_macos_session && echo 'fi' && text_of_plain_session && text_of_profile_session && text_of_common_session
}

text_of_profile_requests() {
	cat <<'END-OF-PROGRAM'
# A profile's activate command. It is no part of the package, so $state/command.SYSTEM keeps
# it for the way back, and to tell when the hive has another.

# tell_needs: why the installed package has to be activated again. $state/succeeded leads to the
# last one whose activation has.
# shellcheck disable=SC3013
tell_needs() {
	if [ -e "$profile" ] && [ ! -h "$profile" ]; then
		fact unfit "$profile is in the way: it is not a link"
		fact unfit-remedy "move it away, or set another profilePath"
	elif [ -z "$installed" ] || [ "$running" != "$installed" ] || is_wrapped_home; then
		return 0
	elif [ ! "$state/succeeded" -ef "$installed" ]; then
		fact reactivate "its profile was not set by Waggle, and may not have been activated"
	elif [ -z "$is_wrapped" ] && [ "$(cat "$state/command.${installed##*/}")" != "$(printf %s "$hives_command")" ]; then
		fact reactivate "its activate command has changed"
		fact other-command yes
	fi
}

list_contents() {
	list_folder "$1/home-files" '~'
}

# prepare_activation SYSTEM ACTION MANNER [PATIENCE TRIAL OLD-SYSTEM...]: an earlier package
# that has no command on record gets the hive's.
prepare_activation() {
	[ -z "$is_wrapped" ] || return 0
	if [ "$2" = dry-activate ]; then
		printf '%s\n' "$hives_command" >"$run/command"
		return
	fi
	[ "${6-}" != "$1" ] || cat "$state/command.${1##*/}" >"$run/earlier-command" || return
	[ "$3" = back ] || keep_command "$1" || return
	for package in "$1" "${6:-$1}"; do
		[ -e "$state/command.${package##*/}" ] || keep_command "$package" || return
	done
}

keep_command() {
	printf '%s\n' "$hives_command" >"$state/command.${1##*/}"
}
END-OF-PROGRAM
}

text_for_profile_requests() {
	echo "if [ \"\$(uname -s)\" = Linux ]; then" && text_of_linux_requests && echo 'else' && text_of_macos_requests && echo 'fi' && text_of_plain_requests && text_of_profile_requests && text_of_common_requests
}

text_of_profile_shared() {
	cat <<'END-OF-PROGRAM'
# Setting the profile.

install_system() {
	set_profile "$1"
}
END-OF-PROGRAM
}

text_for_profile_shared() {
	echo "if [ \"\$(uname -s)\" = Linux ]; then" && text_of_linux_shared && echo 'else' && text_of_macos_shared && echo 'fi' && text_of_plain_shared && text_of_profile_shared && text_of_common_shared
}

text_of_profile_detached() {
	cat <<'END-OF-PROGRAM'
# Running a profile's activate command.

# run_activation SYSTEM ACTION MANNER: a home that home-manager itself has deployed can be the way back from a wrapped one.
run_activation() {
	command_file=$state/command.${1##*/}
	if [ "$2" = dry-activate ]; then
		sed 's/^/would run: /' "$run/command"
	elif [ -e "$command_file" ]; then
		[ "$3" != back ] || [ ! -e "$run/earlier-command" ] || cat "$run/earlier-command" >"$command_file" || return
		(enter_profile "$1" && exec /bin/sh -e "$command_file")
	elif [ -e "$1/home-files" ]; then
		"$1/activate"
	fi
}
END-OF-PROGRAM
}

text_for_profile_detached() {
	text_of_plain_detached && text_of_profile_detached && text_of_common_detached
}

# ---- The awk programs, and the tables of goals, steps and kinds

text_of_environment_awk() {
	cat <<'END-OF-PROGRAM'
# Prints the commands that unset the variables with lower-case names, and that keep
# how to export them again. Nix needs those that name a proxy.

BEGIN {
	for (name in ENVIRON)
		if (name ~ /^[a-z][a-z0-9_]*$/ && name !~ /_proxy$/) {
			print "unset " name
			exports = exports "export " assign(name, ENVIRON[name])
		}
	print "keep_user_variables " quote(exports)
}
END-OF-PROGRAM
}

text_of_json_awk() {
	cat <<'END-OF-PROGRAM'
# Prints $WAGGLE_TEXT as a JSON string.

BEGIN { print json(ENVIRON["WAGGLE_TEXT"]) }
END-OF-PROGRAM
}

text_of_text_awk() {
	cat <<'END-OF-PROGRAM'
# Text, for the other awk programs. They all run on bytes (LC_ALL=C).

BEGIN {
	for (text_code = 1; text_code < 256; text_code++)
		text_byte[sprintf("%c", text_code)] = text_code
}

# decode(value, folder): the text that a value of the hive stands for. The folder, if
# one is given, takes the place of the hive's.
function decode(value, folder,    text, at, mark) {
	while ((at = index(value, "\\")) > 0) {
		text = text substr(value, 1, at - 1)
		mark = substr(value, at + 1, 1)
		value = substr(value, at + 2)
		if (mark == "h")
			text = text (folder != "" ? folder : ENVIRON["WAGGLE_HIVE_DIR"])
		else if (mark == "n")
			text = text "\n"
		else if (mark == "0") {
			text = text sprintf("%c", substr(value, 1, 1) * 64 + substr(value, 2, 1) * 8 + substr(value, 3, 1))
			value = substr(value, 4)
		} else
			text = text mark
	}
	return text value
}

# quote(text): one shell word that stands for text. Whatever these programs hand
# to the shell goes through here.
function quote(text,    word, at) {
	while ((at = index(text, "'")) > 0) {
		word = word substr(text, 1, at - 1) "'\\''"
		text = substr(text, at + 1)
	}
	return "'" word text "'"
}

# on_flag(selector): the flag for a command line. waggle would take a leading dash for another flag.
function on_flag(selector) {
	return (selector ~ /^-/ ? " --on=" : " --on ") quote(selector)
}

# assign(variable, text): a line of shell that sets variable to text.
function assign(variable, text) {
	return variable "=" quote(text) "\n"
}

# json(text): text as a JSON string.
function json(text,    string, at, byte) {
	if (text ~ /^[ -~]*$/ && !index(text, "\\") && !index(text, "\""))
		return "\"" text "\""
	text = well_formed(text)
	for (at = 1; at <= length(text); at++) {
		byte = substr(text, at, 1)
		if (text_byte[byte] < 32)
			byte = sprintf("\\u%04x", text_byte[byte])
		else if (byte == "\\" || byte == "\"")
			byte = "\\" byte
		string = string byte
	}
	return "\"" string "\""
}

# json_member(key, text): one more member of a JSON object, unless text is empty.
function json_member(key, text) {
	return text == "" ? "" : ",\"" key "\":" json(text)
}

# plain(text): a node's text as a terminal may show it, with no control character.
function plain(text,    shown, at, code) {
	if (text ~ /^[ -~]*$/)
		return text
	text = well_formed(text)
	for (at = 1; at <= length(text); at++) {
		code = text_byte[substr(text, at, 1)]
		# The second set of them is U+0080 to U+009F.
		if (code == 194 && text_byte[substr(text, at + 1, 1)] < 160 && at++)
			code = 127
		shown = shown ((code < 32 && code != 9) || code == 127 ? "?" : substr(text, at, 1))
	}
	return shown
}

# well_formed(text): text, with U+FFFD for each byte that is no part of a UTF-8 character.
function well_formed(text,    whole, at, size) {
	for (at = 1; at <= length(text); at += size ? size : 1)
		whole = whole ((size = character_size(text, at)) ? substr(text, at, size) : "\357\277\275")
	return whole
}

# character_size(text, at): the bytes in the character that starts there, or 0. The second
# byte's range shuts out overlong forms, surrogates and what lies beyond Unicode.
function character_size(text, at,    first, size, k, low, high, code) {
	if ((first = text_byte[substr(text, at, 1)]) < 128)
		return 1
	size = first < 194 || first > 244 ? 0 : first < 224 ? 2 : first < 240 ? 3 : 4
	for (k = 1; k < size; k++) {
		low = k > 1 ? 128 : first == 224 ? 160 : first == 240 ? 144 : 128
		high = k > 1 ? 191 : first == 237 ? 159 : first == 244 ? 143 : 191
		if ((code = text_byte[substr(text, at + k, 1)] + 0) < low || code > high)
			return 0
	}
	return size
}

# join(list, separator, item): list, with item added if there is one.
function join(list, separator, item) {
	return list == "" || item == "" ? list item : list separator item
}

# after(line, count): line without its first count words.
function after(line, count,    at) {
	for (; count > 0; count--) {
		at = index(line, " ")
		line = at ? substr(line, at + 1) : ""
	}
	return line
}

# save(file, text): replaces a file. awk may keep only a few open.
function save(file, text) {
	printf "%s", text > file
	close(file)
}
END-OF-PROGRAM
}

text_of_compare_awk() {
	cat <<'END-OF-PROGRAM'
# Compares what a node is with what it should be, and chooses its steps. This is
# the only place that does, for a plan, a dry run and a real run alike.
#
# It sets verdict (unchanged, change, undecided, conflict or stale), steps, action
# and manner (for the activation), reboots (yes, maybe or no) and the reasons. A change
# also gets what its record will owe, and whether it disturbs the node and so obeys limits.

BEGIN {
	split("", has)
	job = ENVIRON["WAGGLE_JOB"]
	goal = ENVIRON["WAGGLE_GOAL"]
	target = ENVIRON["WAGGLE_SYSTEM"]
	force = ENVIRON["WAGGLE_FORCE"] != ""
	# A specialisation's name, "/" for none, or nothing for whichever the node runs.
	wanted_variant = ENVIRON["WAGGLE_VARIANT"] ""
	variant = wanted_variant == "/" ? "" : wanted_variant
	new_keys = ENVIRON["WAGGLE_NEW_KEYS"] != ""
	add_words(has, ENVIRON["WAGGLE_EXTRAS"])
	while ((getline line < (job ".expected")) > 0)
		expected[substr(line, 1, index(line " ", " ") - 1)] = after(line, 1)
}

function compare() {
	choose_policy()
	reboots = "no"
	manner = ENVIRON["WAGGLE_UNDONE"] != "" ? "back" : "plain"
	if ("broken" in fact)
		refuse("conflict", fact["broken"], fact["advice"])
	else if ("unreachable" in fact)
		defer(fact["unreachable"], "")
	else if (is_another_nodes())
		refuse("conflict", "this machine is the node " fact["name"] " of the hive",
			"check deployment.targetHost; if the machine is to become this node, add --take-over")
	else if (goal_has(goal, "rolls"))
		choose_command_steps()
	else if (!goal_has(goal, "systems") && !goal_has(goal, "changes"))
		choose_key_steps()
	else if ("holder" in fact && goal_has(goal, "changes"))
		refuse("conflict", ("busy" in fact ? "an activation is still under way for " : "another deploy holds this node: ") fact["holder"], "wait until it has ended")
	else if (goal_has(goal, "keeps"))
		choose_reboot_steps()
	else if (ENVIRON["WAGGLE_UNDONE"] != "" && !("present" in fact))
		refuse("conflict", "its earlier system " target " is gone from the node", "deploy an earlier commit of the hive")
	else if (ENVIRON["WAGGLE_BUILD"] != "" && !("present" in fact))
		defer("it builds its own system", "build")
	else
		choose_steps()
	if (verdict == "change" || steps == "build")
		check_change()
	if ("verdict" in expected && !("unreachable" in fact) && !("broken" in fact) && !("holder" in fact))
		check_expected()
}

# is_another_nodes(): whether the machine's record names another node of the hive. A
# name that the hive no longer has is a rename. What another node was owed is not this one's.
function is_another_nodes(    line, is_in_hive) {
	if (has_own_name())
		return 0
	if (!goal_has(goal, "changes") && !goal_has(goal, "rolls") && !(goal_has(goal, "keys") && ("keys" in has || "prune" in has)))
		return 0
	while ((getline line < (ENVIRON["WAGGLE_WORK"] "/hive-names")) > 0)
		is_in_hive += line "" == fact["name"]
	if (is_in_hive && ENVIRON["WAGGLE_TAKE_OVER"] == "")
		return 1
	warning = is_in_hive ? "it takes over the machine of " fact["name"] : "its machine was deployed as " fact["name"] ", which is not in the hive; that is taken as a rename"
	if (is_in_hive)
		split("", found_owed)
	return 0
}

# has_own_name(): whether the record has no name, or this node's. A profile's two names change
# places when its node gains or loses a system.
function has_own_name() {
	return fact["name"] == "" || fact["name"] == ENVIRON["WAGGLE_LABEL"] "" || fact["name"] == ENVIRON["WAGGLE_SECOND_NAME"] ""
}

# has_checks(runs_target): whether there may be checks for the system that will run.
function has_checks(runs_target) {
	return "health" in has || (runs_target ? (ENVIRON["WAGGLE_UNDONE"] != "" || goal_has(goal, "keeps")) && "target.check" in fact : "check" in fact)
}

# note_owed(changes_system): sets owed, to what this change and earlier ones have to finish.
function note_owed(changes_system,    hooks) {
	hooks = (changes_system && "after" in has) || ("after" in found_owed && (!goal_has(goal, "changes") || "after" in has))
	owed = changes_system || "system" in found_owed ? "system" : ""
	owed = join(owed, " ", new_keys || prunes || "keys" in found_owed ? "keys" : "")
	owed = join(owed, " ", goal_has(goal, "rolls") || ("command" in found_owed && !goal_has(goal, "changes")) ? "command" : "")
	owed = join(owed, " ", hooks ? "after" : "")
	owed = join(owed, " ", hooks && ("drained" in found_owed || (changes_system && "before" in has)) ? "drained" : "")
}

# choose_policy(): sets policy, which is when this node reboots, and action, as it is without a reboot.
function choose_policy(    flag, own) {
	flag = ENVIRON["WAGGLE_REBOOT"]
	own = ENVIRON["WAGGLE_NODE_REBOOT"]
	action = goal
	if (goal_has(goal, "keeps"))
		action = "boot"
	else if (own == "never" && flag == "all")
		action = "switch"
	policy = ENVIRON["WAGGLE_LOCAL"] != "" ? "never" : reboot_policy(goal, flag, own)
}

function defer(why, first_step) {
	verdict = "undecided"
	unknown = why
	steps = first_step
	reboots = policy == "never" ? "no" : "maybe"
}

function refuse(kind, what, fix) {
	verdict = kind
	problem = what
	remedy = fix
	steps = owed = disturbs = ""
	reboots = "no"
}

# add_step(step, wanted): the steps stand in the order of their table.
function add_step(step, wanted,    at) {
	if (!wanted)
		return 0
	is_chosen[step] = 1
	steps = ""
	for (at = 1; at <= step_count; at++)
		if (step_name[at] in is_chosen)
			steps = join(steps, " ", step_name[at])
	return 1
}

function choose_steps(    is_running, is_profile, needed, obstacles, will_reboot, activates, again) {
	add_step("copy", !("present" in fact))
	if (!goal_has(goal, "changes")) {
		add_step("activate", goal_has(goal, "rehearses"))
		verdict = steps == "" ? "unchanged" : "change"
		return
	}

	is_running = fact["running"] == target && !("unfinished-live" in fact) && (wanted_variant == "" || fact["variant"] == variant)
	if (is_running && "reactivate" in fact && manner != "back") {
		is_running = 0
		again = fact["reactivate"]
	}
	is_profile = fact["profile"] == target && !("unfinished-boot" in fact)
	needed = reboot_reasons()
	obstacles = live_obstacles()
	if (has_rebooted()) {
		force = 0
		delete has["loader"]
	} else if (policy == "always")
		will_reboot = !is_running || !is_profile || force || needed != ""
	else
		will_reboot = policy == "all" || (policy == "if-needed" && needed obstacles != "")

	if (will_reboot && is_own_machine()) {
		if (verdict == "conflict")
			return
		will_reboot = 0
		if (obstacles != "")
			action = "boot"
		needed = join(join(needed, "; ", obstacles), "; ", "this machine runs the deploy, so reboot it yourself")
	}

	if (will_reboot) {
		reboots = "yes"
		reasons = join(needed, "; ", obstacles)
		if (reasons == "")
			reasons = policy == "all" ? "--reboot" : "deployment.reboot is \"always\""
		if (policy != "all" || ENVIRON["WAGGLE_SPELLED_GOAL"] != "switch" || obstacles != "")
			action = "boot"
		# A node that is not running its profile may have a boot loader that points elsewhere.
		activates = !is_profile || fact["running"] != target || (action == "switch" && !is_running)
	} else {
		activates = (action != "test" && !is_profile) || (action != "boot" && !is_running)
		if (action != "boot" && obstacles != "" && !force)
			return refuse("conflict", "the change cannot be made live: " obstacles, live_remedy())
		if (action != "boot" && manner == "plain" && "described" in fact && changed_inhibitors() != "")
			manner = "forced"
		if (needed != "" && action != "test")
			pending = "reboot pending: " needed
		if (fact["running"] == target && fact["profile"] == target && activates)
			reasons = again != "" ? again : wanted_variant != "" && fact["variant"] != variant ? "" : "its last activation did not succeed"
	}
	if (variant != "" && (will_reboot || action == "boot"))
		return refuse("conflict", "it is to run the specialisation " variant ", but a node boots its base system",
			"boot that with --no-specialisation, and then deploy again")
	if ("loader" in has && (activates = 1))
		reasons = join(reasons, "; ", "installs the boot loader")
	if (activates && (variant != "" || (fact["variant"] != "" && action != "boot")))
		reasons = join(reasons, "; ", variant != "" ? "specialisation " variant : "leaves the specialisation " plain(fact["variant"]))
	add_system_steps(activates || force, will_reboot)
	if ((activates || force) && ENVIRON["WAGGLE_UNDONE"] == "")
		warning = join(warning, "; ", earlier_rollback(target) != "" ? earlier_rollback(target) : earlier_generation())
}

# is_own_machine(): whether the node is the deployer, which is never rebooted under a run. That
# is a conflict if other nodes wait for it.
function is_own_machine() {
	if (fact["boot-id"] != ENVIRON["WAGGLE_OWN_BOOT"])
		return 0
	if ((own_reboot = ENVIRON["WAGGLE_AWAITED"]) != "")
		refuse("conflict", "it is this machine, which is never rebooted under a run, but other nodes wait for its reboot",
			"deploy it without its dependents, and reboot it yourself")
	return 1
}

# add_system_steps(activates, will_reboot): adds those two, all that goes around them, and what
# earlier changes have left unfinished.
function add_system_steps(activates, will_reboot,    changes_system, unjudged) {
	changes_system = activates || will_reboot
	weigh_leftovers(will_reboot || action != "boot" || fact["running"] == target)
	if ((unjudged = !changes_system && fact["running"] == target && "on-trial" in fact))
		reasons = "its units have not been seen well since its last change"
	else if ((unjudged = !changes_system && ("system" in found_owed || "keys" in found_owed || "command" in found_owed || "after" in found_owed)))
		reasons = "after" in found_owed && "after" in has ? "its after hooks are owed" : "its last change is unfinished"
	else if (!changes_system && new_keys)
		reasons = "a key is replaced"
	if (prunes)
		reasons = join(reasons, "; ", "removes " leftovers)
	disturbs = changes_system || new_keys || prunes
	note_owed(changes_system)
	if (unjudged && owed == "")
		owed = "system"

	add_step("before", changes_system && ("before" in has))
	add_step("early-keys", activates && ("pre-activation" in has))
	add_step("profile", activates && action != "test" && fact["profile"] != target)
	add_step("activate", activates)
	add_step("reboot", will_reboot)
	add_step("verify", changes_system || unjudged)
	add_step("keys", "keys" in has)
	add_step("health", has_checks(will_reboot || action != "boot"))
	add_step("after", owed ~ /after/)
	verdict = owed != "" ? "change" : "unchanged"
}

function live_remedy() {
	if (ENVIRON["WAGGLE_NODE_REBOOT"] == "never" || ENVIRON["WAGGLE_LOCAL"] != "")
		return "deploy with the goal boot and reboot it yourself, or try anyway with --force"
	return "deploy with --reboot-if-needed, or try anyway with --force"
}

# has_rebooted(): whether the node has had its reboot for this saved plan, or all
# that it needs from the run that is being resumed.
function has_rebooted() {
	if (ENVIRON["WAGGLE_FINISHED"] != "" && fact[action == "boot" && policy == "never" ? "profile" : "running"] == target &&
		(policy != "all" || fact["booted"] == target || fact["booted"] == ""))
		return 1
	if (!("verdict" in expected) || fact["running"] != target || (fact["booted"] != target && fact["booted"] != ""))
		return 0
	if (expected["boot-id"] != "")
		return expected["boot-id"] != fact["boot-id"]
	return ENVIRON["WAGGLE_PLAN"] != "" && ENVIRON["WAGGLE_PLAN"] in rebooted_for
}
END-OF-PROGRAM
}

text_of_contents_awk() {
	cat <<'END-OF-PROGRAM'
# Contents: which units and files of /etc differ between the running system and the new one.

# add_content(side, line): notes a line of contents.sh, for the side "running" or "target".
function add_content(side, line,    path) {
	path = substr(line, 1, index(line, " -> ") - 1)
	content[side, path] = substr(line, length(path) + 5)
	content_path[path] = content_side[side] = 1
}

# changed_contents(list): fills list with the units and then the files, each in order of
# name, with + or - before one that only one system has. Returns their number.
function changed_contents(list,    path, name, differs, had, size, at, sorted) {
	if (!("running" in content_side) || !("target" in content_side))
		return 0
	for (path in content_path) {
		name = content_name(path)
		if (path !~ /\.(wants|requires|upholds)\//) {
			had["running", name] += ("running", path) in content
			had["target", name] += ("target", path) in content
		}
		if (!(("running", path) in content) || !(("target", path) in content) || content["running", path] "" != content["target", path] "")
			differs[name] = 1
	}
	for (name in differs) {
		for (at = ++size; at > 1 && content_key(sorted[at - 1]) > content_key(name); at--)
			sorted[at] = sorted[at - 1]
		sorted[at] = name
	}
	for (at = 1; at <= size; at++) {
		name = sorted[at]
		list[at] = (!had["running", name] == !had["target", name] ? "" : had["target", name] ? "+" : "-") name
	}
	return size + 0
}

# content_name(path): what a person calls it. A drop-in, or the link by which a target wants
# a unit, stands for that unit. NixOS keeps a copied file's mode and owner in files beside it.
function content_name(path,    file) {
	if (!sub(/^unit\//, "", path)) {
		file = path
		return sub(/\.(mode|uid|gid)$/, "", file) && file in content_path ? file : path
	}
	sub(/^[^\/]*\.(wants|requires|upholds)\//, "", path)
	sub(/\.d\/.*/, "", path)
	return path
}

function content_key(name) {
	return (name ~ /^\// ? "file " : "a unit ") name
}
END-OF-PROGRAM
}

text_of_decision_awk() {
	cat <<'END-OF-PROGRAM'
# Writes what compare.awk decided: values for the shell and, in a survey, a
# preview for people, the look for --events, and what the real run is held to.

END {
	compare()
	find_changes()
	word = verdict != "change" ? verdict : reboots == "yes" ? "reboot" : action
	printf "%s", assign("verdict", verdict) assign("steps", steps) assign("action", action) assign("manner", manner) \
		assign("headline", spell_steps() (reasons == "" ? "" : " (" reasons ")")) assign("achievement", achievement()) \
		assign("pending", pending) assign("warning", warning) assign("problem", problem) assign("remedy", remedy) \
		assign("variant", goal_has(goal, "systems") ? variant : "") assign("own_reboot", own_reboot) assign("owed", owed) assign("disturbs", disturbs ? "yes" : "")
	if (ENVIRON["WAGGLE_POOL"] == "survey") {
		save(job ".look", look() "\n")
		if (ENVIRON["WAGGLE_BINDING"] != "" && !("verdict" in expected))
			save(job ".expected", expectation())
		save(job ".preview", word "\n" plain(why()) "\n" (verdict == "undecided" ? "" : spell_steps()) "\n" remedy "\n" plain(warning) "\n")
	}
}

function achievement(    text) {
	if (!goal_has(goal, "changes"))
		return join(goal_achievement[goal], ", ", prunes ? "keys pruned" : "")
	if (steps ~ /activate/)
		text = goal_achievement[action]
	text = join(text, ", ", reboots == "yes" ? "rebooted" : "")
	text = join(text != "" ? text : new_keys ? "keys replaced" : "", ", ", prunes ? "keys pruned" : "")
	return text != "" ? text : "verified"
}

function spell_steps(    count, list, at, text) {
	count = split(steps, list, " ")
	for (at = 1; at <= count; at++)
		text = join(text, ", ", spell_step(list[at]))
	return text
}

function spell_step(step) {
	if (step == "copy" && lacking)
		return "copy " lacking (lacking == 1 ? " path (" : " paths (") spell_size(lacking_bytes) ")"
	if (step == "activate")
		return goal_has(action, "changes") ? step_words[step] " for " action : action
	return step_words[step]
}

function spell_size(bytes,    units, unit) {
	split("B KiB MiB GiB", units, " ")
	for (unit = 1; bytes >= 1024 && unit < 4; unit++)
		bytes /= 1024
	return sprintf(unit > 1 && bytes < 10 ? "%.1f %s" : "%.0f %s", bytes, units[unit])
}

# why(): the reasons for the verdict, with the first few packages that change. A new package
# changes the units that run it too, so units and files are named only when no package changes.
function why(    text, part) {
	if (verdict == "undecided")
		return ("excused" in fact ? "may be offline; " : "") "decided when reached" (reboots == "maybe" ? ", may reboot: " : ": ") unknown
	if (problem != "")
		return problem
	text = changes ? first_few(change, changes) : first_few(part, changed_contents(part))
	return join(join(reasons, "; ", verdict == "change" ? text : ""), "; ", pending)
}

function first_few(list, size,    at, text) {
	for (at = 1; at <= size && at <= 6; at++)
		text = join(text, ", ", list[at])
	return size > 6 ? text " and " size - 6 " more" : text
}

function expectation(    text) {
	text = "verdict " verdict "\nsteps " steps "\naction " action "\nreboots " reboots "\n"
	if ("boot-id" in fact)
		text = text "boot-id " fact["boot-id"] "\nrunning " fact["running"] "\nbooted " fact["booted"] "\nprofile " fact["profile"] "\n"
	return text
}

function look(    count, list, at, text, items) {
	text = "\"verdict\":" json(verdict) json_member("action", action) json_member("reboots", reboots) json_member("reason", why()) \
		json_member("hint", remedy) json_member("warning", warning) json_member("outline", verdict == "undecided" ? "" : spell_steps())
	count = split(steps, list, " ")
	for (at = 1; at <= count; at++)
		items = join(items, ",", json(list[at]))
	text = text ",\"steps\":[" items "]"
	items = ""
	for (at = 1; at <= changes; at++)
		items = join(items, ",", json(change[at]))
	text = text ",\"packages\":[" items "]" sprintf(",\"copyPaths\":%d,\"copyBytes\":%.0f", lacking, lacking_bytes)
	if ("excused" in fact)
		text = text ",\"offline\":true"
	if ("boot-id" in fact)
		text = text ",\"state\":{\"bootId\":" json(fact["boot-id"]) json_member("running", fact["running"]) \
			json_member("booted", fact["booted"]) json_member("profile", fact["profile"]) "}"
	return "{" text "}"
}
END-OF-PROGRAM
}

text_of_facts_awk() {
	cat <<'END-OF-PROGRAM'
# Reads the facts of a look. The last of each name is left in fact[NAME].

BEGIN { split("", found_owed) }

$1 != "waggle" { next }
$2 == "old" || $2 == "new" { add_package($2, $3) }
$2 ~ /\.contents$/ { add_content(substr($2, 1, index($2, ".") - 1), after($0, 2)) }
$2 == "entry" { add_entry("", after($0, 2)) }
$2 == "leftover" { leftovers = join(leftovers, ", ", plain(after($0, 2))) }
$2 == "lacks" { lacking++ }
$2 == "size" { lacking_bytes += $3 }
$2 == "owed" { add_words(found_owed, after($0, 2)) }
$2 == "mounted" { mounted[$3] = 1 }
$2 == "rebooted-for" { rebooted_for[$3] = 1 }
$2 == "held-by" && generation_of($3) > held_by { held_by = generation_of($3) }
$2 ~ /\.fstab$/ {
	fstab[substr($2, 1, length($2) - 6), $3] = $4 " (" $5 ")"
	if ($2 == "target.fstab")
		mount_point[++mount_points] = $3
	else
		mount_options[$3] = "," $6 ","
}
{ fact[$2] = after($0, 2) "" }

function generation_of(link) {
	return match(link, /[0-9]+-link$/) ? substr(link, RSTART, RLENGTH - 5) + 0 : 0
}

function add_words(set, text,    list, at) {
	for (at = split(text, list, " "); at > 0; at--)
		set[list[at]] = 1
}
END-OF-PROGRAM
}

text_of_findings_awk() {
	cat <<'END-OF-PROGRAM'
# Prints what status and history have found on a node, as the members of an event.
# docs/operating.md describes them.

$1 != "waggle" { next }
$2 == "failing-unit" { units = join(units, ",", json($3)) }
$2 == "failing-check" { failing = join(failing, ",", json(decode(after($0, 2)))) }
$2 == "leftover" { left_keys = join(left_keys, ",", json(after($0, 2))) }
$2 == "key-name" { key_name[$3] = decode(after($0, 3)) }
$2 == "key-fault" { bad_keys = join(bad_keys, ",", "{\"name\":" json(key_name[$3]) json_member("fault", $4) json_member("reason", after($0, 4)) "}") }
$2 == "made" && $3 $4 ~ /^[0-9]+$/ { made = join(made, ",", sprintf("{\"number\":%.0f,\"made\":%.0f", $3, $4) json_member("system", $5) "}") }

END {
	if ("unreachable" in fact || "broken" in fact)
		print "\"problem\":" json(fact["unreachable"] fact["broken"]) ("excused" in fact ? ",\"offline\":true" : "")
	else
		print "\"history\":" list_history() (goal == "status" ? ",\"state\":" list_state() : "")
}

function list_history(    at, runs) {
	for (at = 1; at <= entries[""]; at++)
		runs = join(runs, ",", list_entry(at))
	return "{\"runs\":[" runs "],\"generations\":[" made "]" ("" in is_cut ? ",\"cut\":true" : "") "}"
}

function list_entry(at,    count, list, k, text) {
	count = split("time by revision goal undoes message system from fromProfile result running profile", list, " ")
	for (k = 1; k <= count; k++)
		text = text json_member(list[k], past["", at, list[k]])
	return "{\"run\":" json(past["", at, "run"]) text (past["", at, "steps"] ~ /reboot/ ? ",\"reboots\":true" : "") \
		(past["", at, "keys"] == "yes" ? ",\"changesKeys\":true" : "") \
		sprintf(",\"generation\":%.0f,\"lastGeneration\":%.0f}", past["", at, "generation"], past["", at, "lastGeneration"])
}

function list_state(    unfinished) {
	if ("after" in found_owed)
		unfinished = "its after hooks are owed"
	if ("unfinished-live" in fact || "unfinished-boot" in fact)
		unfinished = join("its last activation did not succeed", "; ", unfinished)
	else if ("on-trial" in fact || "system" in found_owed || "keys" in found_owed || "command" in found_owed)
		unfinished = join("its last change was not seen to end well", "; ", unfinished)
	else if ("reactivate" in fact)
		unfinished = join(fact["reactivate"], "; ", unfinished)
	return "{\"running\":" json(fact["running"]) json_member("profile", fact["profile"]) json_member("booted", fact["booted"]) json_member("system", target) \
		json_member("specialisation", fact["variant"]) json_member("hiveSpecialisation", wanted_variant) \
		json_member("recordedAs", has_own_name() ? "" : decode(fact["name"])) \
		json_member("rebootPending", pending_reboot()) json_member("unfinished", unfinished) json_member("lockedBy", fact["holder"]) \
		",\"keys\":[" bad_keys "],\"leftoverKeys\":[" left_keys "],\"failingChecks\":[" failing "],\"failingUnits\":[" units "]}"
}
END-OF-PROGRAM
}

text_of_goals_awk() {
	cat <<'END-OF-PROGRAM'
# The tables of goals and steps, which plan/tables.go describes, and which goals reboot.

BEGIN {
	while ((getline table_line < (ENVIRON["WAGGLE_WORK"] "/goals.txt")) > 0) {
		split(table_line, table_cell, "[|]")
		goal_name[++goal_count] = table_cell[1]
		goal_traits[table_cell[1]] = " " table_cell[2] " "
		goal_phrase[table_cell[1]] = table_cell[3]
		goal_achievement[table_cell[1]] = table_cell[4]
	}
	while ((getline table_line < (ENVIRON["WAGGLE_WORK"] "/steps.txt")) > 0) {
		split(table_line, table_cell, "[|]")
		step_name[++step_count] = table_cell[1]
		step_words[table_cell[1]] = table_cell[2]
	}
}

function goal_has(name, trait) {
	return index(goal_traits[name], " " trait " ") > 0
}

# reboot_policy(goal, flag, own): when a node reboots (all, always, if-needed or never),
# by the run's flag and its own deployment.reboot.
function reboot_policy(goal, flag, own) {
	if (own == "never" || (flag == "" && (goal != "switch" || own == "")))
		return "never"
	return flag == "all" ? "all" : own == "always" ? "always" : "if-needed"
}
END-OF-PROGRAM
}

text_of_history_awk() {
	cat <<'END-OF-PROGRAM'
# Reads a node's history. A line has fields that are parted by tabs, and is whole only if
# the last is "end". A later release may add fields before that one.
#
#   change   a run has begun to change the node
#   result   that change has ended; the last one for a run counts
#   cut      older lines have been dropped
#
# In a change, "undoes" is "run ID", "to ID" or "report" for a rollback, "policy" is the
# reboot flag, and "generation" is the profile's highest before the change.

BEGIN {
	change_fields = split("run system from fromProfile generation time by revision goal undoes action policy steps keys message variant fromVariant", change_field, " ")
	result_fields = split("run result running profile lastGeneration lastVariant", result_field, " ")
}

# add_entry(owner, line): sets entries[owner], and past[owner, NUMBER, FIELD]. A change that
# was sent again after a lost connection is one entry.
function add_entry(owner, line,    cell, count, at, k) {
	if (line == "cut")
		is_cut[owner] = 1
	count = split(line, cell, "\t")
	if (cell[count] != "end")
		return
	if (cell[1] == "change" && count >= change_fields + 2 && cell[7] ~ /^[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-5][0-9]:[0-5][0-9][.][0-9]+Z$/) {
		if (!((owner, cell[2]) in entry_of))
			entry_of[owner, cell[2]] = ++entries[owner]
		at = entry_of[owner, cell[2]]
		for (k = 1; k <= change_fields; k++)
			past[owner, at, change_field[k]] = cell[k + 1] ""
	} else if (cell[1] == "result" && count >= result_fields + 2 && (owner, cell[2]) in entry_of)
		for (k = 2; k <= result_fields; k++)
			past[owner, entry_of[owner, cell[2]], result_field[k]] = cell[k + 1] ""
}

# gives_system(owner, at): whether that change set out to give the node another system.
function gives_system(owner, at,    given) {
	given = past[owner, at, "system"]
	return goal_has(past[owner, at, "goal"], "systems") && (given != past[owner, at, "from"] || given != past[owner, at, "fromProfile"] ||
		past[owner, at, "variant"] != past[owner, at, "fromVariant"])
}

# describe_run(owner, at): names a change's run for people.
function describe_run(owner, at,    time, text) {
	time = past[owner, at, "time"]
	text = past[owner, at, "message"]
	return plain("run " substr(past[owner, at, "run"], 1, 8) " (" past[owner, at, "by"] ", " substr(time, 1, 10) " " substr(time, 12, 5) " UTC" \
		(text == "" ? "" : ", \"" text "\"") ")")
}

# earlier_rollback(wanted): a warning, if someone has taken the node back from that system.
function earlier_rollback(wanted,    at, text) {
	for (at = 1; at <= entries[""]; at++)
		if (past["", at, "system"] == wanted)
			text = past["", at, "result"] == "done" ? "" : text
		else if (past["", at, "undoes"] != "" && (past["", at, "from"] == wanted || past["", at, "fromProfile"] == wanted))
			text = "this very system was rolled back by " describe_run("", at)
	return text
}
END-OF-PROGRAM
}

text_of_keys_awk() {
	cat <<'END-OF-PROGRAM'
# The steps that concern keys alone.

# choose_key_steps(): for the goal keys. It finishes an earlier upload, but no other change.
function choose_key_steps() {
	add_step("keys", "keys" in has)
	weigh_leftovers(1)
	verdict = steps != "" ? "change" : "unchanged"
	if (verdict == "unchanged" || !(new_keys || prunes || "keys" in found_owed))
		return
	add_step("health", has_checks(0))
	disturbs = new_keys || prunes
	note_owed(0)
}

# weigh_leftovers(may_prune): sets prunes, or warns of the keys that have left the hive.
function weigh_leftovers(may_prune) {
	prunes = add_step("prune-keys", leftovers != "" && may_prune && "prune" in has)
	if (leftovers != "" && !prunes)
		warning = join(warning, "; ", "the hive no longer has these keys, which stay on the node: " leftovers \
			("prune" in has ? "; they are pruned only once it runs the hive's system" : "; --prune-keys removes them"))
}
END-OF-PROGRAM
}

text_of_objections_awk() {
	cat <<'END-OF-PROGRAM'
# Objections: why the steps that compare.awk has chosen must not be taken.

# check_change(): turns a change that must not be made into a conflict.
function check_change(    foreign, undone) {
	undone = ENVIRON["WAGGLE_UNDONE"]
	if (!goal_has(goal, "changes") && !goal_has(goal, "rehearses"))
		return
	if ("unfit" in fact)
		refuse("conflict", fact["unfit"], fact["unfit-remedy"])
	else if ((foreign = foreign_platform()) != "" && !force)
		refuse("conflict", foreign, "set nixpkgs.hostPlatform for this node, or check its deployment.targetHost")
	else if ("undescribed" in fact && variant != "")
		refuse("conflict", "its system has no specialisation " variant, "define specialisation." variant " for this node, or leave the node out")
	else if ("unswitchable" in fact && steps ~ /activate/)
		refuse("conflict", "its system has no bin/switch-to-configuration", "set system.switch.enable = true for this node")
	else if (undone != "" && !force && has_moved_on(" " undone " " target " "))
		refuse("conflict", "it has been given another system since that run", ENVIRON["WAGGLE_OWN_GOAL"] == "" ? "roll back the later run first, or add --force" : \
			"history shows what has happened since; choose a run with --to, or add --force to undo this one all the same")
	else if ("unknown-profile" in fact && fact["profile"] != target && goal_has(goal, "changes"))
		refuse("conflict", "its profile " fact["profile"] " is not in this machine's store, and deployment.replaceUnknownProfiles is false",
			"someone else may have deployed it; replace it with --force-replace-unknown-profiles")
}

# has_moved_on(known): whether a node that is to be rolled back has a system that is not in that
# list. A report tells only of the link that its run set, and the node's history of both.
function has_moved_on(known) {
	if (ENVIRON["WAGGLE_OWN_GOAL"] != "")
		return !index(known, " " fact["running"] " ") || (fact["profile"] != "" && !index(known, " " fact["profile"] " "))
	return !index(known, " " fact[action == "boot" && reboots == "no" ? "profile" : "running"] " ")
}

# check_expected(): holds the node to what a plan saw, and to the steps it showed. Those
# that only look may be added.
function check_expected(    count, list, at, link) {
	count = split("running booted profile", list, " ")
	for (at = 1; at <= count; at++) {
		link = list[at]
		if (link in expected && fact[link] != expected[link] && fact[link] != target)
			return stale("expected its " link " system to be " shown(expected[link]) " or " target ", found " shown(fact[link]))
	}
	if (reboots == "yes" && expected["reboots"] == "no")
		return stale("expected no reboot, found that it needs one (" reasons ")")
	if (expected["verdict"] == "undecided")
		return
	count = split(steps, list, " ")
	for (at = 1; at <= count; at++)
		if (list[at] !~ /^(verify|health)$/ && !index(" " expected["steps"] " ", " " list[at] " "))
			return stale("expected the steps [" expected["steps"] "], found that it needs [" steps "]")
	if (steps ~ /activate/ && action != expected["action"])
		stale("expected to activate for " expected["action"] ", found that it needs " action)
}

function shown(path) {
	return path == "" ? "none" : path
}

function stale(what) {
	refuse("stale", "the plan is stale: " what, "make a new plan")
}

# foreign_platform(): why the node cannot run the system, where that is certain. The fact is "KERNEL MACHINE".
function foreign_platform(    platform, found, wanted, family, pair) {
	platform = fact["target.platform"] != "" ? fact["target.platform"] : ENVIRON["WAGGLE_PLATFORM"]
	split(fact["machine"], found, " ")
	if ((platform ~ /-darwin$/ && found[1] == "Linux") || (platform ~ /-linux$/ && found[1] == "Darwin"))
		return "the system is built for " platform ", but the node runs " found[1]
	wanted = family_of(platform)
	family = family_of(found[2])
	if (wanted == "" || family == "" || wanted == family)
		return ""
	pair = wanted " " family
	if (pair == "x86 x86_64" || pair == "arm aarch64" || (pair == "x86_64 aarch64" && found[1] == "Darwin"))
		return ""
	return "the system is built for " platform ", but the node is " found[2]
}

function family_of(machine) {
	if (machine ~ /^i.86/)
		return "x86"
	if (machine == "arm64")
		return "aarch64"
	if (machine ~ /^armv/)
		return "arm"
	return match(machine, /^(x86_64|aarch64|riscv64|loongarch64|s390x)/) ? substr(machine, 1, RLENGTH) : ""
}

# earlier_generation(): a warning, when the node has had the system before.
function earlier_generation(    current) {
	current = generation_of(fact["generation"])
	if (!held_by || held_by >= current || fact["profile"] == target)
		return ""
	return "the system is this node's earlier generation " held_by " (it is on " current "); is the script or plan an old one?"
}
END-OF-PROGRAM
}

text_of_packages_awk() {
	cat <<'END-OF-PROGRAM'
# Packages: the names and versions in store paths, and how two closures differ.

# split_path(path): sets package and version, as Nix does: the version starts at
# the first dash that a digit follows.
function split_path(path) {
	package = version = ""
	if (!match(path, /\/[0-9a-z]+-[^\/]+/))
		return
	package = substr(path, RSTART, RLENGTH)
	package = substr(package, index(package, "-") + 1)
	if (match(package, /-[0-9]/)) {
		version = substr(package, RSTART + 1)
		package = substr(package, 1, RSTART - 1)
		sub(/-(bin|dev|doc|info|lib|man|out|debug|modules|modules-shrunk|getent)$/, "", version)
	}
}

function version_of(path) {
	split_path(path)
	return version
}

# add_package(side, path): notes a path of the old or the new closure.
function add_package(side, path) {
	split_path(path)
	if (version == "" || package ~ /^nixos-system-/ || (side, package, version) in has_version)
		return
	has_version[side, package, version] = 1
	if (!(package in is_package))
		packages[++package_count] = package
	is_package[package] = 1
	versions[side, package] = insert_word(versions[side, package], version)
}

# insert_word(list, word): a sorted list of words, with one more.
function insert_word(list, word,    count, old, at, placed) {
	count = split(list, old, " ")
	list = ""
	for (at = 1; at <= count; at++) {
		if (!placed && word "" < old[at] "")
			list = join(list, " ", placed = word)
		list = join(list, " ", old[at])
	}
	return placed ? list : join(list, " ", word)
}

# find_changes(): fills change[1..changes]: new versions first, then packages
# added and removed, each in order of name.
function find_changes(    at, old, new, kind, names, count, sorted) {
	for (at = 1; at <= package_count; at++) {
		old = versions["old", packages[at]]
		new = versions["new", packages[at]]
		if (old "" != new "") {
			kind = old == "" ? 2 : new == "" ? 3 : 1
			names[kind] = insert_word(names[kind], packages[at])
		}
	}
	for (kind = 1; kind <= 3; kind++) {
		count = split(names[kind], sorted, " ")
		for (at = 1; at <= count; at++) {
			old = versions["old", sorted[at]]
			new = versions["new", sorted[at]]
			change[++changes] = kind == 1 ? sorted[at] " " old " -> " new : (kind == 2 ? "+" : "-") sorted[at] " " old new
		}
	}
}
END-OF-PROGRAM
}

text_of_upkeep_awk() {
	cat <<'END-OF-PROGRAM'
# The steps of the goals that bring no system and no key: reboot, and exec --rolling.

# pending_reboot(): why the node has to boot, after a look at its installed system.
function pending_reboot() {
	return join("staged" in fact ? "another system is staged for its next boot" : "", "; ", reboot_reasons())
}

function choose_reboot_steps(    needed, will_reboot) {
	if (target == "")
		return refuse("conflict", "it has no system profile to boot", "deploy it first")
	needed = pending_reboot()
	will_reboot = policy == "all" || (policy != "never" && needed != "")
	if (will_reboot && is_own_machine()) {
		if (verdict == "conflict")
			return
		will_reboot = 0
		needed = join(needed, "; ", "this machine runs the command, so reboot it yourself")
	}
	if (!force && ("unfinished-boot" in fact || (!will_reboot && "unfinished-live" in fact)))
		return refuse("conflict", "its last activation did not succeed", "finish that change with apply, or undo it with rollback; --force goes on all the same")
	if (will_reboot) {
		reboots = "yes"
		reasons = needed
	} else if (needed != "")
		pending = "reboot pending: " needed
	else if (ENVIRON["WAGGLE_REBOOT"] == "all")
		pending = "not rebooted: deployment.reboot is \"never\""
	add_system_steps(0, will_reboot)
	if (verdict == "unchanged")
		steps = has_checks(0) ? "health" : ""
}

function choose_command_steps() {
	verdict = "change"
	disturbs = add_step("exec", 1)
	add_step("health", has_checks(0))
	note_owed(0)
}
END-OF-PROGRAM
}

text_of_absent_awk() {
	cat <<'END-OF-PROGRAM'
# Reads the absent paths, then what each node needs, and prints the refusal.

FILENAME == ARGV[1] {
	absent[$1] = 1
	next
}

$1 in absent {
	node = after($0, 2)
	print "error: " node ": its " $2 " " $1 " is not in this machine's store"
	if (!(node in listed))
		rules = join(rules, ",", rule_for(node))
	listed[node] = 1
	on_target += $2 == "derivation"
}

END {
	# The command build would build here what a node is to build itself.
	print "hint: in the hive that this script was compiled from, run: waggle " (on_target ? "plan --offline" : "build") on_flag(rules)
}
END-OF-PROGRAM
}

text_of_bases_awk() {
	cat <<'END-OF-PROGRAM'
# Reads the list of the systems that are kept for deltas, and prints it with this run's.
# A line is "DAY SYSTEM NODE at HOST". Each node has one, for 60 days, and the newest 500 are
# kept. Fails if nothing changes.

{ earlier[++earlier_count] = $0 }

END {
	work = ENVIRON["WAGGLE_WORK"]
	while ((getline < (work "/hosts")) > 0)
		owner[$1] = join(owner[$1], " at ", after($0, 1))
	while ((getline < (work "/deployed")) > 0)
		keep(today " " $2 " " owner[$1])
	for (at = 1; at <= earlier_count; at++) {
		if (earlier[at] + 60 >= today)
			keep(earlier[at])
		if (earlier[at] in is_kept)
			same++
	}
	exit (same == earlier_count && same == kept)
}

function keep(line) {
	if (kept >= 500 || has_line[after(line, 2)]++)
		return
	is_kept[line]
	kept++
	print line
}
END-OF-PROGRAM
}

text_of_earlier_awk() {
	cat <<'END-OF-PROGRAM'
# An earlier run: its report, for --resume and --rollback, or what undoing.awk has made of the
# nodes' histories.

function read_earlier_run(    file, whole, vertex) {
	if ((file = ENVIRON["WAGGLE_RESUME"] ENVIRON["WAGGLE_UNDO"]) == "")
		return
	whole = read_json(work "/earlier", earlier_run)
	if (earlier_run["version"] + 0 > 1)
		refuse(file ": the report has version " earlier_run["version"] + 0 ", which is newer than this script reads (1)")
	if (earlier_run["version"] + 0 != 1 || earlier_run["goal"] !~ /^[-a-z]+$/ || "kind" in earlier_run)
		refuse(file ": this is not the report of a run\nhint: a run writes one with --report FILE; a script reads it only as UTF-8")
	if (!whole || earlier_run["reboot"] !~ /^(none|all|if-needed)$/)
		refuse(file ": the report is cut short or damaged")
	if (ENVIRON["WAGGLE_UNDO"] != "")
		set_up_rollback()
	else if (earlier_run["goal"] != goal || earlier_run["reboot"] != (reboot == "" ? "none" : reboot))
		refuse(file ": that run had the goal " earlier_run["goal"] " and the reboots \"" earlier_run["reboot"] \
			"\", which this one has not\nhint: resume it with the same goal and flags")
	for (vertex in chosen)
		if (("nodes", name[vertex], "status") in earlier_run && earlier_run["nodes", name[vertex], "profile"] "" != profile_of(vertex))
			refuse(file ": " label[vertex] " stood for another part of its node in that run\nhint: the command rollback needs no report, and a new apply finishes what is left")
	for (vertex = 1; vertex <= nodes; vertex++)
		if (vertex in chosen && ENVIRON["WAGGLE_UNDO"] != "")
			undo_node(vertex)
		else if (vertex in chosen && !("rollback" in earlier_run))
			resume_node(vertex)
	if (ENVIRON["WAGGLE_RESUME"] != "" && !("rollback" in earlier_run))
		carry_entries()
}

# earlier_value(vertex, member): what the report says of a node. A report may have been
# edited, so a system must be a store path, and the rest plain words.
function earlier_value(vertex, member,    value) {
	value = earlier_run["nodes", name[vertex], member]
	if (value != "" && value !~ (member ~ /^(status|steps|hooksOwed)$/ ? "^[-a-z ]+$" : member == "earlierSystems" ? "^( ?/[-+.?=_A-Za-z0-9]+)+$" : "^(/[-+.?=_A-Za-z0-9]+)+$"))
		refuse(label[vertex] ": the report's \"" member "\" is damaged")
	return value
}

# given_systems(vertex): the systems that the report's runs have given the node, or may
# have. One that is owed its hooks has something to take back too.
function given_systems(vertex,    status, list, last) {
	status = earlier_value(vertex, "status")
	list = earlier_value(vertex, "earlierSystems")
	last = earlier_value(vertex, "system")
	if (goal_has(earlier_run["goal"], "changes") && !index(" " list " ", " " last " ") && (status == "unknown" ||
		earlier_value(vertex, "hooksOwed") == "true" || (status != "rolled-back" && earlier_value(vertex, "steps") ~ /profile|activate|reboot/)))
		list = join(list, " ", last)
	return list
}

# resume_node(vertex): hands the node's job what the earlier runs knew, so that the new
# report also serves a rollback.
function resume_node(vertex,    status, systems) {
	status = earlier_value(vertex, "status")
	if (status ~ /^(done|unchanged)$/ && earlier_value(vertex, "system") == own[vertex, "system"])
		node_values[vertex] = node_values[vertex] assign("node_finished", status) assign("node_finished_steps", earlier_value(vertex, "steps"))
	if ((systems = given_systems(vertex)) != "")
		node_values[vertex] = node_values[vertex] assign("node_earlier_systems", systems) \
			assign("node_earlier_system", earlier_value(vertex, "previousSystem")) \
			assign("node_earlier_profile", earlier_value(vertex, "previousProfile"))
	if (earlier_value(vertex, "hooksOwed") == "true")
		node_values[vertex] = node_values[vertex] assign("node_owes", "yes")
}

# carry_entries(): starts the journal with the earlier report's entries. They stand for
# the nodes that this run does not select, or does not reach.
function carry_entries(    at, node) {
	for (at = 1; at <= json_objects; at++) {
		node = json_object[at]
		if (("nodes", node, "status") in earlier_run)
			print "0\t" json(node) "\t" earlier_entry(node) "\trun-" ENVIRON["WAGGLE_RUN"] > (work "/journal")
	}
}

function earlier_entry(node,    count, list, at, key, value, text) {
	count = split("status step cause hint system previousSystem previousProfile rebootPending profile steps earlierSystems blockedBy hooksOwed started ended", list, " ")
	for (at = 1; at <= count; at++) {
		key = list[at]
		if (!(("nodes", node, key) in earlier_run))
			continue
		value = earlier_run["nodes", node, key]
		if (key == "steps" || key == "earlierSystems") {
			value = value == "" ? "" : json(value)
			gsub(/ /, "\",\"", value)
			value = "[" value "]"
		} else if (key !~ /^(hooksOwed|started|ended)$/)
			value = json(value)
		else if (value !~ /^(true|[1-9][0-9]*(\.[0-9]+)?)$/)
			continue
		text = join(text, ",", "\"" key "\":" value)
	}
	return "{" text "}"
}

# set_up_rollback(): turns the order round, and undoes the run in the way it was done.
function set_up_rollback() {
	reversed = transitive = 1
	if (earlier_run["goal"] == "test" || (earlier_run["goal"] == "boot" && earlier_run["reboot"] == "none")) {
		goal = earlier_run["goal"]
		reboot = ""
	} else if (reboot == "" && earlier_run["reboot"] != "none")
		reboot = "if-needed"
}

# undo_node(vertex): aims a node at its earlier system, or leaves it out.
function undo_node(vertex,    old, new) {
	old = earlier_value(vertex, goal == "boot" && reboot == "" ? "previousProfile" : "previousSystem")
	new = given_systems(vertex)
	if (old == "" || new == "" || (old == new && earlier_value(vertex, "hooksOwed") != "true")) {
		delete chosen[vertex]
		return
	}
	aim_back(vertex, old, new)
}

# aim_back(vertex, old, known): has the node go back to old, if it has one of the known systems.
function aim_back(vertex, old, known) {
	needed[vertex] = ""
	node_values[vertex] = node_values[vertex] assign("node_system", old) assign("node_undone", known) \
		assign("node_derivation", "") assign("node_platform", "") assign("node_failure", "") assign("node_specialisation", "")
}

# read_undoing(): chooses just the nodes that have a line in "undoing", and turns the order round.
function read_undoing(    line, cell, vertex) {
	if (ENVIRON["WAGGLE_UNDOES"] == "" || ENVIRON["WAGGLE_UNDOES"] == "report")
		return
	reversed = transitive = 1
	split("", chosen)
	while ((getline line < (work "/undoing")) > 0) {
		split(line, cell, "\t")
		chosen[vertex = member_of[cell[5]]] = 1
		aim_back(vertex, cell[1], cell[2])
		node_values[vertex] = node_values[vertex] assign("node_goal", cell[3]) assign("node_policy", cell[4]) assign("node_specialisation", cell[6])
	}
}
END-OF-PROGRAM
}

text_of_files_awk() {
	cat <<'END-OF-PROGRAM'
# Writes what the shell needs to know of each node, login and limit that hive.awk has read.
# base/workspace.md lists the files.

# write_limits(): writes each limit, and those of its members that are not chosen.
function write_limits(    limit, k, vertex, list) {
	for (limit = 1; limit <= limits; limit++) {
		list = ""
		for (k = 1; k <= limit_members[limit]; k++) {
			vertex = limit_member[limit, k]
			list = list " " file_of(vertex)
			write_unchosen(vertex)
		}
		save(work "/" limit ".limit", limit_most[limit] " " limit_title[limit] "\n" list "\n")
	}
}

function file_of(vertex) {
	return vertex in chosen ? number_of[vertex] : "m" vertex
}

function write_unchosen(vertex) {
	if (!(vertex in chosen) && !is_written[vertex]++)
		write_node(vertex, file_of(vertex))
}

function write_nodes(    vertex, number, also, login) {
	for (login in machine)
		if (machine[login] in vertex_of && own_login[vertex_of[machine[login]]] != login)
			also[vertex_of[machine[login]]] = also[vertex_of[machine[login]]] login "\n"
	printf "" > (work "/needs")
	for (vertex = 1; vertex <= nodes; vertex++) {
		if (!(vertex in chosen))
			continue
		write_node(vertex, number = number_of[vertex])
		print number, label[vertex] "\n" number, host[own_login[vertex]] > (work "/hosts")
		if (vertex in site)
			write_site(member_of[site[vertex]])
		if (vertex in also)
			save(work "/" number ".also", also[vertex])
		if (vertex in hive_files)
			printf "%s", hive_files[vertex] > (work "/hive-files")
		if (vertex in expected && ENVIRON["WAGGLE_UNDOES"] == "")
			save(work "/" number ".expected", expected[vertex])
		if (parts_of[vertex, "key"] != "")
			print number > (work "/keyed")
		if (chain[vertex] > 1 && reboot_policy(goal, reboot, own[vertex, "reboot"]) != "never")
			print number > (work "/awaited-reboots")
		printf "%s", needed[vertex] needed_tools(vertex) > (work "/needs")
	}
}

# needed_tools(vertex): a line for each. A goal that runs no hook or check of the hive's needs only
# those that ssh is given.
function needed_tools(vertex,    at, lines) {
	for (at = 1; at <= tools[vertex]; at++)
		if (goal_has(goal, "rolls") || !(goal_has(goal, "command") || goal_has(goal, "shows")) || index(ssh_words, tool[vertex, at]))
			lines = lines tool[vertex, at] " tool " label[vertex] "\n"
	return lines
}

function write_node(vertex, number,    kind) {
	if (goal_has(goal, "keeps") || goal_has(goal, "rolls"))
		node_values[vertex] = node_values[vertex] assign("node_system", "") assign("node_derivation", "") assign("node_platform", "")
	kind = kind_of(vertex)
	if ((vertex, "asks-password") in own && !goal_has(goal, "login") && !asks_password++)
		print "ask_for_password interactiveSudo" > (work "/passwords")
	if (!is_used_kind[kind]++)
		print kind > (work "/kinds")
	save(work "/" number ".node", assign("node_kind", kind) assign("node_family", kind_family[kind]) assign("node_turn", turn_of[vertex]) \
		assign("node_reader", profile_of(vertex) == "" ? "user" : "root") assign("node_name", name[vertex]) assign("node_label", label[vertex]) \
		assign("node_json", json(name[vertex])) assign("node_login", own_login[vertex]) \
		assign("node_waits", waits_of[vertex]) assign("node_awaited", chain[vertex] > 1 ? "yes" : "") \
		assign("node_number", account_of(vertex)) assign("node_password", password_of(vertex)) \
		assign("node_escalate", escalate[vertex]) assign("node_tools", node_tools[vertex]) assign("node_other_keys", other_keys[vertex]) \
		assign("node_limits", limits_of[vertex]) assign("node_may_be_offline", vertex in is_optional ? "yes" : may_be_offline[vertex]) \
		(limits_of[vertex] == "" ? "" : assign("node_rule", quote(literal(exact_name(vertex)))) assign("node_ignores_limits", ignores_limits[vertex])) \
		assign("node_checks", list_checks(vertex)) write_parts(vertex, "key") write_parts(vertex, "hook") node_values[vertex] \
		(vertex in site ? assign("node_site", file_of(member_of[site[vertex]])) : ""))
	use_route(own_login[vertex])
}

# account_of(vertex): a name that the parts of one machine share if they give one user's password.
function account_of(vertex,    account) {
	account = ((vertex, "machine") in own ? own[vertex, "machine"] : label[vertex]) SUBSEP user_of[own_login[vertex]] SUBSEP password_command[vertex]
	if (!(account in account_number))
		account_number[account] = "n" vertex
	return account_number[account]
}

# password_of(vertex): the number of the node's sudoPasswordCommand. Each that is in use is listed once.
function password_of(vertex,    command) {
	if ((command = password_command[vertex]) == "" || goal_has(goal, "login"))
		return ""
	if (!is_fetched[command]++)
		print "fetch_password " source_of[command] " " quote(label[vertex]) command > (work "/passwords")
	return source_of[command]
}

# write_site(vertex): writes a node that others copy by way of. They share its login, as they do a hop's.
function write_site(vertex) {
	write_unchosen(vertex)
	is_site[own_login[vertex]] = 1
}

# write_parts(vertex, kind): writes a node's keys or hooks, and gives the
# line that lists them.
function write_parts(vertex, kind,    count, list, at, part) {
	count = split(parts_of[vertex, kind], list, " ")
	for (at = 1; at <= count; at++) {
		part = list[at] "." kind
		save(work "/" part, part_values[part] assign(kind "_command", part_command[part]))
	}
	return assign("node_" kind "s", parts_of[vertex, kind])
}

# use_route(login): marks a login as used, and those before it as hops.
function use_route(login) {
	used[login] = 1
	while (login in via && !(login_of[via[login]] in is_hop)) {
		login = login_of[via[login]]
		used[login] = is_hop[login] = 1
	}
}

function write_login(login,    file) {
	file = login in config ? config[login] : ENVIRON["SSH_CONFIG_FILE"]
	save(work "/" login ".login", login_values[login] assign("login_label", login_label[login]) \
		assign("login_options", options[login]) assign("login_config", file) \
		assign("login_via", login in via ? login_of[via[login]] : "") \
		assign("login_is_hop", login in is_hop || login in is_site ? "yes" : "") \
		assign("login_is_node", login in machine ? "yes" : ""))
}
END-OF-PROGRAM
}

text_of_hive_awk() {
	cat <<'END-OF-PROGRAM'
# Reads the hive, and selects nodes. A block is a line "KIND NAME" and indented "FIELD VALUE" lines.

BEGIN {
	work = ENVIRON["WAGGLE_WORK"]
	split("", is_optional)
	split("", second_name)
}

/^[a-z]/ {
	block = $1
	title = after($0, 1)
	login = ""
	if (block ~ /^(node|peer|relay|other)$/)
		print title > (work "/hive-names")
	if (block == "node" || block == "peer") {
		vertex = block == "node" ? ++nodes : "p" ++peers
		member_of[title] = vertex
		label[vertex] = title
		name[vertex] = decode(title)
		tags[vertex] = 0
		login = add_login("node " title, title)
		own_login[vertex] = login
		machine[login] = title
	} else if (block == "hop")
		login = add_login(title, title ~ /^(node|hop) / ? after(title, 1) : title)
	else if (block == "relay")
		relay_label[++relays] = title
	else if (block == "group")
		group_title[++groups] = title
	else if (block == "limit")
		limit_title[++limits] = title
	else if (block == "transitive")
		transitive = 1
}

/^ / {
	field = $1
	value = after(substr($0, 3), 1)
	if (block == "group")
		member_label[groups, ++members[groups]] = value
	else if (block == "limit" && field == "most")
		limit_most[limits] = value
	else if (block == "limit")
		limit_member[limits, ++limit_members[limits]] = member_of[value]
	else if (block == "relay")
		relay_after[relays, ++relay_afters[relays]] = value
	else if (!read_login_field(field, value))
		read_node_field(field, value)
}

END {
	goal = ENVIRON["WAGGLE_GOAL"]
	reboot = ENVIRON["WAGGLE_REBOOT"]
	choose()
	read_earlier_run()
	read_undoing()
	weigh_kinds()
	find_limits()
	order_nodes()
	write_nodes()
	write_limits()
	for (login in used)
		write_login(login)
	save(work "/settings", selected + 0 " " waves + 0 " " goal " " reboot "\n")
}

# add_login(id, text): the letter keeps a login's files apart from a vertex's.
function add_login(id, text) {
	login_of[id] = "L" ++logins
	login_label["L" logins] = text
	return "L" logins
}

# read_login_field(field, value): keeps the value if it is a login's, and says so.
function read_login_field(field, value) {
	if (field == "ssh-option") {
		if (last_option[login] == "-F")
			config[login] = decode_for_ssh(value)
		last_option[login] = value
		options[login] = options[login] " " quote(decode_for_ssh(value))
		note_login_word(value)
	} else if (field == "via")
		via[login] = value
	else if (field == "is")
		machine[login] = value
	else if (field ~ /^(host|user|port|host-key|alias|twin)$/) {
		if (field == "host")
			host[login] = value
		else if (field == "user")
			user_of[login] = value
		gsub(/-/, "_", field)
		login_values[login] = login_values[login] assign("login_" field, decode(value))
	} else
		return 0
	return 1
}

# note_login_word(value): a store path in such a word is needed to reach a node at all.
function note_login_word(value) {
	if (index(value, "/") && !is_ssh_word[value]++)
		ssh_words = ssh_words value "\n"
}

# decode_for_ssh(value): ssh reads spaces, quotes, "%" and "${" in a file's name, each
# option in its own way. So a folder that has such goes by a link with a plain name.
function decode_for_ssh(value) {
	return decode(value, ENVIRON["WAGGLE_HIVE_DIR"] ~ /[^-A-Za-z0-9_.\/]/ ? work "/hive" : "")
}

function read_node_field(field, value) {
	if (field == "tag")
		tag[vertex, ++tags[vertex]] = decode(value)
	else if (field == "after")
		node_after[vertex, ++node_afters[vertex]] = value
	else if (field == "escalate")
		escalate[vertex] = escalate[vertex] " " quote(decode(value))
	else if (field == "password-command") {
		password_command[vertex] = password_command[vertex] " " quote(decode(value))
		source_of[password_command[vertex]] = NR
		note_login_word(value)
	} else if (field ~ /^check($|-)/)
		read_check_field(field, value)
	else if (field ~ /^(key|hook)($|-)/)
		read_part_field(field, value)
	else if (field == "node-tool")
		node_tools[vertex] = node_tools[vertex] " " quote(decode(value))
	else if (field == "other-key")
		other_keys[vertex] = other_keys[vertex] " " quote(decode(value))
	else if (field ~ /^expect-/)
		expected[vertex] = expected[vertex] substr(field, 8) " " value "\n"
	else if (field == "site")
		site[vertex] = value
	else if (field == "optional")
		is_optional[vertex] = 1
	else if (field ~ /^(extra|has-extras|machine|asks-password)$/)
		own[vertex, field] = value
	else if (field == "second-name") {
		second_name[vertex] = decode(own[vertex, field] = value)
		node_values[vertex] = node_values[vertex] assign("node_second_name", value)
	} else if (field == "tool")
		tool[vertex, ++tools[vertex]] = value
	else {
		if (field == "system" || field == "derivation")
			needed[vertex] = value " " field " " label[vertex] "\n"
		if (field ~ /^(system|reboot|kind|profile)$/)
			own[vertex, field] = value
		gsub(/-/, "_", field)
		node_values[vertex] = node_values[vertex] assign("node_" field, field == "failure" ? value : decode(value))
	}
}

# read_part_field(field, value): reads a line of a key or a hook. Each kind
# is numbered through the hive.
function read_part_field(field, value,    kind) {
	kind = field
	sub(/-.*/, "", kind)
	if (field == kind) {
		part = ++parts[kind] "." kind
		parts_of[vertex, kind] = parts_of[vertex, kind] " " parts[kind]
		part_values[part] = assign(kind (kind == "hook" ? "_when" : "_label"), value) (kind == "key" ? assign("key_name", decode(value)) : "")
	} else if (field != kind "-command")
		part_values[part] = part_values[part] assign(kind "_" substr(field, length(kind) + 2), decode(value))
	else {
		if (kind == "hook" && !(part in part_command))
			part_values[part] = part_values[part] assign("hook_label", value)
		part_command[part] = part_command[part] " " quote(decode(value))
		if (kind == "hook")
			note_hive_file("a hook", value)
	}
	if (field == kind)
		last_word = ""
}

# read_check_field(field, value): reads a line of a check. Its command becomes one line.
function read_check_field(field, value,    word, count, line, at) {
	if (field == "check") {
		check_label[vertex, ++checks[vertex]] = value
		last_word = ""
	} else if (field == "check-command") {
		count = split(quote(decode(value)), line, "\n")
		for (at = 1; at <= count; at++)
			word = word (at > 1 ? "'\"$newline\"'" : "") line[at]
		check_words[vertex, checks[vertex]] = join(check_words[vertex, checks[vertex]], " ", word)
		note_hive_file("a health check", value)
	} else
		check_time[vertex, checks[vertex], field] = value
}

# note_hive_file(what, value): notes an argument that is a path in the hive. It is a
# program if it comes first, or right after an interpreter.
function note_hive_file(what, value) {
	if (value ~ /^\\h/)
		hive_files[vertex] = hive_files[vertex] "expect_file " \
			(last_word ~ /^$|(^|\/)((ba|da|z|k|fi)?sh|env|nu|perl|python[0-9.]*|ruby|node)$/ ? "program" : "file") \
			" " quote(label[vertex]) " " quote(what) " " quote(decode(value)) "\n"
	last_word = value
}

# list_checks(vertex): a node's checks, as health.sh describes them.
function list_checks(vertex,    at, lines) {
	for (at = 1; at <= checks[vertex]; at++)
		lines = lines check_time[vertex, at, "check-period"] + 0 " " check_time[vertex, at, "check-timeout"] + 0 " " \
			check_label[vertex, at] "\t" check_words[vertex, at] "\n"
	return lines
}

# choose(): sets chosen, may_be_offline, ignores_limits and is_canary, from the run's flags.
function choose(    vertex) {
	if (ENVIRON["WAGGLE_OFFLINE"] != "")
		choose_by("--allow-unreachable", work "/offline")
	move_chosen(may_be_offline)
	if (ENVIRON["WAGGLE_UNLIMITED"] != "")
		choose_by("--ignore-limit", work "/unlimited")
	move_chosen(ignores_limits)
	if (ENVIRON["WAGGLE_CANARY"] != "")
		choose_by("--canary", work "/canary")
	move_chosen(is_canary)
	if (ENVIRON["WAGGLE_NARROWED"] != "")
		choose_by("--on", work "/selector")
	for (vertex = 1; vertex <= nodes && ENVIRON["WAGGLE_NARROWED"] == ""; vertex++)
		chosen[vertex] = 1
}

function move_chosen(flag,    vertex) {
	for (vertex = 1; vertex <= nodes; vertex++) {
		flag[vertex] = vertex in chosen ? "yes" : ""
		delete chosen[vertex]
	}
}

function choose_by(flag, file,    line, text, lines, problem) {
	while ((getline line < file) > 0)
		text = text (lines++ ? "\n" : "") line
	if ((problem = select_nodes(text)) != "")
		refuse(flag ": " problem)
}

function refuse(problem) {
	print "error: " problem
	exit 2
}

# find_limits(): sets limits_of each member, for a goal that may disturb a service.
function find_limits(    limit, k, vertex) {
	for (limit = 1; limit <= limits && (goal_has(goal, "keys") || goal_has(goal, "rolls")); limit++)
		for (k = 1; k <= limit_members[limit]; k++) {
			vertex = limit_member[limit, k]
			limits_of[vertex] = limits_of[vertex] " " limit
		}
}
END-OF-PROGRAM
}

text_of_kinds_awk() {
	cat <<'END-OF-PROGRAM'
# The kinds of the chosen nodes, by the table that node/README.md describes, and the parts of one node.

BEGIN {
	while ((getline table_line < (ENVIRON["WAGGLE_WORK"] "/kinds.txt")) > 0) {
		split(table_line, table_cell, "[|]")
		kind_family[table_cell[1]] = substr(table_cell[3], 1, index(table_cell[3] " ", " ") - 1)
		kind_lacks[table_cell[1]] = " " table_cell[4] " "
		kind_noun[table_cell[1]] = table_cell[5]
	}
}

function kind_of(vertex) {
	return (vertex, "kind") in own ? own[vertex, "kind"] : "nixos"
}

# profile_of(vertex): the name of its profile, or nothing for a system.
function profile_of(vertex) {
	return kind_of(vertex) ~ /^(nixos|darwin)$/ ? "" : decode(own[vertex, "profile"])
}

# exact_name(vertex): a name that selects no other part of the same node.
function exact_name(vertex) {
	return (vertex, "has-extras") in own ? second_name[vertex] : name[vertex]
}

# weigh_kinds(): refuses a goal that a chosen node does not have, and sets turn_of those that share a machine.
function weigh_kinds(    vertex, lacked, left_out, problem) {
	for (vertex = 1; vertex <= nodes; vertex++) {
		if ((vertex, "has-extras") in own)
			print label[vertex] "\n" own[vertex, "second-name"] > (work "/exact-names")
		# A command or a reboot is for a machine, so a node's main part stands for the others.
		if ((goal_has(goal, "command") || goal_has(goal, "keeps")) && (vertex, "extra") in own && member_of[own[vertex, "second-name"]] in chosen)
			delete chosen[vertex]
		if (!(vertex in chosen))
			continue
		if ((lacked = lacked_goal(vertex)) != "") {
			if (problem == "")
				problem = label[vertex] " is " kind_noun[kind_of(vertex)] ", which has no " lacked
			left_out = join(left_out, ",", "!" literal(exact_name(vertex)))
		}
		if ((vertex, "machine") in own && (goal_has(goal, "keys") || goal_has(goal, "rolls"))) {
			turn_of[vertex] = " t" member_of[own[vertex, "machine"]]
			save(work "/" substr(turn_of[vertex], 2) ".limit", "1\n\n")
		}
	}
	if (problem != "")
		refuse(problem "\nhint: no node was changed; to leave out all such nodes, add --on " quote(left_out))
}

# lacked_goal(vertex): what the run asks of the node that its kind cannot do. A rollback asks only what was done before.
function lacked_goal(vertex,    lacks) {
	lacks = kind_lacks[kind_of(vertex)]
	if (ENVIRON["WAGGLE_UNDOES"] ENVIRON["WAGGLE_UNDO"] != "" && !goal_has(goal, "apart"))
		return ""
	# Under --reboot, a node that never reboots gets a switch.
	if (reboot == "all")
		return (own[vertex, "reboot"] != "never" || (goal_has(goal, "keeps") && (vertex, "extra") in own)) && index(lacks, " reboot ") ? "reboot" : ""
	return !goal_has(goal, "keeps") && index(lacks, " " goal " ") ? "goal " goal : ""
}
END-OF-PROGRAM
}

text_of_order_awk() {
	cat <<'END-OF-PROGRAM'
# Orders the chosen nodes, and writes the graph that the scheduler walks.
#
# Vertices are the nodes, then the relays (unselected nodes that --transitive
# keeps the order through), then the groups. The files number them afresh: the
# chosen nodes first, layer by layer.

function order_nodes() {
	link_vertices()
	find_depths()
	number_vertices()
	find_waves()
	write_edges()
	write_layers()
	if (ENVIRON["WAGGLE_ORDER"] != "none" && !transitive)
		warn_of_gaps()
}

# link_vertices(): fills before[v, k] and behind[v, k] with the edges of the whole
# hive, and sets live for the vertices that take part in this run.
function link_vertices(    at, k, group_of) {
	for (at = 1; at <= nodes; at++)
		vertex_of[label[at]] = at
	for (at = 1; at <= relays; at++)
		vertex_of[relay_label[at]] = nodes + at
	vertices = nodes + relays + groups
	for (at = 1; at <= groups; at++) {
		group_of[group_title[at]] = nodes + relays + at
		for (k = 1; k <= members[at]; k++)
			link(vertex_of[member_label[at, k]], nodes + relays + at)
	}
	for (at = 1; at <= nodes; at++)
		for (k = 1; k <= node_afters[at]; k++)
			link(group_of[node_after[at, k]], at)
	for (at = 1; at <= relays; at++)
		for (k = 1; k <= relay_afters[at]; k++)
			link(group_of[relay_after[at, k]], nodes + at)
	for (at = 1; at <= vertices; at++)
		if (at > nodes || at in chosen || transitive)
			live[at] = 1
}

function link(first, second,    other) {
	if (ENVIRON["WAGGLE_ORDER"] == "none")
		return
	if (reversed) {
		other = first
		first = second
		second = other
	}
	behind[first, ++behinds[first]] = second
	before[second, ++befores[second]] = first
}

# find_depths(): sets awaited, the number of live vertices that each waits for, and
# depth and chain: the most chosen nodes on a path that ends, or starts, there. Sets
# may_lag for the optional nodes and all that wait for them: no layer waits for those.
function find_depths(    at, k, head, tail, queue, left, vertex, waiter) {
	for (at = 1; at <= vertices; at++) {
		if (!(at in live))
			continue
		awaited[at] = depth[at] = 0
		for (k = 1; k <= befores[at]; k++)
			awaited[at] += before[at, k] in live
		if (!(left[at] = awaited[at]))
			queue[++tail] = at
	}
	while (head < tail) {
		vertex = queue[++head]
		if (vertex in chosen && ++depth[vertex] > layers)
			layers = depth[vertex]
		if (vertex in chosen && vertex in is_optional)
			may_lag[vertex] = 1
		for (k = 1; k <= behinds[vertex]; k++) {
			waiter = behind[vertex, k]
			if (!(waiter in live))
				continue
			if (may_lag[vertex])
				may_lag[waiter] = 1
			if (depth[vertex] > depth[waiter])
				depth[waiter] = depth[vertex]
			if (!--left[waiter])
				queue[++tail] = waiter
		}
	}
	for (at in live)
		if (left[at])
			refuse("the nodes of this script wait for each other in a cycle")
	for (; tail > 0; tail--) {
		vertex = queue[tail]
		chain[vertex] += vertex in chosen
		for (k = 1; k <= befores[vertex]; k++)
			if (chain[vertex] > chain[before[vertex, k]])
				chain[before[vertex, k]] = chain[vertex]
	}
}

function number_vertices(    at, layer, k) {
	for (at = 1; at <= nodes; at++)
		if (at in chosen)
			in_layer[depth[at], ++layer_size[depth[at]]] = at
	for (layer = 1; layer <= layers; layer++)
		for (k = 1; k <= layer_size[layer]; k++)
			number_of[in_layer[layer, k]] = ++numbered
	selected = numbered
	for (at = 1; at <= vertices; at++)
		if (at in live && !(at in chosen))
			number_of[at] = ++numbered
}

# write_edges(): writes V.edges for each vertex, and "first", which lists those that wait
# for nothing. A stage is the nodes of one layer in one wave, and the barrier after stage N is
# vertex numbered + N. A stage whose nodes may all lag has none, nor has a wave's last.
function write_edges(    at, k, file, stage, rank, first) {
	find_stages()
	for (at = 1; at <= vertices; at++) {
		if (!(at in live))
			continue
		file = work "/" number_of[at] ".edges"
		stage = at in chosen ? stage_of[at] : 0
		if (at in chosen)
			awaited[at] += has_barrier(stage - 1) + (wave_of[at] > 1)
		rank = ENVIRON["WAGGLE_ORDER"] == "eager" ? chain[at] - (at in chosen) : 0
		print (at in chosen ? "node" : "group"), awaited[at], rank + 0 (at in chosen ? limits_of[at] turn_of[at] : "") > file
		for (k = 1; k <= behinds[at]; k++)
			if (behind[at, k] in live)
				printf " %d", number_of[behind[at, k]] > file
		print (has_barrier(stage) && !may_lag[at] ? " " numbered + stage : "") > file
		close(file)
		if (!awaited[at])
			first[rank + 0] = first[rank + 0] number_of[at] "\n"
		if (at in chosen)
			for (k = 1; k <= befores[at]; k++)
				waits_of[at] = waits_of[at] " " number_of[before[at, k]]
	}
	for (rank = layers; rank >= 0; rank--)
		printf "%s", first[rank + 0] > (work "/first")
	for (stage = 1; stage < stages; stage++)
		if (has_barrier(stage))
			write_barrier(numbered + stage, stage_awaits[stage], stage_nodes[stage + 1])
	write_waves(numbered + stages)
}

function write_barrier(number, count, waiters) {
	save(work "/" number ".edges", "barrier " count " 0\n" waiters "\n")
}

function find_stages(    wave, layer, k, vertex, is_new) {
	for (wave = 1; wave <= waves; wave++)
		for (layer = 1; layer <= layers; layer++) {
			is_new = 1
			for (k = 1; k <= layer_size[layer]; k++) {
				if (wave_of[vertex = in_layer[layer, k]] != wave)
					continue
				stages += is_new
				is_new = 0
				stage_wave[stage_of[vertex] = stages] = wave
				stage_awaits[stages] += !may_lag[vertex]
				stage_nodes[stages] = stage_nodes[stages] " " number_of[vertex]
			}
		}
}

function has_barrier(stage) {
	return ENVIRON["WAGGLE_ORDER"] == "layers" && stage > 0 && stage < stages && stage_awaits[stage] > 0 && stage_wave[stage] == stage_wave[stage + 1]
}

# write_layers(): writes the layers for people and as JSON, and for each chosen
# node a line of "selected" and of "names": number, layer, name, and rules.
function write_layers(    layer, k, vertex, shown, data) {
	shown = work "/layers"
	data = work "/layers.json"
	for (layer = 1; layer <= layers; layer++) {
		printf "Layer %d:", layer > shown
		printf "%s", (layer > 1 ? ",[" : "[[") > data
		for (k = 1; k <= layer_size[layer]; k++) {
			vertex = in_layer[layer, k]
			printf "%s", (k > 1 ? ", " : " ") label[vertex] > shown
			printf "%s", (k > 1 ? "," : "") json(name[vertex]) > data
			print number_of[vertex] > (work "/selected")
			print number_of[vertex] "\t" layer "\t" label[vertex] "\t" describe_waits(vertex) > (work "/names")
		}
		print "" > shown
		printf "]" > data
	}
	print "]" waves_json > data
}

# describe_waits(vertex): its groups. Of those that name the same nodes, as a tag and
# a jump host often do, the first will do.
function describe_waits(vertex,    at, group, text, rules, named) {
	for (at = 1; at <= befores[vertex]; at++) {
		group = before[vertex, at]
		if (!depth[group])
			continue
		text = describe_group(group)
		if (!named[group in all_named ? all_named[group] : text]++)
			rules = join(rules, ", ", text)
	}
	return rules
}

# describe_group(group): its first few chosen members, and its rule. Sets all_named
# when those are all.
function describe_group(group,    k, count, text, rule) {
	if (group in description)
		return description[group]
	for (k = 1; k <= befores[group]; k++)
		if (before[group, k] in chosen && ++count <= 3)
			text = join(text, ", ", label[before[group, k]])
	rule = group_title[group - nodes - relays]
	if (count > 3)
		text = text " and " count - 3 " more"
	else if (count)
		all_named[group] = text
	return description[group] = text == "" || text == rule ? rule : text " (" rule ")"
}

# warn_of_gaps(): warns of chosen nodes that are ordered only through a node that
# is not chosen. Nodes with the same rules share one search, and the work is
# capped, since a large hive has a great many pairs.
function warn_of_gaps(    at, searched, warnings) {
	if (selected == nodes)
		return
	for (at = 1; at <= nodes && warnings < 5 && steps_searched < 2000000; at++) {
		if (!(at in chosen) || waits_of[at] in searched)
			continue
		searched[waits_of[at]] = 1
		warnings += warn_of_gap(at)
	}
}

function warn_of_gap(last,    pass, head, tail, queue, through, vertex, earlier, k) {
	queue[tail = 1] = last
	# The first pass finds what precedes last in this run; the second goes on
	# through the nodes that are not chosen.
	for (pass = 1; pass <= 2; pass++)
		for (head = 1; head <= tail; head++) {
			vertex = queue[head]
			for (k = 1; k <= befores[vertex]; k++) {
				earlier = before[vertex, k]
				steps_searched++
				if (earlier in through || (pass == 1 && !(earlier in live)))
					continue
				if (pass == 2 && earlier in chosen) {
					print "warning: " label[earlier] " and " label[last] " are not ordered, because " label[through[vertex]] \
						" between them is not selected\nhint: select it too, or compile with --transitive"
					return 1
				}
				through[earlier] = earlier in live ? through[vertex] : earlier
				queue[++tail] = earlier
			}
		}
	return 0
}
END-OF-PROGRAM
}

text_of_preview_awk() {
	cat <<'END-OF-PROGRAM'
# Reads "names", and prints each node's preview, layer by layer. The lines on waves follow as its input.

BEGIN {
	FS = "\t"
	work = ENVIRON["WAGGLE_WORK"]
	add_kind("reboot", "!", "to reboot")
	for (at = 1; at <= goal_count; at++)
		if (!goal_has(goal_name[at], "apart"))
			add_kind(goal_name[at], "~", goal_phrase[goal_name[at]])
	add_kind("unchanged", "=", "unchanged")
	add_kind("undecided", "?", "undecided")
	add_kind("conflict", "x", "in conflict")
}

is_note {
	notes = notes $0 "\n"
	next
}

{
	nodes = NR
	number[NR] = $1
	layer[NR] = $2
	label[NR] = $3
	rules[NR] = $4
	if (length($3) > width && length($3) <= 32)
		width = length($3)
}

END {
	for (at = 1; at <= nodes; at++) {
		if (layer[at] != layer[at - 1])
			print "Layer " layer[at]
		show_node(at)
	}
	printf "%s", notes warnings
	while ((getline line < (work "/warnings")) > 0)
		print "warning: " plain(line)
	for (at = 1; at <= kinds; at++)
		if (kind[at] in count)
			total = total (total == "" ? "" : ", ") count[kind[at]] " " phrase[at]
	print "Plan: " total (held ? "; " held " held back" : "") "."
}

function add_kind(word, mark, words) {
	kind[++kinds] = word
	mark_of[word] = mark
	phrase[kinds] = words
}

function show_node(at,    file, word, why, steps, hint, line, indent) {
	file = work "/" number[at] ".preview"
	getline word < file
	getline why < file
	getline steps < file
	getline hint < file
	if ((getline line < file) > 0 && line != "")
		warnings = warnings "warning: " label[at] ": " line "\n"
	close(file)
	count[word]++
	if (rules[at] != "")
		why = why (why == "" ? "" : "; ") "after " rules[at]
	line = sprintf("  %s %-" width + 0 "s  %-9s ", mark_of[word], label[at], word) why
	sub(/ +$/, "", line)
	print line
	indent = sprintf("%" width + 6 "s", "")
	if (steps != "")
		print indent steps
	if (hint != "")
		print indent "hint: " hint
	file = work "/" number[at] ".held"
	if ((getline line < file) > 0 && ++held)
		print indent "held back: " plain(line)
	close(file)
}
END-OF-PROGRAM
}

text_of_readjson_awk() {
	cat <<'END-OF-PROGRAM'
# Reads JSON, however it is laid out.

# read_json(file, value): sets value[KEY] for the members of the outermost object,
# and value[KEY, KEY, KEY] for those three deep; an array's items are joined by
# spaces. Lists the second keys in json_object. Says whether the file is one whole object.
function read_json(file, value,    piece, text, inside, at, mark, depth, key, item, opened) {
	# With quotes between records, every other record is a string.
	RS = "\""
	while ((getline piece < file) > 0) {
		if (inside) {
			text = text piece
			if ((inside = match(text, /\\+$/) && RLENGTH % 2))
				text = text "\""
			else
				item = json_text(text)
			continue
		}
		for (at = 1; at <= length(piece); at++) {
			mark = substr(piece, at, 1)
			if (mark == "{" || mark == "[") {
				opened += !depth
				key[++depth] = item = ""
			} else if (mark == ":") {
				key[depth] = item
				if (depth == 2)
					json_object[++json_objects] = item
				item = ""
			} else if (mark == "," || mark == "}" || mark == "]") {
				if (depth == 1)
					value[key[1]] = item
				else if (depth > 2)
					value[key[1], key[2], key[3]] = join(value[key[1], key[2], key[3]], " ", item)
				item = ""
				depth -= mark != ","
			} else if (!index(" \t\r\n", mark))
				item = item mark
		}
		inside = 1
		text = ""
	}
	RS = "\n"
	return opened == 1 && !depth
}

# json_text(string): the text that the inside of a JSON string stands for.
function json_text(string,    text, at, mark, code) {
	while ((at = index(string, "\\")) > 0) {
		text = text substr(string, 1, at - 1)
		mark = substr(string, at + 1, 1)
		string = substr(string, at + 2)
		if (mark != "u") {
			text = text ((at = index("bfnrt", mark)) ? substr("\b\f\n\r\t", at, 1) : mark)
			continue
		}
		code = json_hex(string)
		string = substr(string, 5)
		# A character beyond 65535 is written as two.
		if (code >= 55296 && code < 56320) {
			code = (code - 55296) * 1024 + json_hex(substr(string, 3)) - 56320 + 65536
			string = substr(string, 7)
		}
		text = text json_utf8(code)
	}
	return text string
}

function json_hex(digits,    at, number) {
	for (at = 1; at <= 4; at++)
		number = number * 16 + index("0123456789abcdef", tolower(substr(digits, at, 1))) - 1
	return number
}

function json_utf8(code,    room, bytes) {
	if (code < 128)
		return sprintf("%c", code)
	for (room = 64; code >= room; room /= 2) {
		bytes = sprintf("%c", 128 + code % 64) bytes
		code = int(code / 64)
	}
	return sprintf("%c", 256 - 2 * room + code) bytes
}
END-OF-PROGRAM
}

text_of_select_awk() {
	cat <<'END-OF-PROGRAM'
# Selectors, read as the compiler reads them (graph/selector.go). The caller fills
# nodes, name[NODE], second_name[NODE], tags[NODE] and tag[NODE, K]. Runs on bytes (LC_ALL=C).

# select_nodes(text): sets chosen[NODE] for each selected node. Gives "", or the
# first thing that is wrong.
function select_nodes(text,    problem, node, k, at, includes, written) {
	if ((problem = sel_read(text)) != "")
		return problem
	for (node = sel_keys ? nodes + 1 : 1; node <= nodes; node++) {
		sel_enter("=" name[node], node)
		if (node in second_name) {
			sel_enter("=" second_name[node], node)
			sel_is_part["=" (length(name[node]) > length(second_name[node]) ? name[node] : second_name[node])] = 1
		}
		for (k = 1; k <= tags[node]; k++)
			sel_enter("@" tag[node, k], node)
	}
	for (at = 1; at <= sel_rules; at++)
		if (!sel_excludes[at] && ++includes && !sel_mark(sel_rule[at], 1))
			return sel_no_match(sel_rule[at])
	for (node = 1; node <= nodes && !includes; node++)
		chosen[node] = 1
	for (at = 1; at <= sel_rules; at++)
		if (sel_excludes[at] && !sel_mark(sel_rule[at], 0))
			return sel_no_match(sel_rule[at])
	for (node in chosen)
		return ""
	for (at = 1; at <= sel_rules; at++)
		written = written (at > 1 ? "," : "") (sel_excludes[at] ? "!" : "") sel_rule[at]
	return sel_shown(written) " selects no node\nhint: an exclusion applies to the whole list"
}

# literal(text): a rule that matches exactly this name.
function literal(text) {
	gsub(/[[*?,]/, "[&]", text)
	sub("^[@ \t\n\v\f\r]", "[&]", text)
	sub("[ \t\n\v\f\r]$", "[&]", text)
	# "[!]" would open a negated class, so an empty range goes first.
	sub(/^!/, "[z-a!]", text)
	return text
}

# rule_for(text): a rule that matches the node with this label, and no other part of it.
function rule_for(text,    file, first, second) {
	file = ENVIRON["WAGGLE_WORK"] "/exact-names"
	while (!sel_knows_names && (getline first < file) > 0 && (getline second < file) > 0)
		sel_exact_name[first] = second
	sel_knows_names = 1
	return literal(decode(text in sel_exact_name ? sel_exact_name[text] : text))
}

# sel_hint(word, list, size): names the first of the entries nearest to word.
function sel_hint(word, list, size,    at, distance, least, best) {
	for (at = 1; at <= size; at++) {
		distance = 2 * sel_distance(tolower(word), tolower(list[at])) + (length(word) != length(list[at]))
		if (at == 1 || distance < least) {
			least = distance
			best = "did you mean " sel_shown(list[at]) "?" (distance == 0 && word "" != list[at] "" ? " Names differ by letter case." : "")
		}
	}
	return best ""
}

# sel_read(text): sets sel_rules, sel_rule[] and sel_excludes[]. Gives "", or a fault.
function sel_read(text,    parts, part, at, entry, rule) {
	if (sel_trim(text) == "")
		return "the selector is blank\nhint: name a node or a @tag, or write \"*\" for every node"
	sel_rules = 0
	parts = split(text, part, "[,]")
	for (at = 1; at <= parts; at++) {
		for (entry = part[at]; at < parts && entry ~ /\[$/ && index(part[at + 1], "]") == 1; at++)
			entry = entry "," part[at + 1]
		if ((rule = entry = sel_trim(entry)) == "")
			return sel_shown(text) " has an empty rule\nhint: remove the extra comma"
		sel_excludes[++sel_rules] = sub("^![ \t\n\v\f\r]*", "", rule)
		sel_rule[sel_rules] = rule
		if (rule == "" || rule == "@")
			return sel_shown(entry) " names nothing\nhint: write a name after \"!\", and a tag after \"@\""
		if (!sel_compile(rule))
			return sel_shown(entry) " has a \"[\" that is never closed\nhint: write \"[[]\" for a bracket, and \"[,]\" for a comma"
	}
	return ""
}

function sel_trim(text) {
	sub("^[ \t\n\v\f\r]+", "", text)
	sub("[ \t\n\v\f\r]+$", "", text)
	return text ""
}

# sel_enter(key, node): files a node under "=NAME" or "@TAG".
function sel_enter(key, node) {
	if (!(key in sel_holders))
		sel_key[++sel_keys] = key
	sel_holder[key, ++sel_holders[key]] = node
}

# sel_mark(rule, wanted): adds a rule's nodes to chosen, or takes them out. Gives
# their number. Only a rule with a dot or a slash can match the name NODE.PROFILE.
function sel_mark(rule, wanted,    found) {
	sel_has_whole_name = 0
	found = sel_mark_matches(rule, wanted, 0)
	if (rule ~ /^[^@].*\.system$/ && !sel_has_whole_name)
		found += sel_mark_matches(substr(rule, 1, length(rule) - 7), wanted, 1)
	return found
}

# sel_mark_matches(rule, wanted, only_bare): a bare node is a NixOS system with no second name.
function sel_mark_matches(rule, wanted, only_bare,    at, found, key) {
	sel_compile(rule)
	for (at = sel_exact != "" ? sel_keys : 1; at <= sel_keys; at++) {
		key = sel_exact != "" ? sel_exact : sel_key[at]
		if (!(key in sel_holders) || (key in sel_is_part && rule !~ /[.\/]/) || (only_bare && sel_holder[key, 1] in second_name))
			continue
		if (sel_exact != "" || sel_matches(key)) {
			found += sel_mark_key(key, wanted)
			sel_has_whole_name += !(key in sel_is_part)
		}
	}
	return found + 0
}

function sel_mark_key(key, wanted,    at) {
	for (at = 1; at <= sel_holders[key]; at++) {
		if (wanted)
			chosen[sel_holder[key, at]] = 1
		else
			delete chosen[sel_holder[key, at]]
	}
	return sel_holders[key]
}

# sel_compile(rule): makes a rule into tokens that match keys, and says whether its
# classes are closed. A token is a star, or takes one character that is in its spans
# or, when negated, outside them. sel_exact is the key if only one can match.
function sel_compile(rule,    size, char, at, t, first, low) {
	size = sel_characters(rule ~ /^@/ ? rule : "=" rule, char)
	sel_exact = ""
	for (at = 1; at <= size; at++) {
		sel_tokens = ++t
		sel_spans[t] = 0
		sel_star[t] = char[at] == "*"
		sel_negated[t] = char[at] == "?" || char[at] char[at + 1] == "[!"
		if (char[at] == "[") {
			for (first = at += 1 + sel_negated[t]; at == first || char[at] != "]"; at++) {
				if (at > size)
					return 0
				low = char[at]
				if (char[at + 1] == "-" && at + 2 <= size && char[at + 2] != "]")
					at += 2
				sel_add_span(t, low, char[at])
			}
		} else if (!sel_star[t] && !sel_negated[t])
			sel_add_span(t, char[at], char[at])
		if ((t == 1 || sel_exact != "") && !sel_negated[t] && sel_spans[t] == 1 && sel_low[t, 1] == sel_high[t, 1])
			sel_exact = sel_exact sel_low[t, 1]
		else
			sel_exact = ""
	}
	return 1
}

function sel_add_span(t, low, high) {
	if (low <= high) {
		sel_low[t, ++sel_spans[t]] = low
		sel_high[t, sel_spans[t]] = high
	}
}

# sel_matches(key): backtracks to the latest star only, which keeps it polynomial.
function sel_matches(key,    size, char, at, t, star, resume) {
	size = sel_characters(key, char)
	for (at = t = 1; at <= size; t++) {
		if (t <= sel_tokens && sel_star[t]) {
			star = t
			resume = at
		} else if (t <= sel_tokens && sel_takes(t, char[at]))
			at++
		else if ((t = star))
			at = ++resume
		else
			return 0
	}
	while (t <= sel_tokens && sel_star[t])
		t++
	return t > sel_tokens
}

function sel_takes(t, char,    at) {
	for (at = 1; at <= sel_spans[t]; at++)
		if (sel_low[t, at] <= char && char <= sel_high[t, at])
			return !sel_negated[t]
	return sel_negated[t]
}

# sel_characters(text, char): puts the UTF-8 characters of text in char[], and gives
# their number. As strings of bytes, they sort as their code points do.
function sel_characters(text, char,    bytes, at, byte, size) {
	bytes = length(text)
	for (at = 1; at <= bytes; at++) {
		byte = substr(text, at, 1)
		if (size && byte >= "\200" && byte < "\300")
			char[size] = char[size] byte
		else
			char[++size] = byte
	}
	return size + 0
}

# sel_no_match(rule): the error. A name or tag that differs only by the "@" is the one meant.
function sel_no_match(rule,    at, list, size, other_kind) {
	other_kind = rule ~ /^@/ ? substr(rule, 2) : "@" rule
	size = sel_keys
	for (at = 1; at <= size; at++)
		if ((list[at] = (sel_key[at] ~ /^@/ ? "@" : "") literal(substr(sel_key[at], 2))) == other_kind "")
			list[size = 1] = other_kind
	return sel_shown(rule) " matches no node" (size ? "\nhint: " sel_hint(rule, list, size) : "")
}

# sel_distance(a, b): Levenshtein's, by character.
function sel_distance(a, b,    rows, columns, left, right, cost, i, j, corner, least) {
	rows = sel_characters(a, left)
	columns = sel_characters(b, right)
	for (j = 0; j <= columns; j++)
		cost[j] = j
	for (i = 1; i <= rows; i++) {
		corner = cost[0]++
		for (j = 1; j <= columns; j++) {
			least = corner + (left[i] != right[j])
			corner = cost[j]
			cost[j] = 1 + (corner < cost[j - 1] ? corner : cost[j - 1])
			if (least < cost[j])
				cost[j] = least
		}
	}
	return cost[columns]
}

# sel_shown(text): text in quotes, with no character that breaks a line.
function sel_shown(text,    at, byte, code, shown) {
	for (code = 1; code < 32; code++)
		sel_escape[sprintf("%c", code)] = code >= 7 && code <= 13 ? substr("abtnvfr", code - 6, 1) : sprintf("x%02x", code)
	sel_escape["\""] = "\""
	sel_escape["\\"] = "\\"
	for (at = 1; at <= length(text); at++) {
		byte = substr(text, at, 1)
		shown = shown (byte in sel_escape ? "\\" sel_escape[byte] : byte)
	}
	return "\"" shown "\""
}
END-OF-PROGRAM
}

text_of_self_awk() {
	cat <<'END-OF-PROGRAM'
# Reads the vertex that is this machine, then "names", and prints the two commands
# that deploy around its reboot.

BEGIN { FS = "\t" }

FILENAME == ARGV[1] {
	self = $1
	mark_dependents(self)
	next
}

$1 == self { own_label = $3 }
$1 in depends { later = join(later, ",", rule_for($3)) }
!($1 in depends) { first = join(first, ",", rule_for($3)) }

END {
	print "error: " own_label " is this machine, which is never rebooted under a run, but selected nodes wait for its reboot"
	print "hint: run the first command, reboot this machine, then run the second"
	print "  " ENVIRON["WAGGLE_RETRY"] on_flag(first)
	print "  " ENVIRON["WAGGLE_RETRY"] on_flag(later)
}

function mark_dependents(start,    queue, head, tail, file, kind, line, count, waiter) {
	for (queue[tail = 1] = start; head < tail; close(file)) {
		file = ENVIRON["WAGGLE_WORK"] "/" queue[++head] ".edges"
		getline kind < file
		getline line < file
		for (count = kind ~ /^barrier/ ? 0 : split(line, waiter, " "); count > 0; count--)
			if (!depends[waiter[count]]++)
				queue[++tail] = waiter[count]
	}
}
END-OF-PROGRAM
}

text_of_suggest_awk() {
	cat <<'END-OF-PROGRAM'
# Reads the help, and prints a hint that names the flag, goal or command nearest to
# $WAGGLE_TEXT.

/^Goals: / {
	gsub(/^Goals: |\(the default\)|,/, "")
	for (field = 1; field <= NF; field++)
		goals[++goal_count] = $field
}
/^ +deploy [a-z]/ {
	for (field = 1; field < NF; field++)
		if ($field == "deploy")
			goals[++goal_count] = substr($(field + 1), 1, index($(field + 1) ",", ",") - 1)
}
/^ +(-., )?--/ { flags[++flag_count] = $1 ~ /,$/ ? $2 : $1 }

END {
	typed = ENVIRON["WAGGLE_TEXT"]
	print typed ~ /^-/ ? sel_hint(typed, flags, flag_count) : sel_hint(typed, goals, goal_count)
}
END-OF-PROGRAM
}

text_of_summary_awk() {
	cat <<'END-OF-PROGRAM'
# Reads the journal, and prints the closing summary of the nodes in "names".

BEGIN {
	FS = "\t"
	work = ENVIRON["WAGGLE_WORK"]
}

$1 > 0 && $NF == "run-" ENVIRON["WAGGLE_RUN"] {
	status[$1] = $4
	step[$1] = $5
	blocker[$1] = $6
	owes[$1] = $7
	hint[$1] = plain($8)
	cause[$1] = $9
	for (at = 10; at < NF; at++)
		cause[$1] = cause[$1] " " $at
	cause[$1] = plain(cause[$1])
}

END {
	while ((getline < (work "/names")) > 0) {
		label[$1] = $3
		count[status[$1]]++
		total++
		if (length($3) > width && length($3) <= 32)
			width = length($3)
	}
	print "\nSummary" (ENVIRON["WAGGLE_FAILED_RUN"] == "" ? "" : " of the rollback")
	for (at = 1; at <= total; at++)
		show_row(at)
	for (at = 1; at <= total; at++)
		if (status[at] !~ /^(done|unchanged|skipped)$/)
			show_failure(at)
	print ""
	while ((getline line < (work "/warnings")) > 0)
		if (!warned[line]++)
			print "warning: " plain(line)
	for (at = 1; at <= total; at++) {
		if (owes[at] != "")
			print "warning: " label[at] ": its after hooks are owed; the next apply or rollback that finds it healthy runs them"
		if (status[at] == "skipped" && hint[at] != "")
			print "hint: " label[at] ": " hint[at]
	}
	if (ENVIRON["WAGGLE_MAY_UNDO"] != "")
		print "hint: fix the cause and retry, or undo this run with the command rollback"
	show_copies()
	show_counts()
	while ((getline line < (work "/unread")) > 0)
		rest = join(rest, ",", rule_for(line))
	if (rest != "" && ENVIRON["WAGGLE_FAILED_RUN"] != "")
		print "Finish it with the command rollback, and these flags:\n  --run " ENVIRON["WAGGLE_FAILED_RUN"] on_flag(rest)
	else if (rest != "" && ENVIRON["WAGGLE_NO_RETRY"] == "")
		print "Retry the rest with:\n  " ENVIRON["WAGGLE_RETRY"] \
			(ENVIRON["WAGGLE_RETRY_WHOLE"] == "" ? on_flag(rest) : "") ENVIRON["WAGGLE_RETRY_END"]
}

function show_row(at,    line) {
	line = sprintf("  %-" width + 0 "s  %-11s  ", label[at], status[at])
	line = line (status[at] ~ /^(done|unchanged|skipped)$/ ? cause[at] : "at step " step[at])
	sub(/ +$/, "", line)
	print line
	if (status[at] !~ /^(done|unchanged)$/)
		rest = join(rest, ",", rule_for(label[at]))
	if (blocker[at] != "")
		blocked[blocker[at]] = join(blocked[blocker[at]], ", ", label[at])
}

function show_failure(at,    file, copy, lines, line, kept, k) {
	print "\n" label[at] ": " status[at] " at step " step[at] ": " cause[at]
	file = work "/" at ".log"
	if ((copy = ENVIRON["WAGGLE_LOGS"]) != "") {
		line = substr(label[at], 1, 100)
		gsub(/[^-A-Za-z0-9_.]/, "_", line)
		copy = copy "/" at "-" line ".log"
		printf "" > copy
	}
	while ((getline line < file) > 0) {
		# The lines of a flood are logged as they were shown.
		if (index(line, label[at] "\t") == 1)
			line = substr(line, length(label[at]) + 2)
		if (copy != "")
			print line > copy
		if (line != status[at] ": " cause[at])
			kept[++lines % 10] = substr(line, 1, 1000)
	}
	close(file)
	for (k = lines > 10 ? lines - 9 : 1; k <= lines; k++)
		print "  | " plain(kept[k % 10])
	if (hint[at] != "")
		print "  hint: " hint[at]
	if (at in blocked)
		print "  blocked: " blocked[at]
	if (copy != "" && !close(copy))
		print "  log: " copy
}

# show_copies(): what all copies have sent, unless that is next to nothing.
function show_copies(    at, file, line, part, size, sent, saved) {
	for (at = 1; at <= total; at++) {
		file = work "/" at ".sent"
		while ((getline line < file) > 0)
			if (split(line, part, " ") == 3) {
				size += part[1]
				sent += part[2]
				saved += part[3]
			}
		close(file)
	}
	if (size >= 262144)
		print "Sent " in_mebibytes(sent) " for " in_mebibytes(size) " of store paths" (saved ? "; deltas saved " in_mebibytes(saved) : "") "."
}

function in_mebibytes(bytes) {
	return sprintf(bytes < 1048576 ? "%.2f MiB" : "%.1f MiB", bytes / 1048576)
}

function show_counts(    kinds, kind, at, text) {
	kinds = split("done unchanged failed unreachable rolled-back unknown skipped", kind, " ")
	for (at = 1; at <= kinds; at++)
		if (kind[at] in count)
			text = join(text, ", ", count[kind[at]] " " kind[at])
	print text "."
}
END-OF-PROGRAM
}

text_of_undoing_awk() {
	cat <<'END-OF-PROGRAM'
# Reads the histories of the nodes whose vertices are its input, and chooses what a rollback does.
#
#   undoes    "run ID" or "to ID"
#   undoing   for each node that goes back: its system, those that it may have now, its goal, its
#             reboot flag, its name and its specialisation, parted by tabs
#   unread    the nodes that did not answer, and had to

BEGIN {
	work = ENVIRON["WAGGLE_WORK"]
	while ((getline line < (work "/names")) > 0) {
		split(line, cell, "\t")
		label[cell[1]] = cell[3]
	}
}

{ read_node(node[++nodes] = $1) }

END {
	split(ENVIRON["WAGGLE_CHOICE"], choice, " ")
	if ((manner = choice[1]) != "")
		run = complete(choice[2])
	else
		choose_newest()
	print (manner == "to" ? "Going back to how " name_run(run) " left the nodes" : "Undoing " name_run(run))
	for (at = 1; at <= nodes; at++)
		if (!(node[at] in problem))
			aim_node(node[at])
	for (at = 1; at <= nodes; at++)
		if (node[at] in problem) {
			warn(node[at], "it cannot be looked at, so it may still have to go back: " problem[node[at]])
			unread = unread (node[at] in excused ? "" : label[node[at]] "\n")
		}
	save(work "/undoes", manner " " run "\n")
	save(work "/undoing", undoing)
	save(work "/unread", unread)
	save(work "/warnings", warnings)
}

function read_node(vertex,    file, line, word, at) {
	file = work "/" vertex ".facts"
	while ((getline line < file) > 0) {
		split(line, word, " ")
		if (word[2] == "entry")
			add_entry(vertex, after(line, 2))
		else if (word[2] == "unreachable" || word[2] == "broken")
			problem[vertex] = plain(after(line, 2))
		else if (word[2] == "excused")
			excused[vertex] = 1
		else
			now[vertex, word[2]] = word[3] ""
	}
	close(file)
	if (!(vertex in problem) && now[vertex, "end"] != "0")
		problem[vertex] = "the look at it was cut short"
	for (at = 1; at <= entries[vertex]; at++) {
		holder_of[past[vertex, at, "run"]] = vertex
		if (past[vertex, at, "undoes"] != "")
			is_named[after(past[vertex, at, "undoes"], 1)] = 1
	}
}

function stop(text, hint) {
	print "error: " text "\nhint: " hint
	exit 2
}

function warn(vertex, text) {
	warnings = warnings label[vertex] ": " text "\n"
}

function field_of(id, field) {
	return past[holder_of[id], entry_of[holder_of[id], id], field]
}

function name_run(id) {
	return id in holder_of ? describe_run(holder_of[id], entry_of[holder_of[id], id]) : "run " substr(id, 1, 8)
}

# complete(start): the whole id of the run. A whole one need not be known, as its nodes may be offline.
function complete(start,    id, found, count) {
	for (id in holder_of)
		if (index(id, start) == 1 && ++count)
			found = id
	if (count > 1)
		stop("the ids of " count " runs start with " start, "give more of the id")
	if (!count && manner == "run" && length(start) == 16 && (start in is_named || has_problems()))
		return start
	if (!count)
		stop("no selected node that answers has the run " start " in its history", "history lists the runs; select a node that this run has changed too")
	return found
}

function has_problems(    vertex) {
	for (vertex in problem)
		return 1
	return 0
}

# counts(vertex, at): a reboot, a command, or a run that only judged the node again leaves nothing to undo.
function counts(vertex, at) {
	return gives_system(vertex, at) || past[vertex, at, "undoes"] != "" || past[vertex, at, "keys"] != ""
}

# choose_newest(): sets manner and run. The order on each node counts before the deployers' clocks.
function choose_newest(    k, vertex, at, last, is_followed, is_last, id, rank, best) {
	for (k = 1; k <= nodes; k++) {
		last = ""
		for (at = 1; at <= entries[vertex = node[k]]; at++)
			if (counts(vertex, at)) {
				is_followed[last] = 1
				last = past[vertex, at, "run"]
			}
		if (last != "")
			is_last[last] = 1
	}
	for (id in is_last)
		if ((rank = (id in is_followed ? "a" : "b") field_of(id, "time") id) > best) {
			best = rank
			run = id
		}
	for (k = 1; k <= nodes; k++)
		if (node[k] in problem && !(node[k] in excused))
			stop(label[node[k]] " cannot be looked at, so the newest run is not known: " problem[node[k]],
				(run == "" ? "" : "of the other nodes' runs, the newest is " name_run(run) "; ") "name a run with --run, or leave the node out with --on")
	if (run == "")
		stop("no selected node has a run in its history that a rollback could undo", "deploy an earlier commit of the hive")
	manner = "run"
	if (field_of(run, "undoes") == "report")
		stop("the newest is " name_run(run) ", which is a rollback by a report", "finish it with apply --rollback and that report, or go elsewhere with --to")
	else if (field_of(run, "undoes") != "")
		continue_rollback()
	else if (!gives_any_system(run) && field_of(run, "keys") == "command")
		stop("the newest is " name_run(run) ", which changed only an activate command, and a rollback cannot bring that back",
			"deploy an earlier commit of the hive; to undo a run before it, name that with --run")
	else if (!gives_any_system(run))
		stop("the newest is " name_run(run) ", which changed only keys, and a rollback cannot bring those back",
			"upload the earlier keys; to undo a run before it, name that with --run")
}

function continue_rollback(    word) {
	print "The newest is " name_run(run) ", a rollback, so this finishes it. --to RUN goes further back."
	split(field_of(run, "undoes"), word, " ")
	manner = word[1]
	run = word[2] ""
}

function gives_any_system(id,    k) {
	for (k = 1; k <= nodes; k++)
		if ((node[k], id) in entry_of && gives_system(node[k], entry_of[node[k], id]))
			return 1
	return 0
}

function aim_node(vertex,    at, own) {
	for (at = entries[vertex]; at > 0 && !counts(vertex, at); )
		at--
	own = (vertex, run) in entry_of ? entry_of[vertex, run] : 0
	# What this rollback has begun, it finishes as it began.
	if (at && past[vertex, at, "undoes"] == manner " " run)
		add_undoing(vertex, past[vertex, at, "system"], systems_of(vertex, at), past[vertex, at, "goal"], past[vertex, at, "policy"] != "", past[vertex, at, "variant"])
	else if (manner == "to")
		aim_at_end_of_run(vertex, own)
	else if (own && gives_system(vertex, own))
		aim_at(vertex, own, past[vertex, own, "from"], past[vertex, own, "fromProfile"], systems_of(vertex, own), past[vertex, own, "fromVariant"])
	else if (own && past[vertex, own, "keys"] == "command" && past[vertex, own, "result"] != "rolled-back")
		warn(vertex, "that run changed only its activate command, which stays as it is")
}

function systems_of(vertex, at) {
	return past[vertex, at, "system"] " " past[vertex, at, "from"] " " past[vertex, at, "fromProfile"]
}

# aim_at_end_of_run(vertex, own): a node that the run did not change was as its next change found it.
function aim_at_end_of_run(vertex, own,    at, present) {
	present = now[vertex, "running"] " " now[vertex, "profile"]
	if (own && past[vertex, own, "result"] != "")
		return aim_at(vertex, own + 1, past[vertex, own, "running"], past[vertex, own, "profile"], present, past[vertex, own, "lastVariant"])
	if (!own && !(run in holder_of))
		stop("no selected node has the run " substr(run, 1, 8) " in its history", "select a node that this run has changed too")
	for (at = own + 1; !own && at <= entries[vertex] && past[vertex, at, "time"] < field_of(run, "time"); )
		at++
	if (at == 1 && vertex in is_cut)
		stop(label[vertex] ": its history does not reach back to " name_run(run), "leave the node out with --on")
	if (at <= entries[vertex])
		aim_at(vertex, at, past[vertex, at, "from"], past[vertex, at, "fromProfile"], present, past[vertex, at, "fromVariant"])
}

# aim_at(vertex, first, running, profile, known, variant): has the node return to those two systems, over its
# changes from the first on. One activation cannot set two, so then the running one wins.
function aim_at(vertex, first, running, profile, known, variant,    at, has_rebooted, was_live, was_installed) {
	for (at = first; at <= entries[vertex]; at++) {
		has_rebooted += past[vertex, at, "steps"] ~ /reboot/
		was_live += past[vertex, at, "steps"] ~ /activate/ && past[vertex, at, "action"] != "boot"
		was_installed += past[vertex, at, "steps"] ~ /activate/ && past[vertex, at, "action"] != "test"
	}
	if (profile == "")
		profile = running
	if (running == "")
		return warn(vertex, "it ran no system then, so it stays as it is")
	if (now[vertex, "running"] == running && !was_live && !has_rebooted)
		return add_undoing(vertex, profile, known " " running, "boot", 0, "")
	if (now[vertex, "profile"] == profile && !was_installed && !has_rebooted)
		return add_undoing(vertex, running, known, "test", 0, variant)
	if (running != profile)
		warn(vertex, "it was to boot " profile " next, and will now boot the system that it ran")
	if (has_rebooted && variant != "")
		warn(vertex, "it goes back to its base system, and not to the specialisation " plain(variant) ", as it may have to reboot")
	add_undoing(vertex, running, known, "switch", has_rebooted, has_rebooted ? "" : variant)
}

function add_undoing(vertex, old, known, own_goal, may_reboot, variant,    at) {
	for (at = entries[vertex]; at > 0 && !(past[vertex, at, "system"] == old && gives_system(vertex, at)); )
		at--
	if (at && past[vertex, at, "result"] ~ /^(failed|rolled-back)$/ && old != now[vertex, "running"])
		warn(vertex, "the system that it goes back to has failed in " describe_run(vertex, at) "; --to RUN goes further back")
	if (old !~ /^(\/[-+.?=_A-Za-z0-9]+)+$/ || own_goal !~ /^(switch|boot|test)$/)
		stop(label[vertex] ": its history is damaged", "leave the node out with --on, and deploy an earlier commit of the hive to it")
	undoing = undoing old "\t" known "\t" own_goal "\t" (may_reboot && ENVIRON["WAGGLE_MAY_REBOOT"] != "" ? "if-needed" : "") "\t" label[vertex] \
		"\t" (own_goal == "boot" ? "" : variant == "" || may_reboot ? "/" : variant) "\n"
}
END-OF-PROGRAM
}

text_of_waves_awk() {
	cat <<'END-OF-PROGRAM'
# Parts the chosen nodes into waves, as plan/waves.go does.

# find_waves(): sets waves, and wave_of each chosen node. Sizes count from the start, along the
# layers, with the nodes that may lag last. The canaries take the place of the first size.
function find_waves(    count, size, at, line, placed, wanted, next_in_line) {
	count = split(ENVIRON["WAGGLE_WAVES"], size, ",")
	line_up(line)
	waves = (placed = place_canaries()) > 0
	if (ENVIRON["WAGGLE_CANARY"] != "" && !placed) {
		if (!count)
			size[++count] = 1
		print "warning: --canary names no selected node, so the first wave goes by its size, " size[1]
	}
	size[++count] = "100%"
	for (at = 1 + (waves && count > 1); at <= count; at++) {
		wanted = size[at] ~ /%/ ? int((substr(size[at], 1, length(size[at]) - 1) * selected + 99) / 100) : size[at] + 0
		waves += placed < wanted && placed < selected
		while (placed < wanted && placed < selected)
			if (!(line[++next_in_line] in wave_of)) {
				wave_of[line[next_in_line]] = waves
				placed++
			}
	}
}

function line_up(line,    lags, layer, k, count) {
	for (lags = 0; lags <= 1; lags++)
		for (layer = 1; layer <= layers; layer++)
			for (k = 1; k <= layer_size[layer]; k++)
				if (may_lag[in_layer[layer, k]] + 0 == lags)
					line[++count] = in_layer[layer, k]
}

# place_canaries(): puts them, and all that they wait for, into the first wave. Gives its size.
function place_canaries(    at, k, head, tail, queue, is_queued, count) {
	for (at = 1; at <= nodes; at++)
		if (at in chosen && is_canary[at] != "")
			is_queued[queue[++tail] = at] = 1
	while (head < tail) {
		if ((at = queue[++head]) in chosen) {
			wave_of[at] = 1
			count++
		}
		for (k = 1; k <= befores[at]; k++)
			if (before[at, k] in live && !is_queued[before[at, k]]++)
				queue[++tail] = before[at, k]
	}
	return count + 0
}

# write_waves(last): writes each wave's nodes, and the barrier that opens it, which is vertex last + WAVE.
function write_waves(last,    layer, k, vertex, wave, numbers, shown, data, list) {
	if (ENVIRON["WAGGLE_WAVES"] ENVIRON["WAGGLE_CANARY"] == "")
		return
	for (layer = 1; layer <= layers; layer++)
		for (k = 1; k <= layer_size[layer]; k++) {
			wave = wave_of[vertex = in_layer[layer, k]]
			numbers[wave] = join(numbers[wave], " ", number_of[vertex])
			shown[wave] = join(shown[wave], ", ", label[vertex])
			data[wave] = join(data[wave], ",", json(name[vertex]))
		}
	for (wave = 1; wave <= waves; wave++) {
		save(work "/" wave ".wave", numbers[wave] "\n")
		save(work "/" wave ".gate", last + wave "\n")
		write_barrier(last + wave, 1, numbers[wave])
		print "Wave " wave ": " shown[wave] > (work "/waves")
		list = join(list, ",", "[" data[wave] "]")
	}
	waves_json = ",\"waves\":[" list "]"
}
END-OF-PROGRAM
}

text_of_report_awk() {
	cat <<'END-OF-PROGRAM'
# Reads the journal, and prints the last entry of each node as the members of a JSON object.

BEGIN { FS = "\t" }

$NF == "run-" ENVIRON["WAGGLE_RUN"] && failed_run != "run-" {
	entry[$2] = amend(first_entry[$2], $4)
	next
}

$NF == "run-" ENVIRON["WAGGLE_RUN"] || ($NF == failed_run && failed_run != "run-") {
	if (!($2 in entry))
		name[++names] = $2
	entry[$2] = first_entry[$2] = $3
}

# amend(text, status): the entry of a failed run, after its rollback has come that far on the node.
function amend(text, status,    is_back, rest) {
	if (status == "skipped")
		return text
	rest = substr(text, index(text, ","))
	if ((is_back = status == "done" || status == "unchanged"))
		sub(/,"hooksOwed":true/, "", rest)
	if (rest !~ /^,"(step|cause)":/)
		rest = ",\"step\":\"rollback\",\"cause\":\"another node has failed\"" rest
	return "{\"status\":\"" (is_back ? "rolled-back" : "unknown") "\"" rest
}

END {
	for (at = 1; at <= names; at++)
		print (at > 1 ? "," : "") name[at] ":" entry[name[at]]
}
END-OF-PROGRAM
}

text_of_tally_awk() {
	cat <<'END-OF-PROGRAM'
# Reads a job's lines "SIZE SENT SAVED", and prints their sums as a member of its result.

NF == 3 {
	size += $1
	sent += $2
	saved += $3
}

END { printf ",\"copy\":{\"size\":%.0f,\"sent\":%.0f,\"savedByDeltas\":%.0f}", size, sent, saved }
END-OF-PROGRAM
}

text_of_described_awk() {
	cat <<'END-OF-PROGRAM'
# Reads the store's descriptions of the paths in the file that the variable paths names, as
# od prints them in octal. Prints "0 KIB BYTES" for their total, and then "RANK PATH SIZE FORMAT"
# for each. FORMAT is the command that adds the SIZE bytes which follow it to a store.
#
# Sorted, the lines still have each path after those that it refers to, and in an order that
# other paths do not disturb. Small paths that no large one needs come last: most of them
# are one node's own settings, and would keep nodes from sharing slices.

BEGIN { OFS = "\\" }

NF {
	$1 = $1
	for (bytes = bytes "\\" $0; length(bytes) >= 32; bytes = substr(bytes, 33))
		word[++words] = substr(bytes, 1, 32)
}

END {
	# The store's own greeting takes two words, and each description ends in an empty text.
	for (taken = 2; taken < words; taken++)
		take_description(++count)
	for (at = count; at > 0; at--) {
		total += size_of[at]
		if (size_of[at] >= 32768 || at in is_early) {
			is_early[at]
			for (k = split(needs[at], needed, " "); k > 0; k--)
				is_early[needed[k]]
		}
	}
	printf "0 %d %.0f\n", total / 1024, total
	for (at = 1; at <= count && (getline path < paths) > 0; at++)
		printf "%d.%07d %s %.0f %s\n", (at in is_early ? 1 : 2), depth[at], path, size_of[at], command[at]
	exit (at <= count || (getline path < paths) > 0)
}

function take_description(at,    path, deriver, references, size, hash, address, signatures) {
	path = take_text()
	deriver = take_text()
	references = take_list(at)
	number_of[path] = at
	# The size of a download comes first.
	size = word[taken += 2]
	hash = take_text()
	address = take_text()
	signatures = take_list(0)
	size_of[at] = number_in(size)
	# The zeros stand for no time of registration, and for a path that was built elsewhere.
	command[at] = wire_number(9) path deriver hash references wire_number(0) size wire_number(0) signatures address
}

function take_text(    format, left) {
	for (left = number_in(format = word[++taken]); left > 0 && taken < words; left -= 8)
		format = format word[++taken]
	return format
}

# take_list(referrer): if that is a path's number, the list is of its references.
function take_list(referrer,    format, left, text) {
	for (left = number_in(format = word[++taken]); left > 0 && taken < words; left--) {
		text = take_text()
		format = format text
		if (!referrer || !(text in number_of))
			continue
		needs[referrer] = needs[referrer] " " number_of[text]
		if (depth[referrer] <= depth[number_of[text]])
			depth[referrer] = depth[number_of[text]] + 1
	}
	return format
}

function number_in(format,    number, at) {
	for (at = 30; at > 0; at -= 4)
		number = number * 256 + substr(format, at, 1) * 64 + substr(format, at + 1, 1) * 8 + substr(format, at + 2, 1)
	return number
}
END-OF-PROGRAM
}

text_of_flood_awk() {
	cat <<'END-OF-PROGRAM'
# Reads a session's output up to the end of an answer, for read_flood. Facts are added to
# $job.answer. Of the log, $job.said gets the last lines, and the fact "unkept" counts the others.
# Lines that come slowly are printed. The others go to files, with the node's label before
# each, and for each file "MARK batch NUMBER KIB" is printed.

# Most lines of a flood need no more than this. Ticks and facts both hold the run's id.
is_batching && !index($0, run) && (is_raw != "" || !/[\001-\010\013-\037\177]|^copying path/) {
	print label $0 > batch
	last[++lines % 128] = $0
	if ((bytes += length($0)) > 4194304)
		hand_on()
	next
}

NR == 1 {
	tick = "tick of " run
	label = ENVIRON["WAGGLE_LABEL"] "\t"
	unhurried = 100
}

# A tick may land in the middle of a line.
(at = index($0, tick)) {
	unfinished = unfinished substr($0, 1, at - 1)
	hand_on()
	unhurried = 100
	next
}

{
	line = unfinished == "" ? $0 : unfinished $0
	unfinished = ""
	if (!(at = index(line, mark " "))) {
		take_line(line)
		next
	}
	if (at > 1)
		take_line(substr(line, 1, at - 1))
	line = substr(line, at + length(mark) + 1)
	if (line ~ /^progress /)
		print mark " " line
	else
		print "waggle " line >> (job ".answer")
	if (has_ended = (line ~ /^end /))
		exit
}

END {
	# A line that was cut short is shown, but counts as unseen.
	if (unfinished != "") {
		take_line(unfinished)
		lines--
	}
	hand_on()
	for (at = lines > 100 ? lines - 99 : 1; at <= lines; at++)
		print substr(last[at % 128], 1, 1000) >> (job ".said")
	print "waggle unkept " (lines > 100 ? lines - 100 : 0) >> (job ".answer")
	exit (close(job ".answer") ? 2 : !has_ended)
}

function take_line(line) {
	last[++lines % 128] = line
	if (is_shown == "" || (verbose == "" && index(line, "copying path '") == 1))
		return
	if (unhurried-- > 0 && length(line) < 500) {
		print line
		fflush()
		return
	}
	unhurried = 0
	if (is_raw == "" && line ~ /[\001-\010\013-\037\177]/) {
		sub(/\r$/, "", line)
		gsub(/\033\[[0-9;?]*[A-Za-z]?/, "", line)
		gsub(/[\001-\010\013-\037\177]/, "?", line)
	}
	if (!is_batching++)
		batch = job ".batch" flood "." (++batches)
	print label line > batch
	if ((bytes += length(line) + 1) > 4194304)
		hand_on()
}

# hand_on(): waits until the scheduler has printed the batch before, so that a slow
# reader holds the node back, and the workspace does not fill.
function hand_on() {
	if (!is_batching)
		return
	close(batch)
	print mark " batch " flood "." batches " " int(bytes / 1024)
	fflush()
	is_batching = bytes = 0
	system("while [ -e " job ".batch" flood "." (batches - 1) " ] && [ ! -e " work "/abandoned ] && kill -0 " script "; do sleep " pause "; done 2>/dev/null")
}
END-OF-PROGRAM
}

text_of_namesakes_awk() {
	cat <<'END-OF-PROGRAM'
# Namesakes: the path that a node has from which a new one is likely to differ least.

# add_base(path, size): notes a path that both the node and this machine have.
function add_base(path, size) {
	base_size[path] = size
	bases_named[name_of(path)] = bases_named[name_of(path)] " " path
	bases_like[stem_of(path)] = bases_like[stem_of(path)] " " path
}

# namesake_of(path, size): the base with that name or else with another version of it, and
# of several the nearest in size. One that is far larger costs more to read than it saves.
function namesake_of(path, size,    at, candidate, best) {
	at = split(name_of(path) in bases_named ? bases_named[name_of(path)] : bases_like[stem_of(path)], candidate, " ")
	for (; at > 0; at--)
		if (best == "" || (base_size[candidate[at]] - size) ^ 2 < (base_size[best] - size) ^ 2)
			best = candidate[at]
	return best != "" && base_size[best] <= 4 * size + 65536 ? best : ""
}

# name_of(path): what follows its hash.
function name_of(path) {
	sub(/.*\//, "", path)
	return substr(path, 34)
}

# stem_of(path): its name without versions and revisions, which are the parts that start with a digit.
function stem_of(path,    stem) {
	stem = name_of(path)
	gsub(/-[0-9][^-]*/, "", stem)
	return stem
}
END-OF-PROGRAM
}

text_of_queries_awk() {
	cat <<'END-OF-PROGRAM'
# Reads store paths, and prints the commands that ask for each one's description. Each
# line is short enough to be one argument.

BEGIN { printf "%s", wire_greeting() }

{ printf "%s%s", wire_number(2) wire_number(1) wire_path($1), (NR % 100 ? "" : "\n") }

END { print "" }
END-OF-PROGRAM
}

text_of_slices_awk() {
	cat <<'END-OF-PROGRAM'
# Lays out a copy's stream. Reads what described.awk printed, and writes these files of the job:
#
#   .manifest     "SIZE TOTAL", the store's greeting, and a word "SIZE:FORMAT" for each path.
#                 A word that starts with "@" is for a path that comes from the node's site.
#   .opening      the first two lines of the stream
#   .new, .old    the commands that dump the paths to send, and their bases
#   .slices       "KEY OLD NEW" for each slice: so many bytes of the one dump, and of the other.
#                 Slices with one KEY are the same for every node.
#
# The variable bases may name a file of lines "PATH SIZE", and nearby one of the site's paths.

BEGIN {
	# A node holds a slice and its base in memory.
	largest = 16777216
	usual = 4194304
}

NR == 1 {
	while (bases != "" && (getline line < bases) > 0)
		if (split(line, part, " ") == 2)
			add_base(part[1], part[2] + 0)
	while (nearby != "" && (getline line < nearby) > 0)
		is_nearby[line]
	print wire_greeting() > (job ".new")
	print wire_greeting() > (job ".old")
	next
}

{
	# The small paths at the end share no slice with the others.
	if (int($1) != part_of_order)
		end_slices()
	part_of_order = int($1)
	total += $3
	line = ($2 in is_nearby ? "@" : "") $3 ":" $4
	manifest[++paths] = line
	manifest_size += length(line) + 1
	if ($2 in is_nearby) {
		site_query = site_query " " wire_dump($2)
		site_total += $3
	} else
		add_path($2, $3 + 0, bases == "" ? "" : namesake_of($2, $3))
}

END {
	end_slices()
	printf "" > (job ".slices")
	printf "%d %.0f\n%s\n", manifest_size + length(wire_greeting()) + 1, total, wire_greeting() > (job ".manifest")
	for (at = 1; at <= paths; at++)
		print manifest[at] > (job ".manifest")
	print (base_query == "" ? "" : wire_greeting() base_query) > (job ".opening")
	# A site's store has a minute, and a second for each MB.
	print (site_query == "" ? "" : int(60 + site_total / 1000000) " " wire_greeting() site_query) > (job ".opening")
}

# add_path(path, size, base): whether a slice ends after a path depends on that path's hash
# and size alone, so two nodes that differ by one path differ by one slice.
function add_path(path, size, base,    base_bytes) {
	base_bytes = base == "" ? 0 : base_size[base]
	if (new + size > largest || old + base_bytes > largest)
		end_slices()
	print wire_dump(path) > (job ".new")
	if (base != "") {
		print wire_dump(base) > (job ".old")
		base_query = base_query " " wire_dump(base)
	}
	new += size
	old += base_bytes
	key = mix(mix(key, path), base)
	if (mix(0, path) % usual < size || old > largest)
		end_slices()
}

# end_slices(): cuts what has gathered into as few equal slices as will do. More than one
# are needed only for a single large path.
function end_slices(    count, at) {
	count = int(((new > old ? new : old) + largest - 1) / largest)
	for (at = 1; at <= count; at++)
		printf "%.0f-%.0f-%d %d %d\n", key, new, at, share(old, at, count), share(new, at, count) > (job ".slices")
	key = new = old = 0
}

function share(bytes, at, count) {
	return int(bytes * at / count) - int(bytes * (at - 1) / count)
}

# mix(sum, path): adds the path's hash to a checksum. Should two slices get one key, the
# node finds a wrong hash, and the copy is made again without sharing.
function mix(sum, path,    at) {
	sub(/.*\//, "", path)
	for (at = 1; at <= 12; at++)
		sum = (sum * 37 + index("0123456789abcdfghijklmnpqrsvwxyz", substr(path, at, 1))) % 2147483647
	return sum
}
END-OF-PROGRAM
}

text_of_wire_awk() {
	cat <<'END-OF-PROGRAM'
# The protocol of "nix-store --serve", version 2.5, which every Nix from 2.8 speaks.
# Not every awk can print a NUL, so these functions give formats for printf.
#
# All is in words of eight bytes. A number is one word, lowest byte first. A text
# is its length, and then its bytes, filled up to whole words.

function wire_number(number,    format, at) {
	for (at = 0; at < 8; at++) {
		format = format sprintf("\\%03o", number % 256)
		number = int(number / 256)
	}
	return format
}

# wire_path(path): a store path holds no character that printf reads.
function wire_path(path) {
	return wire_number(length(path)) path substr(wire_number(0), 1, 4 * ((8 - length(path) % 8) % 8))
}

# wire_greeting(): the client's magic number, and the version.
function wire_greeting() {
	return wire_number(957128171) wire_number(517)
}

# wire_dump(path): the command that asks for its archive.
function wire_dump(path) {
	return wire_number(3) wire_path(path)
}
END-OF-PROGRAM
}

text_of_nixos_reasons_awk() {
	cat <<'END-OF-PROGRAM'
# Reasons: why a node needs a reboot, and why a change cannot be made live. Each
# reads the facts of look.sh. A new reason is one more line in one of the lists.

# reboot_reasons(): how the new system differs from the booted one.
function reboot_reasons(    list) {
	if (fact["booted"] == "" || !("described" in fact))
		return ""
	list = join(list, "; ", changed_part("kernel", "kernel"))
	list = join(list, "; ", changed_part("initrd", "initrd"))
	list = join(list, "; ", changed_part("kernel-modules", "kernel modules"))
	list = join(list, "; ", changed_parameters())
	return list
}

# live_obstacles(): what keeps the running system from being switched to the new one.
function live_obstacles(    list) {
	if (!("described" in fact))
		return ""
	list = join(list, "; ", changed_init())
	list = join(list, "; ", changed_inhibitors())
	list = join(list, "; ", changed_mounts())
	return list
}

function changed_part(part, title,    old, new) {
	old = fact["booted." part]
	new = fact["target." part]
	if (old == new)
		return ""
	old = version_of(old)
	new = version_of(new)
	return title (part == "kernel" && old != "" && new != "" && old != new ? " " old " -> " new : " changed")
}

function changed_parameters(    old, new, changes) {
	old = fact["booted.kernel-params"]
	new = fact["target.kernel-params"]
	if (old == new)
		return ""
	changes = join(words_only_in(new, old, "+"), " ", words_only_in(old, new, "-"))
	return "kernel parameters " (changes == "" ? "reordered" : changes)
}

function words_only_in(these, those, sign,    count, word, at, list) {
	count = split(these, word, " ")
	for (at = 1; at <= count; at++)
		if (!index(" " those " ", " " word[at] " "))
			list = join(list, " ", sign word[at])
	return list
}

function changed_init(    old, new) {
	old = fact["running.init"]
	new = fact["target.init"]
	return old == "" || new == "" || old == new ? "" : "init interface " old " -> " new
}

# changed_inhibitors(): the keys that both systems have, with different values.
function changed_inhibitors(    old, new, order, unused, count, at, key, list) {
	read_inhibitors(fact["running.inhibitors"], old, unused)
	count = read_inhibitors(fact["target.inhibitors"], new, order)
	for (at = 1; at <= count; at++)
		if ((key = order[at]) in old && old[key] != new[key])
			list = join(list, "; ", "switch inhibitor " key " " old[key] " -> " new[key])
	return list
}

# read_inhibitors(text, value, order): reads a flat JSON object. Returns its size.
function read_inhibitors(text, value, order,    tokens, token, key) {
	while (match(text, /"([^"\\]|\\.)*"|[-+.0-9A-Za-z]+/)) {
		token = substr(text, RSTART, RLENGTH)
		text = substr(text, RSTART + RLENGTH)
		gsub(/^"|"$/, "", token)
		if (++tokens % 2)
			order[(tokens + 1) / 2] = key = token
		else
			value[key] = token
	}
	return int(tokens / 2)
}

# changed_mounts(): the mounted file systems whose device or type changes, of those that
# cannot be mounted anew. A switch restarts the others.
function changed_mounts(    at, point, list) {
	for (at = 1; at <= mount_points; at++) {
		point = mount_point[at]
		if (point in mounted && ("running", point) in fstab && fstab["running", point] != fstab["target", point] && is_needed_to_run(point))
			list = join(list, "; ", "file system " point " " fstab["running", point] " -> " fstab["target", point])
	}
	return list
}

# is_needed_to_run(point): NixOS leaves the first two alone, and has the initrd mount
# what all services stand on, such as /var.
function is_needed_to_run(point) {
	return point == "/" || point == "/nix" || (mount_options[point] ~ /,x-initrd\.mount,/ && mount_options[point] !~ /,r?bind,/)
}
END-OF-PROGRAM
}

text_of_plain_reasons_awk() {
	cat <<'END-OF-PROGRAM'
# Reasons: nothing in a plain target calls for a reboot, or keeps a change from being made live.

function reboot_reasons() {
	return ""
}

function live_obstacles() {
	return ""
}

function changed_inhibitors() {
	return ""
}
END-OF-PROGRAM
}

text_of_goals_txt() {
	cat <<'END-OF-PROGRAM'
switch|systems changes keys reboots|to switch|switched|copy, set profile, activate for switch, verify
boot|systems changes keys reboots|to activate for boot|activated for boot|copy, set profile, activate for boot, verify
test|systems changes keys|to test|activated for test|copy, activate, verify
dry-activate|systems rehearses|to dry-activate|activation shown|copy, show what an activation would do
push|systems unprivileged|to push|copied|copy
keys|keys|to get keys|keys in place|upload keys
rollback|apart|||
reboot|apart changes keys reboots keeps|||reboot, verify
exec|apart command|||
rolling|apart command rolls||ran the command|
ssh|apart command login|||
status|apart shows|||
history|apart shows|||
END-OF-PROGRAM
}

text_of_steps_txt() {
	cat <<'END-OF-PROGRAM'
build|build
copy|copy
before|run before hooks
early-keys|upload early keys
profile|set profile
activate|activate
reboot|reboot
exec|run the command
verify|verify
keys|upload keys
health|check health
prune-keys|prune keys
after|run after hooks
END-OF-PROGRAM
}

text_of_kinds_txt() {
	cat <<'END-OF-PROGRAM'
nixos|linux|nixos||a NixOS system
darwin|macos|plain darwin|boot test dry-activate reboot|a nix-darwin system
home|linux macos|plain home|boot test reboot|a home-manager configuration
profile|linux macos|plain profile|boot test reboot|a profile
END-OF-PROGRAM
}

# unpack_programs FOLDER: writes those there.
unpack_programs() {
	text_of_environment_awk >"$1/environment.awk" &&
		text_of_json_awk >"$1/json.awk" &&
		text_of_text_awk >"$1/text.awk" &&
		text_of_compare_awk >"$1/compare.awk" &&
		text_of_contents_awk >"$1/contents.awk" &&
		text_of_decision_awk >"$1/decision.awk" &&
		text_of_facts_awk >"$1/facts.awk" &&
		text_of_findings_awk >"$1/findings.awk" &&
		text_of_goals_awk >"$1/goals.awk" &&
		text_of_history_awk >"$1/history.awk" &&
		text_of_keys_awk >"$1/keys.awk" &&
		text_of_objections_awk >"$1/objections.awk" &&
		text_of_packages_awk >"$1/packages.awk" &&
		text_of_upkeep_awk >"$1/upkeep.awk" &&
		text_of_absent_awk >"$1/absent.awk" &&
		text_of_bases_awk >"$1/bases.awk" &&
		text_of_earlier_awk >"$1/earlier.awk" &&
		text_of_files_awk >"$1/files.awk" &&
		text_of_hive_awk >"$1/hive.awk" &&
		text_of_kinds_awk >"$1/kinds.awk" &&
		text_of_order_awk >"$1/order.awk" &&
		text_of_preview_awk >"$1/preview.awk" &&
		text_of_readjson_awk >"$1/readjson.awk" &&
		text_of_select_awk >"$1/select.awk" &&
		text_of_self_awk >"$1/self.awk" &&
		text_of_suggest_awk >"$1/suggest.awk" &&
		text_of_summary_awk >"$1/summary.awk" &&
		text_of_undoing_awk >"$1/undoing.awk" &&
		text_of_waves_awk >"$1/waves.awk" &&
		text_of_report_awk >"$1/report.awk" &&
		text_of_tally_awk >"$1/tally.awk" &&
		text_of_described_awk >"$1/described.awk" &&
		text_of_flood_awk >"$1/flood.awk" &&
		text_of_namesakes_awk >"$1/namesakes.awk" &&
		text_of_queries_awk >"$1/queries.awk" &&
		text_of_slices_awk >"$1/slices.awk" &&
		text_of_wire_awk >"$1/wire.awk" &&
		text_of_nixos_reasons_awk >"$1/nixos-reasons.awk" &&
		text_of_plain_reasons_awk >"$1/plain-reasons.awk" &&
		text_of_goals_txt >"$1/goals.txt" &&
		text_of_steps_txt >"$1/steps.txt" &&
		text_of_kinds_txt >"$1/kinds.txt"
}
