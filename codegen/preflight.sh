# shellcheck shell=sh
# has_tools PROGRAM...: fails, and says why, unless all are on PATH.
has_tools() (
	absent=''
	for tool; do command -v "$tool" >/dev/null 2>&1 || absent="$absent $tool"; done
	[ -n "$absent" ] || exit 0
	echo "error: not found on PATH:$absent" >&2
	echo "hint: install them; Waggle's Nix package brings them, and so does mkDeploy if it is given pkgs" >&2
	exit 2
)
