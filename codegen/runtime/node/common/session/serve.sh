# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The node's side. A session's shell is sent this program, and then one request
# after another. All output goes to standard output, which keeps it in order. Many
# sessions ask only for the links, so the other requests are a program of their own.

newline='
'

# begin_session MARK PROFILE LINK COMMAND WRAPPED FORWARD UNITS: prepares for requests, whose facts will carry
# MARK. The rest is what the hive says of a profile: its name, where it is, how it is activated, whether
# deploy-rs has wrapped it, whether it only goes forward, and the globs of the units that may fail.
begin_session() {
	PATH=$PATH:/run/wrappers/bin:/run/current-system/sw/bin:/nix/var/nix/profiles/default/bin
	export PATH
	umask 022
	# The shell would tell of each timer that is killed.
	exec 2>/dev/null
	# A variable of this name that came with the login would be exported.
	unset mark
	mark=$1 profile_name=$2 profile_link=$3 hives_command=$4 is_wrapped=$5 is_forward_only=$6 ignored_globs=$7 holds_lock=''
	read_boot_id
	settle_in
}

note_lock_held() {
	holds_lock=yes
}

# fact NAME VALUE: prints a fact, as one line. Only the shell's own commands may be given the
# mark, since any command on the node can print another's arguments.
fact() {
	case $2 in *"$newline"*) set -- "$1" "$(printf %s "$2" | tr '\n' ' ')" ;; esac
	printf '%s %s %s\n' "$mark" "$1" "$2"
}

# fact_for_each NAME: prints a fact for each line of the input. read would take it byte by byte.
fact_for_each() {
	tell_lines "$1" "$(cat)"
}

# tell_lines NAME TEXT: the same for the lines of a text.
tell_lines() {
	local fact_value outer_separators
	outer_separators=$IFS IFS=$newline
	set -f
	for fact_value in $2; do fact "$1" "$fact_value"; done
	set +f
	IFS=$outer_separators
}

# serve REQUEST [ARGUMENT...]: runs a request, whose last fact is its status. A shell
# that holds the lock goes on listening meanwhile.
serve() {
	local request
	request=request_$1
	shift
	# One keeps a descriptor in this shell, and the others read this shell's input.
	if [ "$request" = request_lock ] || [ "$request" = request_receive ]; then
		"$request" "$@"
		fact end "$?"
	elif [ "$request" = request_keys ]; then
		("$request" "$@") 3<&- 9<&-
		fact end "$?"
	elif [ -n "$holds_lock" ]; then
		(
			# A shell has what it starts in the background ignore these.
			trap - INT QUIT
			exec 3<&- 9<&-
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
