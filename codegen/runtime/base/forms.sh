# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The forms that the values of flags must have. plan/rules.go has what a refusal says.

# is_halt_policy TEXT
is_halt_policy() {
	[ "$1" != never ] || return 0
	set -- "${1#soon,fail=}"
	is_share "$1" || { is_count "$1" && [ "$1" -gt 0 ]; }
}

# is_share TEXT: whether it is one of 1% to 100%.
is_share() {
	case $1 in [1-9]% | [1-9][0-9]% | 100%) ;; *) return 1 ;; esac
}

# are_wave_sizes TEXT: whether each is a count or a share, and larger than the last of its kind.
are_wave_sizes() {
	local unchecked last_count last_share wave_size
	unchecked=$1, last_count=0 last_share=0
	while [ -n "$unchecked" ]; do
		wave_size=${unchecked%%,*} unchecked=${unchecked#*,}
		if is_count "$wave_size" && [ "$wave_size" -gt "$last_count" ] && [ "$last_share" -lt 100 ]; then
			last_count=$wave_size
		elif is_share "$wave_size" && [ "${wave_size%\%}" -gt "$last_share" ]; then
			last_share=${wave_size%\%}
		else
			return 1
		fi
	done
}

# is_duration TEXT
is_duration() {
	case $1 in [1-9]*[smh]) ;; *) return 1 ;; esac
	is_count "${1%?}" && [ "${#1}" -le 5 ]
}

# is_run_id TEXT: whether it could be the start of one.
is_run_id() {
	case $1 in *[!0-9a-f]* | ? | ?? | ???) return 1 ;; esac
}

# is_specialisation TEXT: whether it could be the name of one.
is_specialisation() {
	case $1 in . | .. | */* | *[[:cntrl:]\ ]*) return 1 ;; esac
}
