# Reads the store's descriptions of paths, as od prints them in octal, and prints
# the stream's manifest: its size on one line, and then a line SIZE:FORMAT for each
# archive. FORMAT is the command that adds the SIZE bytes which follow it to a store.
# The first line after the size is the greeting, and has no SIZE.

BEGIN { OFS = "\\" }

NF {
	$1 = $1
	for (bytes = bytes "\\" $0; length(bytes) >= 32; bytes = substr(bytes, 33))
		word[++words] = substr(bytes, 1, 32)
}

END {
	size = length(wire_greeting()) + 1
	# The store's own greeting takes two words, and each description ends in an empty text.
	for (taken = 2; taken < words; taken++) {
		line[++lines] = take_description()
		size += length(line[lines]) + 1
	}
	print size "\n" wire_greeting()
	for (at = 1; at <= lines; at++)
		print line[at]
}

function take_description(    path, deriver, references, size, hash, address, signatures) {
	path = take_text()
	deriver = take_text()
	references = take_list()
	# The size of a download comes first.
	size = word[taken += 2]
	hash = take_text()
	address = take_text()
	signatures = take_list()
	# The zeros stand for no time of registration, and for a path that was built elsewhere.
	return sprintf("%.0f:", number_in(size)) wire_number(9) path deriver hash references wire_number(0) size wire_number(0) signatures address
}

function take_text(    format, left) {
	for (left = number_in(format = word[++taken]); left > 0 && taken < words; left -= 8)
		format = format word[++taken]
	return format
}

function take_list(    format, left) {
	for (left = number_in(format = word[++taken]); left > 0 && taken < words; left--)
		format = format take_text()
	return format
}

function number_in(format,    number, at) {
	for (at = 30; at > 0; at -= 4)
		number = number * 256 + substr(format, at, 1) * 64 + substr(format, at + 1, 1) * 8 + substr(format, at + 2, 1)
	return number
}
