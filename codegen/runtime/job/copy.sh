# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The copy: the node is asked once which paths it lacks, and then gets them as one stream.

reset_copy() {
	base_systems='' unrooted=''
}

# forget_closure: a listing outlasts the start of a job, as a visit to a site copies its client's.
forget_closure() {
	closure='' closure_roots=''
}

# list_closure PATH...: sets closure to those paths and all that they need. The look and the copy share one listing.
list_closure() {
	[ "$closure_roots" != "$*" ] || return 0
	forget_closure
	closure=$(shielded nix-store --query --requisites "$@") && closure_roots=$*
}

# note_bases RUNNING PROFILE: the node has those systems, so deltas may rest on their paths.
note_bases() {
	base_systems=$1
	[ "$2" = "$1" ] || base_systems="$1 $2"
}

# copy_closure PATH...: copies those paths and all that they need. The node takes
# them as the login's user, so its Nix decides whom to trust.
copy_closure() {
	try_to_copy "$@" || fail_copy
}

# try_to_copy PATH...: the same, but on failure sets trouble and advice.
try_to_copy() {
	local losses may_economise nearby sharing
	losses=0 may_economise=yes
	set_trouble "cannot read $1 in this machine's store"
	list_closure "$@" || return
	until offer_closure; do
		if [ "$reply" = lost ] && [ "$losses" -lt 2 ]; then
			losses=$((losses + 1))
			connect_again || return
		elif grep -q 'lacks a.* signature' "$job.said"; then
			set_advice "add this user to nix.settings.trusted-users on the node, or sign the system with a key that it trusts"
			set_trouble "the node's Nix does not trust this user"
			return 1
		else
			explain_reply "$forever" user
			do_without_economies || return
		fi
	done
}

# offer_closure: one try at sending the node what it lacks of $closure. Sets reply.
offer_closure() {
	local substitutes
	bases='' nearby='' sharing='' substitutes=$substitute
	[ -z "$node_no_substitutes" ] || substitutes=''
	ask "$forever" user receive "$substitutes" "$compressor" "$closure" "$unrooted" "$node_site_store" || return
	[ -n "$seen_lacks" ] || return 0
	describe_lacking || { close_session && leave_job "cannot describe the paths in this machine's store: $(last_words "$work is full")"; }
	if [ -n "$is_bulky" ] && [ -n "$may_economise" ]; then
		list_bases
		if [ -n "$node_site" ] && [ -n "$node" ] && stock_site; then
			nearby=$work/$node_site.stock
		fi
		if [ "$run_size" -ne 1 ] && mkdir -p "$work/slices"; then
			sharing=yes
		fi
	fi
	# The lock's answer relates the node's clock to the run's, and after a long copy would do so only roughly.
	if [ -n "$unrooted" ] && [ -z "$is_bulky" ]; then draft_early_lock; else quote_all; fi
	send_described "$bases" "$nearby" "$sharing" "$words"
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
	local base_system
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
	if [ -z "$escalation" ] && moves_systems; then unrooted=$node_system; else root_system; fi
	copy_closure "$node_system"
	unrooted=''
}

# step_build: has the node build its own system.
step_build() {
	root_system
	copy_closure "$aim_builds"
	insist "$forever" user build "$aim_builds" "$substitute" || fail_copy
}

# root_system: roots the system on the node. A push needs no root's rights
# otherwise, so it goes on without them.
root_system() {
	insist 120 root root "$node_system" && return
	[ -n "$aim_unprivileged" ] || fail "$trouble"
	case $reply in refused | failed) ;; *) fail "$trouble" ;; esac
	set_advice ''
	warn "the pushed system is not safe from garbage collection: $trouble"
}

# send_tools: brings the node the store paths that its checks and hooks name.
send_tools() {
	[ -n "$node_tools" ] || return 0
	# Their arrival may set off a garbage collection, and only a copy has rooted the system.
	if has_step activate && ! has_step copy; then root_system; fi
	eval "insist 120 root tools $node_tools" || fail "$trouble"
	# shellcheck disable=SC2086 # store paths
	[ -z "$seen_lacks" ] || copy_closure $seen_lacks
}
