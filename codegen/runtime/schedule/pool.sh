# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Scheduling: a pool of jobs over the graph that order.awk wrote.
#
# Nodes, groups and the barriers between layers are all vertices, known by
# number. V.edges holds a vertex's kind, how many vertices it waits for, its rank
# and its limits or the next barrier, and on a second line those that wait for it. What changes
# during the run is kept in variables, which a full disk cannot lose, and only for as long
# as it is needed, because each one makes every fork slower.

reset_pool() {
	failures=0 begun_nodes=''
	open_places
}

# run_pool POOL FIRST: runs POOL_node for each node, starting with the vertices
# listed in the file FIRST. Only the pool "deploy" follows edges.
run_pool() {
	local vertex unborn
	exec 3<>"$work/pipe" 4<"$2"
	running=0 top_rank=0 unborn=' '
	set_run "pool=$1"
	[ "$1" != deploy ] || allow_parking
	open_limits
	open_places
	while :; do
		while has_room && next_vertex; do
			dispatch "$vertex"
		done
		if [ "$running" -eq 0 ]; then
			settle_deferred || break
		elif read_message <&3; then
			case $message in
			'born '*) note_birth "${message#* }" ;;
			roll) call_roll ;;
			*) receive "${message%% *}" "${message#* }" ;;
			esac
		fi
	done
	set_run pool=
	exec 3<&- 4<&-
}

# enqueue VERTEX RANK: notes that a vertex waits for nothing more. Under --eager,
# one that has a chain behind it ranks above 0, and the longest goes first.
enqueue() {
	extend ready "$2" "$1 "
	[ "$2" -le "$top_rank" ] || top_rank=$2
}

# next_vertex: sets vertex to the one that goes next, if any is ready.
next_vertex() {
	while :; do
		if [ "$top_rank" -eq 0 ] && read -r vertex <&4; then return 0; fi
		recall ready "$top_rank"
		[ -z "$recalled" ] || break
		[ "$top_rank" -gt 0 ] || return 1
		top_rank=$((top_rank - 1))
	done
	vertex=${recalled%% *}
	remember ready "$top_rank" "${recalled#"$vertex "}"
}

# dispatch VERTEX: starts a vertex that waits for nothing more, or passes over it.
dispatch() {
	local kind limits blocked_by
	if [ "$run_pool" != deploy ]; then
		[ -n "$stopping" ] || launch "$1"
		return
	fi
	read -r kind _ _ limits <"$work/$1.edges"
	recall blocked "$1"
	blocked_by=$recalled
	forget "$1" blocked
	if [ "$kind" = barrier ]; then
		pass_barrier "$1"
	elif [ "$kind" != node ]; then
		release "$1" "$blocked_by"
	elif pass_over "$1" "$blocked_by"; then
		return
	elif [ -n "$blocked_by$stopping" ]; then
		record_skipped "$1" "$blocked_by"
		release "$1" "$blocked_by"
	elif take_places "$1" "$limits"; then
		launch "$1"
	fi
}

# launch VERTEX: starts a node's job.
launch() {
	choose_place "$1"
	running=$((running + 1)) unborn="$unborn$1 "
	[ "$run_pool" != deploy ] || forget "$1" told
	start_job "$1" </dev/null >/dev/null 2>&1 &
	remember process "$1" "$!"
}

note_birth() {
	! is_among "$1" "$unborn" || unborn="${unborn%%" $1 "*} ${unborn#*" $1 "}"
}

# ask_for_roll: after a signal. One for the whole group kills a job that has not yet come to ignore it, and that job
# never says "end". The scheduler may not write to the pipe itself, which could be full.
ask_for_roll() {
	(say roll >&3 &) >/dev/null 2>&1
}

# call_roll: ends those jobs, and asks again until each job is known to be dead or born.
call_roll() {
	local unheard
	for unheard in $unborn; do
		recall process "$unheard"
		# One that has ended well has its messages in the pipe.
		if kill -0 "$recalled" 2>/dev/null || wait "$recalled" || [ $? -le 128 ]; then continue; fi
		note_birth "$unheard"
		receive end "$unheard"
	done
	[ "$unborn" != ' ' ] || return 0
	sleep 1
	ask_for_roll
}

