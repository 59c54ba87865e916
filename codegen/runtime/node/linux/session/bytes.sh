# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Reading a session's input on Linux.

# take_bytes COUNT: prints so many bytes of the input, and reads no further.
take_bytes() {
	head -c "$1"
}
