# shellcheck shell=sh disable=SC2034,SC2154
# The node's side. A session's shell is sent this program, and then one request
# after another. All output goes to standard error, where a login shell's own
# chatter does not.

state=/var/lib/waggle/v1
profile=/nix/var/nix/profiles/system
incoming=/nix/var/nix/gcroots/waggle-incoming

# begin_session MARK: prepares for requests, whose facts will carry MARK.
begin_session() {
	PATH=$PATH:/run/wrappers/bin:/run/current-system/sw/bin:/nix/var/nix/profiles/default/bin
	export PATH
	umask 022
	mark=$1 watchdog='' boot_id=''
	read -r boot_id </proc/sys/kernel/random/boot_id
}

# fact NAME VALUE: prints a fact.
fact() {
	printf '%s %s %s\n' "$mark" "$1" "$2"
}

# tell_facts FILE: prints the facts that an activation has left there.
tell_facts() {
	while read -r _ name value; do fact "$name" "$value"; done <"$1"
}

# serve REQUEST [ARGUMENT...]: runs a request, whose last fact is its status. A shell
# that holds the lock goes on listening meanwhile.
serve() {
	request=request_$1
	shift
	if [ "$request" = request_lock ]; then
		request_lock "$@"
		fact end "$?"
	elif [ -n "$watchdog" ]; then
		(exec 9<&- && run_request "$@") &
	else
		run_request "$@"
	fi >&2
}

run_request() {
	("$request" "$@") </dev/null
	fact end "$?"
}

# request_run WORD...: runs the words as one shell command, as ssh would.
request_run() {
	/bin/sh -c "$*" >&2
}

# request_check SECONDS COMMAND...: runs a health check or a hook, for that long.
request_check() {
	timeout -k 2 "$@" >&2
	status=$?
	[ "$status" != 124 ] || echo "it was stopped after $1 s" >&2
	return "$status"
}
