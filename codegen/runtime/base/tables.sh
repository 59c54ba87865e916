# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Tables in memory, by a name and a vertex. Each variable makes every fork slower, so
# an entry is dropped as soon as it has served.

# remember TABLE KEY VALUE
remember() {
	eval "table_$1_$2=\$3"
}

# recall TABLE KEY [OTHERWISE]: sets recalled.
recall() {
	eval "recalled=\${table_$1_$2-\${3-}}"
}

# extend TABLE KEY TEXT: adds to the end of an entry.
extend() {
	eval "table_$1_$2=\${table_$1_$2-}\$3"
}

# forget KEY TABLE...: drops a key's entries.
forget() {
	local forgotten table
	forgotten=$1
	shift
	for table; do unset "table_${table}_$forgotten"; done
}
