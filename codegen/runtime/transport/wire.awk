# The protocol of "nix-store --serve", version 2.5, which every Nix from 2.8 speaks.
# Not every awk can print a NUL, so these functions give formats for printf.
#
# All is in words of eight bytes. A number is one word, lowest byte first. A text
# is its length, and then its bytes, filled up to whole words.

function wire_number(number,    format, at) {
	for (at = 0; at < 8; at++) {
		format = format sprintf("\\%03o", number % 256)
		number = int(number / 256)
	}
	return format
}

# wire_path(path): a store path holds no character that printf reads.
function wire_path(path) {
	return wire_number(length(path)) path substr(wire_number(0), 1, 4 * ((8 - length(path) % 8) % 8))
}

# wire_greeting(): the client's magic number, and the version.
function wire_greeting() {
	return wire_number(957128171) wire_number(517)
}

# wire_dump(path): the command that asks for its archive.
function wire_dump(path) {
	return wire_number(3) wire_path(path)
}