# release VERTEX BLOCKER [changed]: tells those that wait for VERTEX that it has
# ended. BLOCKER is the node whose failure holds them back, or empty.
release() {
	local waiters waiter awaited rank blocker
	if has_ended_ahead "$@"; then return 0; fi
	blocker=$2
	# Only an offline node itself is spared, and not a member that a limit has held back for it.
	case $run_spares in all) blocker='' ;; offline) [ "$1" != "$2" ] || ! is_among "$1" "$offline_nodes" || blocker='' ;; esac
	{ read -r _ && read -r waiters; } <"$work/$1.edges"
	for waiter in $waiters; do
		[ -z "$blocker" ] || { recall blocked "$waiter" "$blocker" && remember blocked "$waiter" "$recalled"; }
		[ $# -lt 3 ] || say "$1" >>"$work/$waiter.changed"
		read -r _ awaited rank _ <"$work/$waiter.edges"
		if [ "$awaited" -gt 1 ]; then
			recall arrived "$waiter" 0
			remember arrived "$waiter" $((recalled + 1))
			[ $((recalled + 1)) -eq "$awaited" ] || continue
			forget "$waiter" arrived
		fi
		if note_due "$waiter"; then enqueue "$waiter" "$rank"; fi
	done
}

# receive KIND TEXT: acts on a job's message.
receive() {
	local long_line
	case $1 in
	line) show_line "$2" ;;
	notice) say "$2" >&2 ;;
	long)
		IFS= read -r long_line <"$work/$2"
		show_line "$long_line"
		;;
	batch) show_batch "$work/$2" ;;
	progress) record_progress "$2" ;;
	away | place | holders) "note_$1" "$2" ;;
	step) record_step "${2% *}" "${2#* }" ;;
	piece) extend pieces "${2%% *}" "${2#* }" ;;
	result)
		recall pieces "${2%% *}"
		remember told "${2%% *}" "$recalled${2#* }"
		forget "${2%% *}" pieces
		;;
	turn) give_turn "$2" ;;
	begin) let_begin "$2" ;;
	end)
		running=$((running - 1))
		# The shell remembers a job until it is waited for, and so would grow.
		recall process "$2"
		wait "$recalled" 2>/dev/null
		forget "$2" process
		[ "$run_pool" != deploy ] || end_node "$2"
		free_place "$2"
		;;
	esac
}

# let_begin VERTEX: answers a job that is about to change its node, with the reason why it
# may not. The report holds the node first, so that a rollback knows of it whatever follows.
let_begin() {
	if [ -n "$breaking_off" ]; then
		answer_job "$1" "$breaking_off"
	elif record_beginning "$1"; then
		begun_nodes=$begun_nodes$1$newline
		answer_job "$1" ''
	else
		answer_job "$1" "the report cannot be written"
	fi
}

# end_node VERTEX: takes a job's result. Only "done" and "unchanged" release its dependents.
end_node() {
	load_result "$1"
	if [ -z "$result_ended" ]; then
		set_result status=unknown "cause=its worker was killed"
		kill_child "$job.child"
	fi
	leave_places "$1" || return 0
	record_end
	write_report
	if [ -z "$accepted" ] && [ "$result_status" != skipped ]; then
		count_failure
	fi
	note_deployed
	keep_connection
	case $result_status in
	done) release "$1" '' changed ;;
	unchanged) release "$1" '' ;;
	*) release "$1" "$1" ;;
	esac
}

# count_failure: stops the run when --halt says so.
count_failure() {
	failures=$((failures + 1))
	case $run_halt in
	never) return ;;
	first) stop_starting "the run stopped at a failure" && return ;;
	*%) [ $((failures * 100)) -ge $((${run_halt%\%} * run_size)) ] || return 0 ;;
	*) [ "$failures" -ge "$run_halt" ] || return 0 ;;
	esac
	stop_starting "the run halted at --halt soon,fail=$run_halt"
}

# requeue VERTICES: gives those nodes another turn.
requeue() {
	local waiter rank
	for waiter in $1; do
		read -r _ _ rank _ <"$work/$waiter.edges"
		enqueue "$waiter" "$rank"
	done
}
