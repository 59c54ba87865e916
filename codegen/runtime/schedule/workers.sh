# shellcheck shell=sh disable=SC2034,SC2154
# Workers: the processes of one node's job, and the way of their output.

# start_job VERTEX: the process of one node. It outlives its worker, so that
# even a killed worker is reported, and its lock freed.
start_job() {
	ignore_signals
	trap - EXIT PIPE
	# With the reading end closed, a job dies once the script has.
	exec 3>"$work/pipe" 4<&-
	reset_messages
	load_node "$1"
	{
		("${pool}_node")
		# What a user's command has left running may keep this pipe open.
		say "last of $run_id"
	} 2>&1 | relay_lines
	silence_beats
	say "end $1" >&3
}

# relay_lines: logs a worker's lines, and sends them to be printed. A long line goes by
# a file. Only the output of exec keeps its control characters.
relay_lines() {
	long_lines=0 is_last=''
	while [ -z "$is_last" ] && IFS= read -r logged; do
		case $logged in *"last of $run_id") is_last=yes logged=${logged%"last of $run_id"} ;; esac
		[ -z "$is_last" ] || [ -n "$logged" ] || break
		goal_has command || { tame "$logged" && logged=$tamed; }
		say "$logged" >&6
		logged=$node_label$tab$logged
		if [ "${#logged}" -lt 500 ]; then
			say "line $logged" >&3
		else
			long_lines=$((long_lines + 1))
			say "$logged" >"$job.$pool.$long_lines" && say "long $node.$pool.$long_lines" >&3
		fi
	done 6>"$job.log"
}
