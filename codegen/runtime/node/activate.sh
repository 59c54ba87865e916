# shellcheck shell=sh disable=SC2034,SC2154
# Requests that start detached.sh, follow it, and speak to it. Each activation has
# a folder under $state/runs.

# request_activate NAME SEEN PROGRAM HOLDER SYSTEM ACTION [ARGUMENT...]: starts the
# activation unless it has started, prints its log after the first SEEN lines, and
# gives its status.
request_activate() {
	run=$state/runs/$1 unseen=+$(($2 + 1))
	shift 2
	if [ ! -h "$run/owner" ]; then
		start_activation "$@" || return
	fi
	await_file -s "$run/switcher" || :
	if is_running "$run" && [ ! -s "$run/status" ] && read -r switcher <"$run/switcher"; then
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
	cat "$run/status"
}

# is_running RUN: whether that activation, or its wait for a verdict, is under way.
# Sets owner to its process id and boot id.
is_running() {
	[ -h "$1/owner" ] && [ ! -e "$1/ended" ] && owner=$(readlink "$1/owner") &&
		[ "${owner#* }" = "$boot_id" ] && grep -qsF "$1" "/proc/${owner% *}/cmdline"
}

# start_activation PROGRAM HOLDER SYSTEM ACTION [ARGUMENT...]: starts it apart from
# this login, which the activation may end by restarting sshd or the network.
start_activation() {
	forget_old_runs
	mkdir -p "$state/runs" && (umask 027 && mkdir -p "$run") && : >>"$run/log" || return
	printf '%s\n' "$2" >"$run/holder" && printf '%s\n' "$1" >"$run/activate.$$" &&
		mv "$run/activate.$$" "$run/activate" || return
	shift 2
	case $2 in switch | boot) record unfinished-boot "$1" || return ;; esac
	case $2 in switch | test) record unfinished-live "$boot_id" || return ;; esac

	set -- /bin/sh "$run/activate" "$run" "$boot_id" "$profile" "$incoming" "$@"
	if [ -d /run/systemd/system ]; then
		systemd-run --quiet --collect --no-ask-password --description="Waggle activation" --property=KillMode=process \
			--setenv=PATH="$PATH" --setenv=LOCALE_ARCHIVE="${LOCALE_ARCHIVE-}" "$@" >&2 || return
	else
		(setsid "$@" >/dev/null 2>&1 &)
	fi
	await_file -h "$run/owner" && return
	echo "the activation did not start" >&2
	return 1
}

# await_file TEST FILE: waits up to half a minute for FILE to pass that test.
await_file() {
	waited=0
	until test "$1" "$2"; do
		waited=$((waited + 1))
		[ "$waited" -le 3000 ] && { [ ! -h "$run/owner" ] || is_running "$run" || test "$1" "$2"; } || return
		sleep 0.01
	done
}

# forget_old_runs: keeps the logs of the last ten activations.
forget_old_runs() {
	# shellcheck disable=SC2012
	ls -t "$state/runs" 2>/dev/null | tail -n +10 | while read -r old; do
		is_running "$state/runs/$old" || rm -rf "${state:?}/runs/$old"
	done
}

# request_settle NAME reached|keep: tells a waiting activation of a new login, or
# to keep the change. Gives the verdict, which is whichever came first.
request_settle() {
	run=$state/runs/$1
	if [ "$2" = reached ]; then
		: >"$run/reached" || return
	else
		[ -h "$run/verdict" ] || ln -sT keep "$run/verdict" || [ -h "$run/verdict" ] || return
	fi
	fact verdict "$(readlink "$run/verdict")"
}

# request_revert NAME: has a waiting activation revert, and gives how that ended.
request_revert() {
	run=$state/runs/$1
	ln -sT revert "$run/verdict" 2>/dev/null
	! is_running "$run" || tail -f -s 0.05 --pid="${owner% *}" /dev/null
	[ ! -e "$run/revert-log" ] || cat "$run/revert-log" >&2
	request_links
	if [ -s "$run/reverted" ]; then cat "$run/reverted"; else fact exit lost; fi
}
