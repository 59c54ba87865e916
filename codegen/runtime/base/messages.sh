# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Messages: how a job speaks to the scheduler. They go over one pipe, and not by files,
# so a full disk cannot lose a result. A pipe keeps only short writes whole.

reset_messages() {
	fragment='' message=''
}

# consult QUESTION: asks the scheduler, and sets answer.
consult() {
	local script_watcher
	[ -p "$job.answers" ] || mkfifo "$job.answers" || leave_job "cannot write to $work"
	{
		outlast_script >&5 2>/dev/null 3>&- 5>&- 7>&- 8<&- &
		script_watcher=$!
		say "$1 $node" >&3
		until read_message <&5; do :; done
		kill -KILL "$script_watcher"
		wait "$script_watcher"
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
# in the middle of one. BusyBox and mksh then leave the variable as it was.
read_message() {
	message=''
	if IFS= read -r message; then
		message=$fragment$message fragment=''
	else
		fragment=$fragment$message
		return 1
	fi
}

# notify TEXT: shows a line under the node's name, even where its log is not shown.
notify() {
	say "notice $node_label$tab$1" >&3
	return 0
}

# tell_in_pieces KIND TEXT: sends a message of any length.
tell_in_pieces() {
	local unsent piece
	unsent=$2
	while [ "${#unsent}" -gt 400 ]; do
		piece=$(printf '%.400s.' "$unsent")
		say "piece $node ${piece%.}" >&3
		unsent=${unsent#"${piece%.}"}
	done
	say "$1 $node $unsent" >&3
}
