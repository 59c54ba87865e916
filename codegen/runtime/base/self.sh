# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The deployer itself, and what the nodes' histories say of its run.

# know_self: sets own_boot, by which this machine is known among the nodes, holder to what another
# deploy is told of this one, and history_fields to the run's own part of a line in a history.
know_self() {
	local author began began_day began_time fraction
	own_boot=''
	[ ! -r /proc/sys/kernel/random/boot_id ] || read -r own_boot </proc/sys/kernel/random/boot_id
	flatten "${USER:-$(id -un 2>/dev/null || id -u)}@$(uname -n)"
	author=$flat began=$(date -u '+%Y-%m-%dT%H:%M:%S.%N')
	began_day=${began%T*} began_time=${began#*T} fraction=${began#*.}
	holder="$author, process $$, since $began_day ${began_time%.*} UTC"
	case $fraction in [0-9][0-9][0-9]*) fraction=${fraction%"${fraction#???}"} ;; *) fraction=000 ;; esac
	read_stopwatch
	join_fields "time=${began%.*}.${fraction}Z" "by=$author" "started=$stopwatch"
	history_fields=$record_line
}

# describe_run FIELD=VALUE...: adds to those.
describe_run() {
	join_fields "$@"
	history_fields=$history_fields$tab$record_line
}
