# shellcheck shell=sh disable=SC2034,SC2154
# Scheduling: a pool of jobs over the graph that order.awk wrote.
#
# Nodes, groups and the barriers between layers are all vertices, known by
# number. V.edges holds a vertex's kind and how many vertices it waits for, and
# on a second line those that wait for it. State is kept in files, because each
# variable makes every fork slower. Jobs speak to this process over one pipe, so
# that it alone writes output and lines stay whole.

# run_pool POOL FIRST: runs POOL_node for every selected node, starting with the
# vertices listed in the file FIRST. Only the pool "deploy" follows edges.
run_pool() {
	cat "$2" >"$work/queue" || refuse "cannot write to $work"
	exec 3<>"$work/pipe" 4<"$work/queue"
	running=0 pool=$1
	while :; do
		while [ "$parallel" -eq 0 ] || [ "$running" -lt "$parallel" ]; do
			read -r vertex <&4 || break
			dispatch "$vertex"
		done
		[ "$running" -gt 0 ] || break
		# A signal interrupts read.
		IFS= read -r message <&3 || continue
		receive "${message%% *}" "${message#* }"
	done
	wait
	pool=''
	exec 3<&- 4<&-
}

# dispatch VERTEX: starts a vertex that waits for nothing more, or passes over it.
dispatch() {
	read -r kind _ <"$work/$1.edges"
	blocker=''
	[ ! -e "$work/$1.blocked" ] || read -r blocker <"$work/$1.blocked"
	if [ "$kind" != node ]; then
		[ "$kind" != barrier ] || blocker=''
		release "$1" "$blocker"
	elif [ -z "$blocker$stopping" ]; then
		running=$((running + 1))
		start_job "$1" </dev/null >/dev/null 2>&1 &
	elif [ "$pool" = deploy ]; then
		record_skipped "$1" "$blocker"
		release "$1" "$blocker"
	fi
}

# release VERTEX BLOCKER: tells those that wait for VERTEX that it has ended.
# BLOCKER is the node whose failure holds them back, or empty.
release() {
	{ read -r _ && read -r waiters; } <"$work/$1.edges"
	for waiter in $waiters; do
		[ -z "$2" ] || [ -e "$work/$waiter.blocked" ] || say "$2" >"$work/$waiter.blocked"
		read -r _ awaited <"$work/$waiter.edges"
		if [ "$awaited" -gt 1 ]; then
			eval "ended=\$((\${ended_$waiter:-0} + 1)); ended_$waiter=\$ended"
			[ "$ended" -eq "$awaited" ] || continue
			unset "ended_$waiter"
		fi
		say "$waiter" >>"$work/queue"
	done
}

# receive KIND TEXT: acts on a job's message.
receive() {
	case $1 in
	line) show_line "$2" ;;
	long)
		IFS= read -r line <"$work/$2"
		show_line "$line"
		;;
	step) record_step "${2% *}" "${2#* }" ;;
	end)
		running=$((running - 1))
		[ "$pool" = deploy ] || return 0
		record_result "$2"
		case $result in
		done | unchanged) release "$2" '' ;;
		*)
			count_failure
			release "$2" "$2"
			;;
		esac
		;;
	esac
}

# show_line TEXT: prints a node's tagged line. What exec prints is its result.
show_line() {
	if [ "$goal" = exec ]; then
		say "$1"
	elif [ "$pool" = deploy ] || [ -n "$verbose" ]; then
		say "$1" >&2
	fi
}

# count_failure: stops the run when --halt says so.
count_failure() {
	failures=$((failures + 1))
	case $halt in
	never) return ;;
	*%) [ $((failures * 100)) -ge $((${halt%\%} * selected_count)) ] || return 0 ;;
	*) [ "$failures" -ge "$halt" ] || return 0 ;;
	esac
	stopping=${stopping:-"the run halted at --halt soon,fail=$halt"}
}

# start_job VERTEX: the process of one node. It outlives its worker, so that
# even a killed worker is reported.
start_job() {
	trap '' INT TERM HUP
	trap - EXIT PIPE
	# With the reading end closed, a job dies once the script has.
	exec 3>"$work/pipe" 4<&-
	load_node "$1"
	"${pool}_node" 2>&1 | relay_lines
	say "end $1" >&3
}

# relay_lines: logs a worker's lines, and sends them to be printed. A pipe keeps
# only short writes whole, so a long line goes by a file.
relay_lines() {
	long_lines=0
	while IFS= read -r line || [ -n "$line" ]; do
		say "$line" >&6
		line=$node_label$tab$line
		if [ "${#line}" -lt 500 ]; then
			say "line $line" >&3
		else
			long_lines=$((long_lines + 1))
			say "$line" >"$job.$pool.$long_lines"
			say "long $node.$pool.$long_lines" >&3
		fi
	done 6>"$job.log"
}
