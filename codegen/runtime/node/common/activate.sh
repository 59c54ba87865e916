# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Requests that start the detached program, follow it, and speak to it. Each activation has
# a folder under $state/runs.

# take_shared_program TEXT: keeps the start of an activation's program. Requests use it too.
take_shared_program() {
	shared_program=$1
	eval "$shared_program"
}

# take_detached_program TEXT: keeps the rest, which comes with a session's first activation.
take_detached_program() {
	detached_program=$1
}

# set_first_profile: until the activation has installed that system, the boot loader does not agree with it. Nix may
# wait long for a lock of its own, and nothing is activated if the session has ended meanwhile, and the node's lock with it.
set_first_profile() {
	local complaint
	if note_phase profile && prepare_run "$asked_name" && set_marks unfinished-boot "$asked_first_profile"; then
		complaint=$(install_system "$asked_first_profile" 2>&1) && {
			# A shell that has ended still takes signals until it is reaped.
			has_argument "$$" /bin/sh
			return
		}
		printf '%s\n' "$complaint"
	fi
	fact stage unset
	return 1
}

# write_first_record WORDS: an activation's folder is made after its record, and before any change.
write_first_record() {
	[ -z "$1" ] || [ -d "$run" ] || eval "request_record $1" || {
		fact stage unrecorded
		return 1
	}
	umask 022
}

# request_activate HOLDER RECORD FIELD=VALUE...: starts that activation unless it has started, prints the rest of its log, and gives
# its status. It ends early if the activation waits for a key's unit. RECORD may be the quoted arguments of request_record, which comes first.
request_activate() {
	local its_holder its_record unseen chosen awaited_unit
	its_holder=$1 its_record=$2
	shift 2
	reset_activation
	set_activation "$@"
	run=$state/runs/$asked_name unseen=$((asked_seen_lines + 1)) chosen=$asked_system
	resolve "$chosen"
	set_activation "system=${resolved:-$chosen}"
	if [ ! -h "$run/owner" ]; then
		write_first_record "$its_record" || return
		[ -z "$asked_first_profile" ] || set_first_profile || return
		start_activation "$its_holder" || return
	elif [ ! -s "$run/switcher" ] && is_running "$run"; then
		await_file "$run/alarm" 30 "$run/switcher"
	fi
	if [ -z "$asked_room" ]; then
		show_log
	else
		show_log | {
			dd bs=1 count="$asked_room" status=none
			[ "$(($(wc -c)))" = 0 ] || fact cut yes
		}
	fi
	if [ -n "$asked_keys" ] && [ ! -s "$run/status" ] && read -r awaited_unit _ 2>/dev/null <"$run/awaits"; then
		fact awaits "$awaited_unit"
		return 0
	fi
	request_links
	if [ ! -s "$run/status" ]; then
		fact exit lost
		case $asked_action in switch | boot) is_bootable || fact danger "no boot entry can be shown" ;; esac
		echo "the activation was cut short, and left no exit status" >&2
		return 1
	fi
	tell_facts "$run/status"
}

# show_log: prints the log until the activation ends, or waits for a key. Then
# it names the key's unit in $run/awaits.
show_log() {
	local switcher follower key_watcher
	if [ -s "$run/status" ] || ! is_running "$run" || ! read -r switcher <"$run/switcher"; then
		tail -n "+$unseen" "$run/log"
		return
	fi
	exec_follower "$run/log" "$unseen" "$switcher" &
	follower=$! key_watcher=''
	if [ -n "$asked_keys" ]; then
		{ find_awaited_key "$asked_system" "$asked_keys" >"$run/awaits" && kill "$follower"; } >/dev/null 2>&1 &
		key_watcher=$!
	fi
	wait "$follower" 2>/dev/null
	[ -z "$key_watcher" ] || kill "$key_watcher" 2>/dev/null
}

# tell_facts FILE: prints the facts that an activation has left there.
tell_facts() {
	local name value
	while read -r _ name value; do fact "$name" "$value"; done <"$1"
}

