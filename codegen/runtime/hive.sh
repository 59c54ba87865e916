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
	if [ -n "$resume$undo" ]; then
		cat <"$resume$undo" >"$work/earlier" || refuse "cannot read the report $resume$undo"
	fi
	hive | (
		export WAGGLE_NARROWED="$narrowed" WAGGLE_OFFLINE="${may_be_offline:+yes}" WAGGLE_ORDER="$order" \
			WAGGLE_HIVE_DIR="$hive_path" WAGGLE_GOAL="$goal" WAGGLE_REBOOT="$reboot" WAGGLE_RESUME="$resume" WAGGLE_UNDO="$undo"
		run_awk text select readjson earlier order hive --
	) >&2 || exit 2
	# A large hive's text would make every fork slower.
	unset -f hive
	read -r selected_count goal reboot <"$work/settings" || exit 2
	[ "$selected_count" -gt 0 ] || { say "That run changed no node, so there is nothing to roll back." && exit 0; }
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

# load_check CHECK: sets the check_ values of one health check.
load_check() {
	check_label='' check_command='' check_period='' check_timeout=''
	# shellcheck disable=SC1090
	. "$work/$1.check"
}

# load_hook HOOK: sets the hook_ values of one hook.
load_hook() {
	hook_when='' hook_label='' hook_on='' hook_command=''
	# shellcheck disable=SC1090
	. "$work/$1.hook"
}
