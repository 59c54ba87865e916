# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Reading a session's input on macOS. linux/session/bytes.sh describes the function.

# BSD's head reads ahead. dd does not, but a pipe may give it short blocks.
take_bytes() {
	[ "$1" -lt 65536 ] || dd bs=65536 count=$(($1 / 65536)) iflag=fullblock status=none || return
	[ $(($1 % 65536)) -eq 0 ] || dd bs=$(($1 % 65536)) count=1 iflag=fullblock status=none
}
