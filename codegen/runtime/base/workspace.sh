# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The workspace: the private folder of a run. workspace.md lists its files.

# need_tools TOOL...: refuses unless all are on PATH.
need_tools() {
	local absent tool
	absent=''
	for tool; do
		command -v "$tool" >/dev/null 2>&1 || absent="$absent $tool"
	done
	[ -z "$absent" ] || refuse "not found on PATH:$absent" "this script needs POSIX utilities, OpenSSH's client and Nix"
}

reset_workspace() {
	work=''
}

# open_workspace: sets work to a new private folder, run_id to a name for this
# run, and shield, compressor, checksummer, at_terminal and the pauses to what this machine offers.
#
# It also sets line_mark, which tells Waggle's own lines from the output of commands. No command
# may be able to print that, so it is never put in a file, an argument list or the environment.
open_workspace() {
	local random_digits parent
	random_digits=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
	[ -n "$random_digits" ] || refuse "cannot read /dev/urandom"
	run_id=${random_digits%????????????????}
	line_mark=mark-${random_digits#"$run_id"}

	# Sockets live here, and their paths are short, and pass unquoted through
	# ssh's own expansions.
	parent=${TMPDIR:-/tmp}
	case $parent in [!/]* | *[!A-Za-z0-9_./-]*) parent=/tmp ;; esac
	[ "${#parent}" -le 32 ] && [ -d "$parent" ] || parent=/tmp
	mkdir -m 700 "$parent/waggle.$run_id" || refuse "cannot make a folder in $parent" "set TMPDIR to a short path that you can write to"
	work=$parent/waggle.$run_id

	{ unpack_programs "$work" && mkfifo "$work/pipe" "$work/life"; } || refuse "cannot write to $work"

	# Ctrl-C reaches the whole process group, and ssh and Nix die of it even
	# when it is ignored.
	shield=''
	! command -v setsid >/dev/null 2>&1 || shield=setsid
	compressor='' at_terminal='' checksummer=sha256sum
	# macOS has only this one.
	command -v sha256sum >/dev/null 2>&1 || checksummer="shasum -a 256"
	if [ -n "$compress" ] && command -v zstd >/dev/null 2>&1; then
		compressor=zstd
	fi
	if [ -t 0 ] || [ -t 2 ]; then at_terminal=yes; fi
	short_pause=1 probe_pause=1
	! sleep 0.001 2>/dev/null || short_pause=0.05 probe_pause=0.3
	# A jump host's connection takes three descriptors for each node behind it.
	# shellcheck disable=SC3045
	ulimit -n 10240 2>/dev/null || ulimit -n "$(ulimit -H -n 2>/dev/null)" 2>/dev/null || :
}

# has_room_to_write: whether the workspace can take a new file.
has_room_to_write() {
	say yes 2>/dev/null >"$job.room" && rm -f "$job.room"
}

# run_awk PROGRAM... -- [FILE...]: runs those awk programs as one.
run_awk() {
	local programs
	programs=''
	while [ "$1" != -- ]; do
		programs="$programs -f $work/$1.awk"
		shift
	done
	shift
	# shellcheck disable=SC2086 # the workspace's path is plain
	WAGGLE_WORK=$work WAGGLE_RUN=$run_id awk $programs "$@"
}
