# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Keeping paths from the garbage collector. Below min-free, Nix collects garbage whenever it
# adds or realises a path, so nothing that is needed may be without a root even for a moment.

# add_root LINK PATH: roots the path, from the moment at which the store has it.
add_root() {
	# shellcheck disable=SC3013
	[ ! "$1" -ef "$2" ] || return 0
	need_folder "${1%/*}" || return
	case $1 in
	/nix/var/nix/gcroots/* | /nix/var/nix/profiles/*) ;;
	*) [ -h "$1" ] || announce_root "$1" "$2" || return ;;
	esac
	ln -sfn "$2" "$1"
}

# announce_root LINK PATH: tells Nix of a root outside its own folders, as a user's are. Nix
# takes only a valid path for that, so an empty file stands in for one that is still to come.
announce_root() {
	local announced
	announced=$2
	if [ ! -d "$2" ] || ! nix-store --check-validity "$2" 2>/dev/null; then
		: >"$state/empty" && announced=$(nix-store --add "$state/empty") || return
	fi
	with_pins "$announced" '' nix-store --realise "$announced" --add-root "$1" --indirect >/dev/null
}

# set_roots FOLDER PATH...: makes those the only paths that are rooted there.
set_roots() {
	local roots_folder rooted root_link
	roots_folder=$1
	shift
	for rooted; do add_root "$roots_folder/${rooted##*/}" "$rooted" || return; done
	for root_link in "$roots_folder"/*; do
		case "$* " in
		*"/${root_link##*/} "*) ;;
		*) [ ! -h "$root_link" ] || rm -f "$root_link" || return ;;
		esac
	done
}

# with_pins PATHS SUBSTITUTE COMMAND...: runs the command while the paths have temporary roots. Those
# need no rights, and hold for paths that arrive later. They last as long as the Nix process that has
# made them, which waits for more commands on descriptor 8. If SUBSTITUTE is set, that process first
# takes what the node's caches have. Sets valid_pins to how many of the paths are valid then.
with_pins() {
	local pinned substitutes pipes
	pinned=$1 substitutes=${2:+1} valid_pins=''
	shift 2
	if ! pipes=$(mktemp -d 2>/dev/null) || ! mkfifo "$pipes/query" "$pipes/answer"; then
		# A node with no room in /tmp can still be deployed to.
		"$@"
		return
	fi
	# Without fallback, a cache that does not answer would end the process, and its roots.
	nix-store --serve --write --option fallback true --option keep-going true <"$pipes/query" >"$pipes/answer" &
	{
		rm -rf "$pipes"
		# shellcheck disable=SC2086 # store paths
		(print_pin_query "${substitutes:-0}" $pinned) >&8 2>/dev/null
		# The greeting takes two words. The answer begins once the roots are made, with a count.
		valid_pins=$(od -An -v -N20 -tu4 <&3)
		valid_pins=${valid_pins##* }
		# Nix would complain if the rest found no reader.
		cat <&3 >/dev/null 8>&- &
		"$@"
	} 8>"$pipes/query" 3<"$pipes/answer"
}

# print_pin_query 0|1 PATH...: greets "nix-store --serve", and asks it to lock the paths, to substitute
# or not, and to name the valid ones. transport/wire.awk describes the protocol.
print_pin_query() {
	local query_word pin padding
	for query_word in 957128171 517 1 1 "$1" $(($# - 1)); do print_word "$query_word"; done
	shift
	for pin; do
		print_word "${#pin}"
		padding=''
		while [ $(((${#pin} + ${#padding} / 2) % 8)) -ne 0 ]; do padding="$padding\\0"; done
		# shellcheck disable=SC2059 # a format is how a shell writes any byte
		printf "%s$padding" "$pin"
	done
}

# print_word NUMBER: eight bytes, the lowest first.
print_word() {
	local word_format bit
	word_format=''
	for bit in 0 8 16 24; do
		word_format="$word_format\\$(($1 >> bit >> 6 & 3))$(($1 >> bit >> 3 & 7))$(($1 >> bit & 7))"
	done
	# shellcheck disable=SC2059
	printf "$word_format\\0\\0\\0\\0"
}
