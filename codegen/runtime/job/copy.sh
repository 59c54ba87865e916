# shellcheck shell=sh disable=SC2034,SC2154
# The copy: the node is asked once which paths it lacks, and then gets them as one stream.

# copy_closure PATH...: copies those paths and all that they need. The node takes
# them as the login's user, so its Nix decides whom to trust.
copy_closure() {
	closure=$(shielded nix-store --query --requisites "$@") || fail "cannot read $1 in this machine's store"
	for copy_attempt in first second last; do
		[ "$copy_attempt" = first ] || connect_again || fail "$trouble"
		ask "$forever" user receive "$substitute" "$compressor" "$closure" && send_lacking && return 0
		[ "$reply" = lost ] || break
	done
	if grep -q 'lacks a.* signature' "$job.said"; then
		set_advice "add this user to nix.settings.trusted-users on the node, or sign the system with a key that it trusts"
		fail "the node's Nix does not trust this user"
	fi
	explain_reply "$forever" user
	fail "$trouble"
}

# step_copy: brings the system to the node, under a root that keeps it there.
step_copy() {
	hold_system
	copy_closure "$node_system"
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
