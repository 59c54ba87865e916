# shellcheck shell=sh disable=SC2034,SC2154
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
	run_awk text goals reboots "$node_family-reasons" contents packages history facts keys upkeep objections compare "$1" -- "$job.facts"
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