# is_running RUN: whether that activation, or its wait for a verdict, is under way.
# Sets owner to its process id and boot id.
is_running() {
	owner=''
	[ -h "$1/owner" ] && [ ! -e "$1/ended" ] && owner=$(readlink "$1/owner") &&
		[ "${owner#* }" = "$boot_id" ] && has_argument "${owner% *}" "$1"
}

choose_run() {
	run=$state/runs/$1
}

# prepare_run NAME: sets run to that activation's folder. When it makes the folder, it
# notes the profile's link, its generations, and the marks that are not set.
prepare_run() {
	local unset_marks each
	choose_run "$1"
	[ ! -s "$run/before" ] || return 0
	forget_old_runs "$state"/runs/*
	need_folder "$state/runs" && { [ -d "$run" ] || mkdir -m 750 "$run"; } || return
	move_old_marks || return
	has_mark unfinished-boot || note_origin || return
	unset_marks=''
	for each in unfinished-boot unfinished-live on-trial; do
		has_mark "$each" || unset_marks="$unset_marks $each"
	done
	set --
	for each in "$profile"-*-link; do
		if is_generation "$each"; then set -- "$@" "$each"; fi
	done
	printf '%s\n' "$(readlink "$profile")" "$*" "$unset_marks" >"$run/before"
}

# start_activation HOLDER: starts it apart from this login, which the activation may end by
# restarting sshd or the network.
start_activation() {
	[ "$asked_action" = dry-activate ] || note_phase activating || return
	prepare_run "$asked_name" && printf '' >>"$run/log" && printf '%s\n' "$1" >"$run/holder" &&
		printf '%s\n' "$shared_program" "$detached_program" >"$run/activate.$$" || return
	find_systems
	# The way back leads to the specialisation that is running.
	if [ -n "$specialisation" ] && [ "$asked_old_system" = "$running" ]; then
		resolve /run/current-system
		set_activation "old_system=$resolved"
	fi
	case $asked_action:$is_wrapped:$chosen in
	dry-activate:*) ;;
	*:yes:* | */specialisation/*)
		# After a test, nothing else keeps that system, without which the one that runs has no name.
		add_root "$roots/waggle-activated" "${chosen%%/specialisation/*}" && ln -sfn "${chosen%%/specialisation/*}" "$state/activated" || return
		;;
	boot:*) ;;
	*) [ ! -h "$state/activated" ] || rm -f "$state/activated" "$roots/waggle-activated" ;;
	esac
	prepare_activation && mark_unfinished "$asked_system" "$asked_action" || return
	set_activation "run=$run" "boot_id=$boot_id" "profile=$profile" "incoming=$incoming" "kept_keys=$replaced_keys" "ignored_units=$ignored_globs"
	with_activation start_apart /bin/sh "$run/activate.$$" || return
	await_file "$run/alarm" 30 "$run/switcher"
	[ -h "$run/owner" ] && return
	echo "the activation did not start" >&2
	return 1
}

# forget_old_runs RUN...: keeps the logs of the last ten activations.
forget_old_runs() {
	local old
	[ $# -ge 10 ] || return 0
	# shellcheck disable=SC2012
	ls -t "$state/runs" | tail -n +10 | while read -r old; do
		is_running "$state/runs/$old" || rm -rf "${state:?}/runs/$old" 2>/dev/null
	done
}

# request_settle NAME reached|keep: tells a waiting activation of a new login, or
# to keep the change. Gives the verdict, which is whichever came first.
request_settle() {
	choose_run "$1"
	if [ "$2" = reached ]; then
		echo yes >"$run/reached" || return
	else
		[ -h "$run/verdict" ] || ln -sn keep "$run/verdict" || [ -h "$run/verdict" ] || return
	fi
	wake_watcher
	fact verdict "$(readlink "$run/verdict")"
}

# wake_watcher: has a waiting activation see what it was told.
wake_watcher() {
	ring "$run/login-alarm"
	[ ! -h "$run/verdict" ] || ring "$run/verdict-alarm"
}

# tell_activations RUN: names the holder of each activation of another run that is under way.
tell_activations() {
	for run in "$state"/runs/*; do
		case $run in */runs/"$1".*) continue ;; esac
		is_running "$run" || continue
		fact busy unlocked
		fact holder "$(cat "$run/holder")"
	done
}
