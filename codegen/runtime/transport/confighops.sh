# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Jump hosts from the user's ssh config. They get shared connections like the
# hive's own, since sshd drops logins that come many at once.

# adopt_config_hops LOGIN: turns the loaded login's ProxyJump into logins, and
# sets login_via to the last.
adopt_config_hops() {
	local hops_left hop identity number hop_user hop_host hop_port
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
	local pair
	for pair in "label=$hop_host" "host=$hop_host" "user=$hop_user" "port=$hop_port" \
		"config=$login_config" "via=$login_via" is_hop=yes; do
		quote "${pair#*=}"
		say "login_${pair%%=*}=$quoted"
	done
}

# notice_hop LOGIN: if that hop is a selected node, ties the login to it, and
# warns unless the hive orders the two nodes.
notice_hop() {
	local hop_node hop_label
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
	local groups holding_group
	{ read -r _ && read -r groups; } <"$work/$2.edges"
	load_node "$1"
	for holding_group in $groups; do
		case "$node_waits " in *" $holding_group "*) return 0 ;; esac
	done
	return 1
}
