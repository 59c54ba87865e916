# shellcheck shell=sh disable=SC2034,SC2154
# The node's end of the copy. transport/stream.sh describes the stream.

# request_receive SUBSTITUTE COMPRESSOR PATHS: names those of the paths that the node
# lacks, after it has asked its own caches if SUBSTITUTE is set. If it lacks any, that
# answer is followed by the stream, a second answer, and the end of the session.
request_receive() {
	lacking=$(list_invalid "$3") || return
	if [ -n "$1" ] && [ -n "$lacking" ] && may_have_fetched "$lacking"; then
		lacking=$(list_invalid "$lacking") || return
	fi
	[ -n "$lacking" ] || return 0
	# The greeting takes two words, and each path that is added one more.
	expected=16 unpack=cat
	for path in $lacking; do
		fact lacks "$path"
		expected=$((expected + 8))
	done
	if [ "$2" = zstd ] && command -v zstd >/dev/null; then
		unpack="zstd -q -d -c"
		fact unpacks zstd
	fi
	fact end 0
	[ "$({ $unpack | interleave; } 2>/dev/null | nix-store --serve --write | wc -c)" = "$expected" ]
	fact end "$?"
	exit
}

# list_invalid PATHS: prints those that the store lacks.
list_invalid() {
	printf '%s\n' "$1" | xargs nix-store --check-validity --print-invalid
}

# may_have_fetched PATHS: takes what the node's caches have of them, and fails if
# they certainly had none. Realising a derivation would build it.
may_have_fetched() {
	fetched=$(printf '%s\n' "$1" | grep -v '\.drv$' |
		xargs -r nix-store --realise --ignore-unknown --keep-going --no-gc-warning --max-jobs 0 --option builders '' --option print-missing false) ||
		return 0
	[ -n "$fetched" ]
}

# interleave: turns the stream into commands for "nix-store --serve", each with its
# archive. Nix checks each archive's hash, and holds none of them in memory. It takes
# a head that reads no further than it was told, as GNU's does.
# shellcheck disable=SC2059 # a format is how a shell writes any byte
interleave() {
	LC_ALL=C
	read -r size && manifest=$(head -c "$size") && head -c 16 >/dev/null || return
	for command in $manifest; do
		case $command in
		*:*) printf "${command#*:}" && head -c "${command%%:*}" ;;
		*) printf "$command" ;;
		esac || return
	done
}
