# shellcheck shell=sh disable=SC2034,SC2154
# Requests that change the node's system.

# record NAME TEXT: writes a record that must outlast a power cut.
record() {
	mkdir -p "$state" && printf '%s\n' "$2" >"$state/$1" || return
	sync "$state/$1" "$state" 2>/dev/null || :
}

# request_hold SYSTEM: roots a system that is about to arrive. There is one such
# root, and the next activation removes it.
request_hold() {
	mkdir -p "${incoming%/*}" && ln -sfn "$1" "$incoming"
}

# request_build DERIVATION SUBSTITUTE: builds the system here.
request_build() {
	if [ -n "$2" ]; then set -- "$1"; else set -- "$1" --option substitute false; fi
	nix-store --realise --no-gc-warning "$@" >/dev/null
}

# request_profile SYSTEM: sets the profile. Until an activation has installed it,
# the boot loader does not agree with it.
request_profile() {
	record unfinished-boot "$1" && nix-env --profile "$profile" --set "$1" >&2
}

# request_activate SYSTEM ACTION RUN SEEN: starts the activation of RUN unless it
# has started, prints its log after the first SEEN lines, and gives its status.
request_activate() {
	run=$state/runs/$3
	if [ ! -h "$run/owner" ]; then
		start_activation "$1" "$2" || return
	fi
	if is_running "$run"; then
		tail -n "+$(($4 + 1))" -f -s 0.05 --pid="${owner% *}" "$run/log" >&2
	else
		tail -n "+$(($4 + 1))" "$run/log" >&2
	fi
	request_links
	if [ ! -s "$run/status" ]; then
		fact exit lost
		echo "the activation was cut short, and left no exit status" >&2
		return 1
	fi
	read -r status <"$run/status"
	fact exit "$status"
}

# is_running RUN: whether that activation is under way. Sets owner to its process
# id and boot id.
is_running() {
	[ -h "$1/owner" ] && [ ! -s "$1/status" ] && owner=$(readlink "$1/owner") &&
		[ "${owner#* }" = "$boot_id" ] && [ -d "/proc/${owner% *}" ]
}

# start_activation SYSTEM ACTION: starts it apart from this login, which the
# activation may end by restarting sshd or the network.
start_activation() {
	forget_old_runs
	mkdir -p "$state/runs" && (umask 027 && mkdir -p "$run") && : >>"$run/log" || return
	activation_program >"$run/activate.$$" && mv "$run/activate.$$" "$run/activate" || return
	case $2 in switch | boot) record unfinished-boot "$1" || return ;; esac
	case $2 in switch | test) record unfinished-live "$boot_id" || return ;; esac

	set -- /bin/sh "$run/activate" "$1" "$2" "$run" "$state" "$incoming" "$boot_id"
	if [ -d /run/systemd/system ]; then
		systemd-run --quiet --collect --no-ask-password --description="Waggle activation" \
			--setenv=PATH="$PATH" --setenv=LOCALE_ARCHIVE="${LOCALE_ARCHIVE-}" "$@" >&2 || return
	else
		(setsid "$@" >/dev/null 2>&1 &)
	fi
	waited=0
	until [ -h "$run/owner" ]; do
		waited=$((waited + 1))
		if [ "$waited" -gt 3000 ]; then
			echo "the activation did not start" >&2
			return 1
		fi
		sleep 0.01
	done
}

# activation_program: prints the detached program. Making the link "owner" works
# only once, so of two that were started one runs.
activation_program() {
	# shellcheck disable=SC2016
	printf '%s\n' \
		'system=$1 action=$2 run=$3 state=$4 incoming=$5' \
		'ln -sT "$$ $6" "$run/owner" || exit' \
		'"$system/bin/switch-to-configuration" "$action" </dev/null >>"$run/log" 2>&1' \
		'status=$?' \
		'case $status:$action in 0:switch | 0:boot) rm -f "$state/unfinished-boot" "$incoming" ;; esac' \
		'case $status:$action in 0:switch | 0:test) rm -f "$state/unfinished-live" "$incoming" ;; esac' \
		'[ -z "$(tail -c 1 "$run/log")" ] || echo >>"$run/log"' \
		'echo "$status" >"$run/status"'
}

# forget_old_runs: keeps the logs of the last ten activations.
forget_old_runs() {
	# shellcheck disable=SC2012
	ls -t "$state/runs" 2>/dev/null | tail -n +10 | while read -r old; do
		is_running "$state/runs/$old" || rm -rf "${state:?}/runs/$old"
	done
}

# request_reboot BOOT PLAN: reboots, unless that boot is over already.
request_reboot() {
	[ "$boot_id" = "$1" ] || return 0
	[ -z "$2" ] || record rebooted-for "$2 $boot_id" || return
	reboot >&2
}
