# shellcheck shell=sh disable=SC2034,SC2154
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
