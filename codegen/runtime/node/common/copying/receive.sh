# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The node's end of the copy. transport/stream.sh describes the stream.

# request_receive SUBSTITUTE COMPRESSOR PATHS HOLD STORE: names those of the paths that the node
# lacks, after it has asked its own caches if SUBSTITUTE is set. If it lacks any, that answer
# is followed by the stream and a second answer. HOLD is a system to root first, and STORE its site's.
request_receive() {
	local lock_words
	lock_words=''
	[ -z "$4" ] || request_root "$4" || return
	# A root on the system protects none of its parts until the last has arrived.
	with_pins "$3" "$1" receive_paths "$@" && note_received "$4" || return
	[ -z "$lock_words" ] || ! eval "request_lock $lock_words" || fact locked yes
}

receive_paths() {
	local lacking path expected codec
	lacking=$(list_lacking "$3") || return
	[ -n "$lacking" ] || return 0
	# The greeting takes two words, and each path that is added one more.
	expected=16 codec=''
	for path in $lacking; do
		fact lacks "$path"
		expected=$((expected + 8))
	done
	if [ "$2" = zstd ] && command -v zstd >/dev/null; then
		codec=zstd
		fact unpacks zstd
	fi
	fact end 0
	IFS= read -r lock_words && { [ "$(take_stream "$5" 7>&1 | tr -d ' ')" = "$expected" ]; } 4>&1 && return
	# What is left of the stream must not be read as commands.
	fact end 1
	exit
}

# list_lacking PATHS: as list_invalid, for the pinned paths. If as many are on the disk as Nix has just
# called valid, it need not be started again.
list_lacking() {
	local wanted_path on_disk
	on_disk=0
	for wanted_path in $1; do
		if [ -e "$wanted_path" ] || [ -h "$wanted_path" ]; then on_disk=$((on_disk + 1)); fi
	done
	if [ "$on_disk" != "$valid_pins" ]; then
		list_invalid "$1"
		return
	fi
	for wanted_path in $1; do
		if [ ! -e "$wanted_path" ] && [ ! -h "$wanted_path" ]; then printf '%s\n' "$wanted_path"; fi
	done
}

# take_stream STORE: adds the stream's paths to the store, and prints the size of Nix's answers.
# Nix checks each archive against the deployer's hash, wherever its bytes came from. If STORE is
# also a substituter, Nix has just noted that it lacks these paths, and must not go by that.
take_stream() {
	local base_query site_patience site_query scratch
	LC_ALL=C
	set -f
	read -r base_query && read -r site_patience site_query || return
	{ with_archives "$base_query" unpack_slices nix-store || echo "it is not whole" >&7; } |
		with_archives "$site_query" interleave run_for "$site_patience" env NIX_SSHOPTS="-o BatchMode=yes -o ConnectTimeout=10" \
			nix-store --store "$1" --option narinfo-cache-negative-ttl 0 |
		nix-store --serve --write | wc -c
}

# with_archives QUERY FUNCTION NIX-STORE...: runs FUNCTION with a store's answers to QUERY,
# if there is one, on descriptor 6, and a folder of its own in scratch. They come by a named pipe,
# as bash 5.2 may crash on copying descriptor 0 when its script comes from there.
with_archives() {
	local query reader format was_read
	query=$1 reader=$2 scratch=''
	shift 2
	[ -n "$query" ] || {
		"$reader" 2>/dev/null; return
	}
	scratch=$(mktemp -d) || return
	# shellcheck disable=SC2059 # a format is how a shell writes any byte
	mkfifo "$scratch/archives" && {
		{ for format in $query; do printf "$format"; done 2>/dev/null | "$@" --serve; } >"$scratch/archives" 4>&- 7>&- &
		{ take_bytes 16 <&6 >/dev/null && "$reader" 2>/dev/null; } 6<"$scratch/archives"
	}
	was_read=$?
	rm -rf "$scratch"
	return "$was_read"
}

# unpack_slices: prints what the slices stand for.
unpack_slices() {
	local base_bytes packed
	while read -r base_bytes packed && [ "$base_bytes" != end ]; do
		case $codec:$base_bytes in
		:*) take_bytes "$packed" ;;
		*:0) take_bytes "$packed" | zstd -q -d -c ;;
		*:-*) take_bytes "${base_bytes#-}" <&6 >/dev/null && take_bytes "$packed" | zstd -q -d -c ;;
		*) take_bytes "$base_bytes" <&6 >"$scratch/base" && take_bytes "$packed" | zstd -q -d -c --patch-from="$scratch/base" ;;
		esac || break
	done
	[ "$base_bytes" = end ]
}

# interleave: turns the manifest and the archives into commands for "nix-store --serve", each
# with its archive. None is held in memory.
# shellcheck disable=SC2059 # a format is how a shell writes any byte
interleave() {
	local size total manifest command
	read -r size total && manifest=$(take_bytes "$size") && take_bytes 16 >/dev/null || return
	begin_progress "$total"
	for command in $manifest; do
		size=${command%%:*}
		case $command in
		@*) printf "${command#*:}" && pass_archive "${size#@}" yes ;;
		*:*) printf "${command#*:}" && pass_archive "$size" '' ;;
		*) printf "$command" ;;
		esac || return
	done
}

# pass_archive SIZE FROM-SITE: prints so many bytes of the input, or of the site's archives.
pass_archive() {
	local unpassed piece
	unpassed=$1
	while [ "$unpassed" -gt 0 ]; do
		piece=$((unpassed < 2097152 ? unpassed : 2097152)) unpassed=$((unpassed - piece))
		if [ -n "$2" ]; then take_bytes "$piece" <&6; else take_bytes "$piece"; fi || return
		tell_progress "$piece" >&4
	done
}
