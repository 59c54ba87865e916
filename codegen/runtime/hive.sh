# shellcheck shell=sh disable=SC2034,SC2154
# The hive: selecting and ordering its nodes, and reading one of them.

# select_nodes: has hive.awk write a file for each selected node, login and key,
# and sets selected_count. For --rollback, the report also sets goal and reboot.
select_nodes() {
	order=layers
	[ -z "$eager" ] || order=eager
	[ "$goal" != exec ] || [ -n "$ordered" ] || order=none
	hive_path=$(CDPATH='' cd -- "$hive_dir" && pwd) || refuse "--hive-dir: cannot enter $hive_dir"
	ln -s "$hive_path" "$work/hive" || refuse "cannot write to $work"
	# The selector goes by a file, since a retry may name thousands of nodes.
	say "$selector" >"$work/selector"
	say "$may_be_offline" >"$work/offline"
	say "$unlimited" >"$work/unlimited"
	[ -z "$resume$undo" ] || read_earlier_report
	hive | (
		export WAGGLE_NARROWED="$narrowed" WAGGLE_OFFLINE="${may_be_offline:+yes}" WAGGLE_ORDER="$order" \
			WAGGLE_HIVE_DIR="$hive_path" WAGGLE_GOAL="$goal" WAGGLE_REBOOT="$reboot" WAGGLE_RESUME="$resume" WAGGLE_UNDO="$undo" \
			WAGGLE_UNLIMITED="${unlimited:+yes}"
		run_awk text select readjson earlier order hive --
	) >&2 || exit 2
	# A large hive's text would make every fork slower.
	unset -f hive
	read -r selected_count goal reboot <"$work/settings" || exit 2
	[ "$selected_count" -gt 0 ] || { say "That run changed no node, so there is nothing to roll back." && exit 0; }
}

# read_earlier_report: copies the report of --resume or --rollback to the workspace.
# waggle hands over one that it has decoded.
read_earlier_report() {
	head -c $((largest_report + 1)) <"${decoded_report:-$resume$undo}" >"$work/earlier" || refuse "cannot read the report $resume$undo"
	[ "$(($(wc -c <"$work/earlier")))" -le "$largest_report" ] ||
		refuse "$resume$undo: a report may have at most $((largest_report / 1048576)) MiB" "a run writes one with --report FILE"
}

# check_hive_files: finds the files of the hive that hooks and checks name, and that are
# missing. A program must be there; any other file may be one that the command makes.
check_hive_files() {
	[ -s "$work/hive-files" ] && changes_nodes || return 0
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

# load_node VERTEX: sets node, job (the stem of its files) and the node_ values.
# A list is held as quoted words.
load_node() {
	node=$1 job=$work/$1
	node_name='' node_label='' node_json='' node_login='' node_waits=''
	node_system='' node_derivation='' node_platform='' node_failure=''
	node_escalate='' node_reboot='' node_reboot_timeout='' node_activation_timeout=''
	node_keep_unknown='' node_keys='' node_checks='' node_hooks='' node_tools='' node_limits=''
	node_health_timeout=0 node_rollback_timeout='' node_awaited='' node_may_be_offline='' node_undone=''
	node_rule='' node_ignores_limits='' node_finished='' node_finished_steps='' node_owes=''
	node_earlier_systems='' node_earlier_system='' node_earlier_profile=''
	# shellcheck disable=SC1090,SC1091
	. "$job.node"
}

# load_login LOGIN: sets the login_ values, which say how one machine is reached.
load_login() {
	login_label='' login_host='' login_user='' login_port='' login_options=''
	login_config='' login_host_key='' login_via='' login_alias='' login_twin=''
	login_is_hop='' login_is_node=''
	# shellcheck disable=SC1090
	. "$work/$1.login"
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
