# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Workers: the processes of one node's job, and the way of their output.

# start_job VERTEX: the process of one node. It outlives its worker, so that
# even a killed worker is reported, and its lock freed.
start_job() {
	ignore_signals
	trap - EXIT PIPE
	# With the reading end closed, a job dies once the script has.
	exec 3>"$work/pipe" 4<&- 9<&-
	say "born $1" >&3
	reset_messages
	load_node "$1"
	say yes 2>/dev/null >"$job.busy"
	{
		("${run_pool}_node")
		# What a user's command has left running may keep this pipe open.
		say "last of $line_mark"
	} 2>&1 | relay_lines
	silence_beats
	true >"$job.busy"
	say "end $1" >&3
}

# relay_lines: logs a worker's lines, and sends them to be printed. A long line goes by
# a file. Only the output of exec keeps its control characters.
relay_lines() {
	local long_lines is_last logged_kib logged
	long_lines=0 is_last='' logged_kib=0
	while [ -z "$is_last" ] && IFS= read -r logged; do
		case $logged in *"last of $line_mark") is_last=yes logged=${logged%"last of $line_mark"} ;; esac
		if [ -n "$is_last" ] && [ -z "$logged" ]; then
			break
		fi
		case $logged in "$line_mark "*) relay_note "${logged#* }" && continue ;; esac
		[ -n "$run_raw" ] || { make_printable "$logged" && logged=$printable; }
		say "$logged" >&6
		logged=$node_label$tab$logged
		if [ "${#logged}" -lt 500 ]; then
			say "line $logged" >&3
		else
			long_lines=$((long_lines + 1))
			say "$logged" >"$job.$run_pool.$long_lines" && say "long $node.$run_pool.$long_lines" >&3
		fi
	done 6>"$job.log"
}

# relay_note TEXT: passes on a copy's progress, or a batch of lines. The log takes 256 MiB of those.
relay_note() {
	case ${1#* } in '' | *[!0-9.\ ]*) return 1 ;; esac
	# shellcheck disable=SC2086 # numbers
	set -- $1
	case $1:$# in
	progress:4) say "progress $node $2 $3 $4" >&3 ;;
	batch:3)
		[ "$logged_kib" -gt 262144 ] || {
			cat "$job.batch$2" >&6 2>/dev/null
			logged_kib=$((logged_kib + $3))
		}
		say "batch $node.batch$2" >&3
		;;
	esac
}
