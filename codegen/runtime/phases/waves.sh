# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Waves: the deploy goes batch by batch, and a batch must stay well before the next one starts.

# size_waves: their sizes count only the nodes that change, so it looks at all, and then parts them anew.
size_waves() {
	[ -n "$waves$canary" ] && [ "$run_size" -gt 1 ] || return 0
	look_at_all
	run_awk text fields records idle -- "$work/names" >"$work/idle" || refuse "cannot write to $work"
	[ ! -s "$work/idle" ] || select_again
}

# reach_aims: runs the job of each selected node. After a stop, each wave's nodes are recorded as skipped.
reach_aims() {
	local wave waved_count opening
	note_under_way
	wave=1 waved_count=0 opening=$work/first
	while :; do
		if [ "$run_waves" -ne 1 ] && [ -z "$stopping" ]; then
			announce_wave
		fi
		run_pool deploy "$opening"
		[ "$wave" -lt "$run_waves" ] || return 0
		[ -n "$stopping" ] || close_wave
		# The same nodes make the same waves, so that each is soaked before the next.
		if [ -n "$stopping" ] && [ -n "$soak" ]; then set_run retries=all; fi
		wave=$((wave + 1)) opening=$work/$wave.gate
	done
}

announce_wave() {
	say "Wave $wave of $run_waves" >&2
	record_event wave "\"wave\":$wave"
}

# close_wave: stops the run, unless the wave has shown that the next one may start.
close_wave() {
	local wave_nodes canaries counted_nodes waved
	{ read -r wave_nodes && read -r canaries && read -r counted_nodes; } <"$work/$wave.wave" || { stop_starting "cannot read $work" && return; }
	# A hold is no sign that the release is bad.
	for waved in $wave_nodes; do is_held "$waved" || waved_count=$((waved_count + 1)); done
	if [ "$ended_count" -ne "$waved_count" ]; then
		stop_starting "wave $wave is not done"
	elif [ -n "$canaries" ] && are_left_out "$canaries"; then
		stop_starting "every canary is offline or held, so wave $wave has shown nothing"
	elif are_left_out "$counted_nodes"; then
		stop_starting "every node that wave $wave was to change is offline or held, so it has shown nothing"
	elif [ -n "$soak" ]; then
		soak_waves
	fi
	[ -n "$stopping" ] || [ -z "$confirm" ] || is_agreed "Go on with wave $((wave + 1)) of $run_waves?" ||
		stop_starting "wave $((wave + 1)) was not confirmed"
}

# are_left_out VERTICES
are_left_out() {
	for waved in $1; do is_among "$waved" "$offline_nodes" || is_held "$waved" || return 1; done
}

# soak_waves: checks the nodes of every wave so far, in rounds. The last round begins when the time is over.
soak_waves() {
	local soaked soak_deadline is_last_round
	for soaked in $wave_nodes; do
		load_result "$soaked"
		case $result_status in done | unchanged) say "$soaked" >>"$work/soaking" || { stop_starting "cannot write to $work" && return; } ;; esac
	done
	say "Soaking wave $wave for $soak" >&2
	record_event soak "\"wave\":$wave,\"seconds\":$soak_seconds"
	set_deadline "$soak_seconds"
	soak_deadline=$deadline is_last_round=''
	while soak_once && [ -z "$is_last_round" ]; do
		! time_left "$soak_deadline" || pause_soak $((left < 5 ? left : 5))
		time_left "$soak_deadline" || is_last_round=yes
	done
	record_event soaked "\"wave\":$wave"
}

# soak_once: one round. Fails if the run has to stop.
soak_once() {
	local soak_finding
	[ -z "$stopping" ] || return 1
	while read -r soaked; do
		[ ! -e "$work/$soaked.soaked" ] || : >"$work/$soaked.soaked"
	done <"$work/soaking"
	run_pool soak "$work/soaking"
	[ -z "$stopping" ] || return 1
	while read -r soaked; do
		IFS= read -r soak_finding 2>/dev/null <"$work/$soaked.soaked" || soak_finding="the look at it was cut short"
		[ "$soak_finding" != well ] || continue
		stop_starting "wave $wave has not stayed well"
		load_result "$soaked"
		record_sickness "$soak_finding"
	done <"$work/soaking"
	[ -z "$stopping" ]
}

# pause_soak SECONDS: a signal ends the pause.
pause_soak() {
	sleep "$1" >/dev/null 2>&1 &
	wait "$!" || kill -KILL "$!" 2>/dev/null
}

# show_waves: prints them, and what happens between them.
show_waves() {
	[ ! -e "$work/waves" ] || cat "$work/waves"
	if [ -n "$soak" ] && [ "$run_waves" -ne 1 ]; then
		say "Each wave but the last must stay well for $soak."
	fi
	[ -z "$run_note" ] || say "$run_note"
}
