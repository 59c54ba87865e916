# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Links: which systems a node has in place.

# resolve LINK: sets resolved to where LINK leads, or to nothing. For a folder that
# takes no process.
resolve() {
	resolved=''
	if cd -P "$1" 2>/dev/null; then
		resolved=$PWD
	elif [ -e "$1" ]; then
		resolved=$(readlink -f "$1")
	fi
}

# is_generation LINK: whether it is one of the profile's. Those of a profile app-2 begin as those of app do.
is_generation() {
	set -- "$1" "${1#"$profile"-}"
	case ${2%-link} in '' | *[!0-9]*) return 1 ;; esac
	[ -h "$1" ]
}

# name_wrapper LINK [LIKELY]: deploy-rs's wrapper is what the profile holds, but LINK leads to the package
# inside it. Sets resolved to that wrapper, or else to the package. The link LIKELY is tried first.
name_wrapper() {
	local wrapper
	[ -z "$is_wrapped" ] || for wrapper in "${2:-$state/activated}" "$profile" "$profile"-*-link; do
		case $wrapper in "$profile"-*) is_generation "$wrapper" || continue ;; esac
		# shellcheck disable=SC3013
		[ ! "$wrapper/activate" -ef "$1/activate" ] || { resolve "$wrapper" && return; }
	done
	resolve "$1"
}

# request_links: the boot id, the running system and the installed one, and whether units are still to be judged.
request_links() {
	find_systems
	fact boot-id "$boot_id"
	fact running "$running"
	fact profile "$installed"
	[ -z "$specialisation" ] || fact specialisation "$specialisation"
	[ ! -e "$state/on-trial" ] || fact probation open
}
