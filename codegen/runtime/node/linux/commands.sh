# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Running and following commands on Linux.

# read_clock: sets clock to whole seconds that never go back. A small number means that the boot is new.
read_clock() {
	IFS=. read -r clock _ </proc/uptime
}

# read_uptime: sets uptime to the same, as exactly as can be had.
read_uptime() {
	read -r uptime _ </proc/uptime
}

# drop_nuls: passes the input on as it comes, without them.
drop_nuls() {
	stdbuf -o0 tr -d '\000'
}

# run_for SECONDS COMMAND...: gives 124 if the command had to be stopped.
run_for() {
	timeout -k 2 "$@"
}

# detach WORD...: starts a command that outlives the login.
detach() {
	setsid "$@" >/dev/null 2>&1 &
}

# has_argument PROCESS TEXT
has_argument() {
	grep -qsF "$2" "/proc/$1/cmdline"
}

# exec_follower FILE LINE PROCESS: prints the file from that line on, until the process has ended.
exec_follower() {
	exec tail -n "+$2" -f -s 0.02 --pid="$3" "$1"
}

# await_process PROCESS SECONDS: waits that long for its end, or for ever if SECONDS is 0.
await_process() {
	timeout "$2" tail -f -s 0.05 --pid="$1" /dev/null
}
