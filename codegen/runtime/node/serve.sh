# shellcheck shell=sh disable=SC2034,SC2154
# The node's side. A request prints facts, as "waggle NAME VALUE", on standard
# output, and its log on standard error.

state=/var/lib/waggle/v1
profile=/nix/var/nix/profiles/system
incoming=/nix/var/nix/gcroots/waggle-incoming

# fact NAME VALUE: prints a fact.
fact() {
	printf 'waggle %s %s\n' "$1" "$2"
}

# serve REQUEST [ARGUMENT...]: runs a request. The last fact is its status, since
# a shell that ran nothing exits 0 too.
serve() {
	PATH=$PATH:/run/wrappers/bin:/run/current-system/sw/bin:/nix/var/nix/profiles/default/bin
	export PATH
	umask 022
	request=$1
	shift
	# The login shell may have left a line unfinished.
	echo
	boot_id=''
	[ "$request" = describe ] || read -r boot_id </proc/sys/kernel/random/boot_id
	if [ "$request" = lock ]; then
		request_lock "$@"
	else
		("request_$request" "$@") </dev/null
	fi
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
