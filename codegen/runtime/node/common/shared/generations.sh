# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The links of a profile's generations.

# generation_of LINK: prints its number.
generation_of() {
	set -- "${1%-link}"
	printf '%s\n' "${1##*-}"
}

# is_part_of SYSTEM LINK: whether LINK holds SYSTEM, a wrapper of it, or a system of which it is a specialisation.
is_part_of() {
	local held
	# shellcheck disable=SC3013
	[ ! "$2" -ef "$1" ] || return 0
	(
		set +f
		for held in "$2" "$2"/specialisation/*; do
			# shellcheck disable=SC3013
			if [ "$held" -ef "$1" ] || [ "$held/activate" -ef "$1/activate" ]; then return 0; fi
		done
		return 1
	)
}
