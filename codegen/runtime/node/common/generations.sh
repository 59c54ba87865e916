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
