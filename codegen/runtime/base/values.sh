# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The values of the hive: one node, login, key, hook or limit at a time, from the files
# that files.awk has written. A list is held as quoted words.

# load_node VERTEX: sets node, job (the stem of its files) and the node_ values.
load_node() {
	node=$1 job=$work/$1
	node_name='' node_label='' node_json='' node_login='' node_waits='' node_kind='' node_aim=''
	node_system='' node_failure=''
	node_escalate='' node_reboot_timeout='' node_activation_timeout=''
	node_keys='' node_checks='' node_hooks='' node_tools='' node_limits=''
	node_health_timeout=0 node_rollback_timeout='' node_may_be_offline=''
	node_rule='' node_ignores_limits='' node_owes=''
	node_site='' node_site_store='' node_number='' node_password=''
	node_family='' node_profile='' node_target='' node_owner='' node_reader=''
	node_own_names='' node_no_substitutes='' node_rolls_back_on='' node_turn='' node_other_keys=''
	node_machine='' node_mates='' node_forward_only=''
	node_earlier_systems='' node_earlier_state=''
	# shellcheck disable=SC1090,SC1091
	. "$job.node"
}

# load_visit VERTEX STEM: loads a node that another's job only looks at. It gets files and a
# login of its own, since its own job may start meanwhile. A job and a login have files with the same endings, and so never one stem.
load_visit() {
	load_guest "$1" "$2"
	[ -z "$node_failure" ] || return 0
	{ cat "$work/$node_login.login" && say "login_is_hop=''"; } >"${job}L.login" && node_login=${job##*/}L
}

# load_guest VERTEX STEM: the same with the node's own login, as for a site, whose login is shared as a hop's is.
load_guest() {
	load_node "$1"
	job=$2 node=''
}

# use_stem STEM: names the files of a command that is run for no node.
use_stem() {
	job=$1
}

# forget_site: the loaded node gets its paths directly from here on.
forget_site() {
	node_site=''
}

# escalate_past_owner: has the loaded node's escalation lead to root, and not to its profile's owner.
escalate_past_owner() {
	local escalate_word
	eval "set -- $node_escalate"
	node_escalate=''
	for escalate_word; do
		[ "$escalate_word" != "$node_owner" ] || escalate_word=root
		quote "$escalate_word"
		node_escalate="$node_escalate $quoted"
	done
	node_owner=''
}

# give_node_aim LINE: for a node that another's job visits.
give_node_aim() {
	node_aim=$1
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

# load_hook HOOK: sets the hook_ values of one hook. It runs on the "deployer", the "target" or a vertex.
load_hook() {
	hook_when='' hook_label='' hook_on='' hook_command='' hook_tools=''
	# shellcheck disable=SC1090
	. "$work/$1.hook"
}

# load_limit LIMIT: sets the limit_ values.
load_limit() {
	limit_most='' limit_rule='' limit_members=''
	{ read -r limit_most limit_rule && read -r limit_members; } <"$work/$1.limit"
}
