# shellcheck shell=sh disable=SC2034,SC2154
# Messages: how a job speaks to the scheduler. They go over one pipe, and not by files,
# so a full disk cannot lose a result. A pipe keeps only short writes whole.

# start_job VERTEX: the process of one node. It outlives its worker, so that
# even a killed worker is reported, and its lock freed.
start_job() {
	ignore_signals
	trap - EXIT PIPE
	# With the reading end closed, a job dies once the script has.
	exec 3>"$work/pipe" 4<&-
	fragment=''
	load_node "$1"
	{
		("${pool}_node")
		# What a user's command has left running may keep this pipe open.
		say "last of $run_id"
	} 2>&1 | relay_lines
	stop_beats
	say "end $1" >&3
}

# relay_lines: logs a worker's lines, and sends them to be printed. A long line goes by
# a file. Only the output of exec keeps its control characters.
relay_lines() {
	long_lines=0 is_last=''
	while [ -z "$is_last" ] && IFS= read -r line; do
		case $line in *"last of $run_id") is_last=yes line=${line%"last of $run_id"} ;; esac
		[ -z "$is_last" ] || [ -n "$line" ] || break
		[ "$goal" = exec ] || { tame "$line" && line=$tamed; }
		say "$line" >&6
		line=$node_label$tab$line
		if [ "${#line}" -lt 500 ]; then
			say "line $line" >&3
		else
			long_lines=$((long_lines + 1))
			say "$line" >"$job.$pool.$long_lines" && say "long $node.$pool.$long_lines" >&3
		fi
	done 6>"$job.log"
}

# tell_result STATUS CAUSE TIME: gives the scheduler the job's result, as assignments. One
# without the TIME of its end stands until the next.
tell_result() {
	[ "$pool" = deploy ] && [ -n "$node" ] || return 0
	result=$1 cause=$2 finished=$3 unsent=''
	for field in result step cause advice started finished old_system old_profile taken pending owes recorded continued blocker; do
		eval "tame \"\$$field\""
		quote "$tamed"
		unsent="$unsent $field=$quoted"
	done
	while [ "${#unsent}" -gt 400 ]; do
		piece=$(printf '%.400s.' "$unsent")
		say "piece $node ${piece%.}" >&3
		unsent=${unsent#"${piece%.}"}
	done
	say "result $node $unsent" >&3
}

# consult QUESTION: asks the scheduler, and sets answer.
consult() {
	[ -p "$job.answers" ] || mkfifo "$job.answers" || { recorded='' && fail "cannot write to $work"; }
	{
		outlast_script >&5 2>/dev/null 3>&- 5>&- 7>&- 8<&- &
		lookout=$!
		say "$1 $node" >&3
		until read_message <&5; do :; done
		kill -KILL "$lookout"
		wait "$lookout"
	} 2>/dev/null 5<>"$job.answers"
	[ "$message" != gone ] || exit
	answer=$message
}

# outlast_script: answers in the place of a script that has been killed.
outlast_script() {
	while kill -0 "$$"; do sleep 1 >/dev/null; done
	say gone
}

# answer_job VERTEX TEXT: the scheduler's end of that.
answer_job() {
	say "$2" 1<>"$work/$1.answers"
}

# read_message: sets message to the next line. A signal interrupts read, and may do so
# in the middle of one.
read_message() {
	if IFS= read -r message; then
		message=${fragment-}$message fragment=''
	else
		fragment=${fragment-}$message
		return 1
	fi
}
