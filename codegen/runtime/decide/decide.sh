# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Choosing a node's steps from its aim and its facts. The awk programs here do that, and touch no node.

# decide: sets the decision's values from $job.facts and the node's aim. The line stays in decision_line.
decide() {
	set --
	[ ! -e "$work/judgements" ] || set -- "$work/judgements"
	[ ! -e "$job.expected" ] || set -- "$@" "$job.expected"
	decision_line=$(weigh_facts decision "$@")
	read_record decision "$decision_line"
	[ -n "$verdict" ]
}

# weigh_facts PROGRAM [ARGUMENT...]: runs an awk program that draws its conclusions from $job.facts,
# those arguments and the aim.
weigh_facts() {
	local conclusion
	conclusion=$1
	shift
	say "$node_aim" >"$job.aim" || return
	run_awk text fields records goals variants "$node_family-reasons" sort contents packages history facts holds commits keys boots trial room upkeep systems objections compare "$conclusion" -- "$job.facts" "$@" "$job.aim"
}

# has_step STEP: whether decide has chosen that step.
has_step() {
	is_among "$1" "$steps"
}

# moves_systems: whether the aim says what the node is to run or to boot.
moves_systems() {
	[ -n "$aim_runs$aim_boots" ]
}

# has_boots: whether the node is of a kind that has boots, and with them a boot loader and specialisations.
has_boots() {
	[ "$node_family" = nixos ]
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
