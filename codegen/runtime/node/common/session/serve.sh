# shellcheck shell=sh disable=SC2034,SC2154
# The node's side. A session's shell is sent this program, and then one request
# after another. All output goes to standard output, which keeps it in order. Many
# sessions ask only for the links, so the other requests are a program of their own.

# begin_session MARK PROFILE LINK COMMAND WRAPPED: prepares for requests, whose facts will carry
# MARK, and answers. The rest is what the hive says of a profile: its name, where it is, how it
# is activated, and whether deploy-rs has wrapped it.
begin_session() {
	PATH=$PATH:/run/wrappers/bin:/run/current-system/sw/bin:/nix/var/nix/profiles/default/bin
	export PATH
	umask 022
	# The shell would tell of each timer that is killed.
	exec 2>/dev/null
	mark=$1 profile_name=$2 profile_link=$3 hives_command=$4 is_wrapped=$5 holds_lock=''
	read_boot_id
	settle_in
	fact end 0
}

note_lock_held() {
	holds_lock=yes
}

# fact NAME VALUE: prints a fact.
fact() {
	printf '%s %s %s\n' "$mark" "$1" "$2"
}

# serve REQUEST [ARGUMENT...]: runs a request, whose last fact is its status. A shell
# that holds the lock goes on listening meanwhile.
serve() {
	request=request_$1
	shift
	# One keeps a descriptor in this shell, and the others read this shell's input.
	if [ "$request" = request_lock ] || [ "$request" = request_receive ]; then
		"$request" "$@"
		fact end "$?"
	elif [ "$request" = request_keys ]; then
		("$request" "$@") 9<&-
		fact end "$?"
	elif [ -n "$holds_lock" ]; then
		(
			# A shell has what it starts in the background ignore these.
			trap - INT QUIT
			exec 9<&-
			run_request "$@"
		) &
	else
		run_request "$@"
	fi 2>&1
}

run_request() {
	("$request" "$@") </dev/null
	fact end "$?"
}
