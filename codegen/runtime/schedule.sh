# shellcheck shell=sh disable=SC2034,SC2154
# Scheduling: a pool of jobs over the graph that order.awk wrote.
#
# Nodes, groups and the barriers between layers are all vertices, known by
# number. V.edges holds a vertex's kind, how many vertices it waits for, its rank
# and its limits, and on a second line those that wait for it. State is kept in
# files, because each variable makes every fork slower. Jobs speak to this process
# over one pipe, so that it alone writes output and lines stay whole.

# run_pool POOL FIRST: runs POOL_node for each node, starting with the vertices
# listed in the file FIRST. Only the pool "deploy" follows edges.
run_pool() {
	cat "$2" >"$work/queue" || refuse "cannot write to $work"
	exec 3<>"$work/pipe" 4<"$work/queue"
	running=0 top_rank=0 pool=$1
	while :; do
		while { [ "$parallel" -eq 0 ] || [ "$running" -lt "$parallel" ]; } && next_vertex; do
			dispatch "$vertex"
		done
		if [ "$running" -eq 0 ]; then
			skip_deferred || break
		elif read_message; then
			receive "${message%% *}" "${message#* }"
		fi
	done
	# Once nodes have changed, no signal may cost the summary.
	[ "$pool" != deploy ] || ignore_signals
	wait
	pool=''
	exec 3<&- 4<&-
}

# read_message: sets message to a job's next line. A signal interrupts read, and
# may do so in the middle of one.
read_message() {
	if IFS= read -r message <&3; then
		message=${fragment-}$message fragment=''
	else
		fragment=${fragment-}$message
		return 1
	fi
}

# enqueue VERTEX RANK: notes that a vertex waits for nothing more. Under --eager,
# one that has a chain behind it ranks above 0, and the longest goes first.
enqueue() {
	if [ "$2" -eq 0 ]; then
		say "$1" >>"$work/queue"
	else
		eval "ready_$2=\"\${ready_$2-}$1 \""
		[ "$2" -le "$top_rank" ] || top_rank=$2
	fi
}

# next_vertex: sets vertex to the one that goes next, if any is ready.
next_vertex() {
	ready=''
	while [ "$top_rank" -gt 0 ]; do
		eval "ready=\${ready_$top_rank-}"
		if [ -n "$ready" ]; then
			vertex=${ready%% *}
			eval "ready_$top_rank=\${ready#* }"
			return 0
		fi
		top_rank=$((top_rank - 1))
	done
	read -r vertex <&4
}

# dispatch VERTEX: starts a vertex that waits for nothing more, or passes over it.
dispatch() {
	read -r kind _ _ limits <"$work/$1.edges"
	blocker=''
	[ ! -e "$work/$1.blocked" ] || read -r blocker <"$work/$1.blocked"
	if [ "$kind" != node ]; then
		[ "$kind" != barrier ] || blocker=''
		release "$1" "$blocker"
	elif [ "$pool" != deploy ]; then
		[ -n "$stopping" ] || [ -e "$work/$1.resumed" ] || launch "$1"
	elif [ -e "$work/$1.resumed" ]; then
		pass_on "$1" "$work/$1.resumed"
	elif [ -n "$blocker$stopping" ]; then
		skip "$1" "$blocker" ''
	elif take_places "$1" "$limits"; then
		launch "$1"
	fi
}

# launch VERTEX: starts a node's job.
launch() {
	running=$((running + 1))
	start_job "$1" </dev/null >/dev/null 2>&1 &
	eval "process_$1=\$!"
}

# skip VERTEX BLOCKER CAUSE: ends a node that does not get its turn.
skip() {
	record_skipped "$@"
	release "$1" "${2:-${3:+$1}}"
}

# pass_on VERTEX RESULT: releases the dependents of a node whose result is in that
# file, or holds them back.
pass_on() {
	read -r result 2>/dev/null <"$2" || result=unknown
	case $result in
	done) release "$1" '' changed ;;
	unchanged) release "$1" '' ;;
	*) release "$1" "$1" ;;
	esac
}

# release VERTEX BLOCKER [changed]: tells those that wait for VERTEX that it has
# ended. BLOCKER is the node whose failure holds them back, or empty.
release() {
	{ read -r _ && read -r waiters; } <"$work/$1.edges"
	for waiter in $waiters; do
		[ -z "$2" ] || [ -e "$work/$waiter.blocked" ] || say "$2" >"$work/$waiter.blocked"
		[ $# -lt 3 ] || say "$1" >>"$work/$waiter.changed"
		read -r _ awaited rank _ <"$work/$waiter.edges"
		if [ "$awaited" -gt 1 ]; then
			eval "ended=\$((\${ended_$waiter:-0} + 1)); ended_$waiter=\$ended"
			[ "$ended" -eq "$awaited" ] || continue
			unset "ended_$waiter"
		fi
		enqueue "$waiter" "$rank"
	done
}

# receive KIND TEXT: acts on a job's message.
receive() {
	case $1 in
	line) show_line "$2" ;;
	notice) say "$2" >&2 ;;
	long)
		IFS= read -r line <"$work/$2"
		show_line "$line"
		;;
	step) record_step "${2% *}" "${2#* }" ;;
	end)
		running=$((running - 1))
		# The shell remembers a job until it is waited for, and so would grow.
		eval "wait \"\$process_$2\"; unset process_$2"
		[ "$pool" = deploy ] && leave_places "$2" || return 0
		record_result "$2"
		[ -n "$accepted" ] || count_failure
		pass_on "$2" "$work/$2.result"
		;;
	esac
}

# show_line TEXT: prints a node's tagged line. What exec prints is its result.
show_line() {
	if [ "$goal" = exec ]; then
		say "$1"
	elif [ "$pool" != survey ] || [ -n "$verbose" ]; then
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
# even a killed worker is reported, and its lock freed.
start_job() {
	ignore_signals
	trap - EXIT PIPE
	# With the reading end closed, a job dies once the script has.
	exec 3>"$work/pipe" 4<&-
	load_node "$1"
	[ ! -e "$job.result" ] || rm -f "$job.result"
	"${pool}_node" 2>&1 | relay_lines
	stop_beats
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
