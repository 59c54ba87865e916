# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Processes on Linux.

# find_own_id: sets own_id to that of this very process, where $$ would give the first shell's.
find_own_id() {
	read -r own_id _ </proc/self/stat
}

# is_child PROCESS PARENT
is_child() {
	local parent
	read -r _ _ _ parent _ 2>/dev/null <"/proc/$1/stat" && [ "$parent" = "$2" ]
}
