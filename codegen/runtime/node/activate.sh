# shellcheck shell=sh disable=SC2034,SC2154
# Requests that start detached.sh, follow it, and speak to it. Each activation has
# a folder under $state/runs.

# request_activate NAME SEEN HOLDER SYSTEM ACTION [ARGUMENT...]: starts the
# activation unless it has started, prints its log after the first SEEN lines, and
# gives its status.
request_activate() {
	run=$state/runs/$1 unseen=+$(($2 + 1))
	shift 2
	if [ ! -h "$run/owner" ]; then
		start_activation "$@" || return
	elif [ ! -s "$run/switcher" ] && is_running "$run"; then
		await_file "$run/alarm" 30 "$run/switcher"
	fi
	if [ ! -s "$run/status" ] && is_running "$run" && read -r switcher <"$run/switcher"; then
		tail -n "$unseen" -f -s 0.02 --pid="$switcher" "$run/log" >&2
	else
		tail -n "$unseen" "$run/log" >&2
	fi
	request_links
	if [ ! -s "$run/status" ]; then
		fact exit lost
		echo "the activation was cut short, and left no exit status" >&2
		return 1
	fi
	tell_facts "$run/status"
}

# tell_facts FILE: prints the facts that an activation has left there.
tell_facts() {
	while read -r _ name value; do fact "$name" "$value"; done <"$1"
}

# is_running RUN: whether that activation, or its wait for a verdict, is under way.
# Sets owner to its process id and boot id.
is_running() {
	[ -h "$1/owner" ] && [ ! -e "$1/ended" ] && owner=$(readlink "$1/owner") &&
		[ "${owner#* }" = "$boot_id" ] && grep -qsF "$1" "/proc/${owner% *}/cmdline"
}

# start_activation HOLDER SYSTEM ACTION [ARGUMENT...]: starts it apart from this
# login, which the activation may end by restarting sshd or the network.
start_activation() {
	forget_old_runs "$state"/runs/*
	need_folder "$state/runs" && { [ -d "$run" ] || mkdir -m 750 "$run"; } || return
	printf '' >>"$run/log" && printf '%s\n' "$1" >"$run/holder" && printf '%s\n' "$detached_program" >"$run/activate.$$" || return
	shift
	case $2 in
	switch) record unfinished-boot "$1" unfinished-live "$boot_id" ;;
	boot) record unfinished-boot "$1" ;;
	test) record unfinished-live "$boot_id" ;;
	esac || return

	set -- /bin/sh "$run/activate.$$" "$run" "$boot_id" "$profile" "$incoming" "$@"
	if [ -d /run/systemd/system ]; then
		systemd-run --quiet --collect --no-ask-password --description="Waggle activation" --property=KillMode=process \
			--setenv=PATH="$PATH" --setenv=LOCALE_ARCHIVE="${LOCALE_ARCHIVE-}" "$@" >&2 || return
	else
		setsid "$@" >/dev/null 2>&1 &
	fi
	await_file "$run/alarm" 30 "$run/switcher"
	[ -h "$run/owner" ] && return
	echo "the activation did not start" >&2
	return 1
}

# forget_old_runs RUN...: keeps the logs of the last ten activations.
forget_old_runs() {
	[ $# -ge 10 ] || return 0
	# shellcheck disable=SC2012
	ls -t "$state/runs" | tail -n +10 | while read -r old; do
		is_running "$state/runs/$old" || rm -rf "${state:?}/runs/$old"
	done
}

# request_settle NAME reached|keep: tells a waiting activation of a new login, or
# to keep the change. Gives the verdict, which is whichever came first.
request_settle() {
	run=$state/runs/$1
	if [ "$2" = reached ]; then
		echo yes >"$run/reached" || return
	else
		[ -h "$run/verdict" ] || ln -sT keep "$run/verdict" || [ -h "$run/verdict" ] || return
	fi
	wake_watcher
	fact verdict "$(readlink "$run/verdict")"
}

# wake_watcher: has a waiting activation see what it was told.
wake_watcher() {
	ring "$run/login-alarm"
	[ ! -h "$run/verdict" ] || ring "$run/verdict-alarm"
}

# request_revert NAME: has a waiting activation revert, and gives how that ended.
request_revert() {
	run=$state/runs/$1
	ln -sT revert "$run/verdict" 2>/dev/null
	wake_watcher
	! is_running "$run" || tail -f -s 0.05 --pid="${owner% *}" /dev/null
	[ ! -e "$run/revert-log" ] || cat "$run/revert-log" >&2
	request_links
	if [ -s "$run/reverted" ]; then tell_facts "$run/reverted"; else fact exit lost; fi
}
