# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The generations of the profile.

# tell_generation SYSTEM: the profile's generation, and those that hold SYSTEM.
tell_generation() {
	local link
	fact generation "$(readlink "$profile")"
	for link in "$profile"-*-link; do
		is_generation "$link" || continue
		# shellcheck disable=SC3013
		[ ! "$link" -ef "$1" ] || fact held-by "${link##*/}"
	done
}

# find_generation: sets generation to the highest number that the profile has.
find_generation() {
	local link
	generation=0
	for link in "$profile"-*-link; do
		is_generation "$link" || continue
		link=${link%-link}
		[ "${link##*-}" -le "$generation" ] || generation=${link##*-}
	done
}

# tell_generations: the number of each, when it was made, and its system.
tell_generations() {
	local link
	for link in "$profile"-*-link; do
		if is_generation "$link"; then set -- "$@" "$link"; fi
	done
	[ $# -eq 0 ] || describe_links "$@" | sed -n "s/^.*-\([0-9][0-9]*\)-link \([0-9][0-9]* \)/\1 \2/p" | fact_for_each made
}
