# procps cannot work without /proc, so this reads the lab's own copy. It needs -o, and -p or a list of all.
mac_keywords='' mac_pids='' mac_headed='' mac_status=1

# shellcheck disable=SC2317 # read_options calls it
option() {
	case $1 in
	o) mac_keywords="$mac_keywords $2" ;;
	p) mac_pids="$mac_pids $2" ;;
	A | e | x) mac_pids=$(cd /lab/proc && echo [0-9]*) ;;
	esac
}

# look PID: sets the facts about a process, or fails if there is none.
look() {
	{ read -r mac_stat <"/lab/proc/$1/stat"; } 2>/dev/null || return
	# shellcheck disable=SC2086 # the fields after the name
	set -- ${mac_stat##*) }
	mac_state=$1 mac_parent=$2 mac_group=$3 mac_ticks=${20}
	[ "$mac_state" != D ] || mac_state=U
	[ "$4" != "${mac_stat%% *}" ] || mac_state=${mac_state}s
}

# command_of PID: prints the command line, without the lab's way of starting sh.
command_of() {
	case $mac_state in
	Z*) printf '<defunct>' ;;
	*) /lab/sw/bin/tr '\0\n' '  ' <"/lab/proc/$1/cmdline" | /lab/sw/bin/sed 's|^/lab/posix/sh -O xpg_echo|/bin/sh|; s/ $//' ;;
	esac
}

# started: prints when the process began. Counting from the boot's file gives the same second every time.
started() {
	set -- "$mac_ticks"
	look 1
	set -- $(($(/lab/sw/bin/stat -c %Y /lab/control/boot_id) + ($1 - mac_ticks) / 100))
	printf '%-28s' "$(LC_ALL=C /lab/sw/bin/date -d "@$1" +%c)"
}

# row PID: prints a process's line.
row() {
	mac_line=
	for mac_keyword in $mac_keywords; do
		case ${mac_keyword%=} in
		pid) mac_value=$(printf %5d "$1") ;;
		ppid) mac_value=$(printf %5d "$mac_parent") ;;
		pgid) mac_value=$(printf %5d "$mac_group") ;;
		uid) mac_value=$(printf %5d "$(/lab/sw/bin/stat -c %u "/lab/proc/$1")") ;;
		stat | state) mac_value=$(printf %-4s "$mac_state") ;;
		lstart) mac_value=$(started) ;;
		command | args) mac_value=$(command_of "$1") ;;
		esac
		mac_line="$mac_line $mac_value"
	done
	printf '%s\n' "${mac_line# }"
}

read_options "$@"
if [ $# != "${mac_taken:?}" ] || [ -z "$mac_keywords" ] || [ -z "$mac_pids" ]; then
	fail "the lab's stand-in needs -o, and -p or -A"
fi
set -f
IFS=' ,'
for mac_keyword in $mac_keywords; do
	case ${mac_keyword%=} in
	pid | ppid | pgid | uid | stat | state | lstart | command | args) ;;
	*) fail "$mac_keyword: keyword not found (on macOS, or only in the lab's stand-in)" ;;
	esac
	case $mac_keyword in *=) ;; *) mac_headed="$mac_headed $mac_keyword" ;; esac
done
[ -z "$mac_headed" ] || printf '%s\n' "$mac_headed" | /lab/sw/bin/tr '[:lower:]' '[:upper:]'
for mac_pid in $mac_pids; do
	case $mac_pid in *[!0-9]*) fail "Invalid process id: $mac_pid" ;; esac
	look "$mac_pid" && row "$mac_pid" && mac_status=0
done
exit "$mac_status"
