# Reads the store's descriptions of the paths in the file that the variable paths names, as
# od prints them in octal. Prints "0 KIB BYTES" for their total, and then "RANK PATH SIZE FORMAT"
# for each. FORMAT is the command that adds the SIZE bytes which follow it to a store.
#
# Sorted, the lines still have each path after those that it refers to, and in an order that
# other paths do not disturb. Small paths that no large one needs come last: most of them
# are one node's own settings, and would keep nodes from sharing slices.

BEGIN { OFS = "\\" }

NF {
	$1 = $1
	for (bytes = bytes "\\" $0; length(bytes) >= 32; bytes = substr(bytes, 33))
		word[++words] = substr(bytes, 1, 32)
}

END {
	# The store's own greeting takes two words, and each description ends in an empty text.
	for (taken = 2; taken < words; taken++)
		take_description(++count)
	for (at = count; at > 0; at--) {
		total += size_of[at]
		if (size_of[at] >= 32768 || at in is_early) {
			is_early[at]
			for (k = split(needs[at], needed, " "); k > 0; k--)
				is_early[needed[k]]
		}
	}
	printf "0 %d %.0f\n", total / 1024, total
	for (at = 1; at <= count && (getline path < paths) > 0; at++)
		printf "%d.%07d %s %.0f %s\n", (at in is_early ? 1 : 2), depth[at], path, size_of[at], command[at]
	exit (at <= count || (getline path < paths) > 0)
}

function take_description(at,    path, deriver, references, size, hash, address, signatures) {
	path = take_text()
	deriver = take_text()
	references = take_list(at)
	number_of[path] = at
	# The size of a download comes first.
	size = word[taken += 2]
	hash = take_text()
	address = take_text()
	signatures = take_list(0)
	size_of[at] = number_in(size)
	# The zeros stand for no time of registration, and for a path that was built elsewhere.
	command[at] = wire_number(9) path deriver hash references wire_number(0) size wire_number(0) signatures address
}

function take_text(    format, left) {
	for (left = number_in(format = word[++taken]); left > 0 && taken < words; left -= 8)
		format = format word[++taken]
	return format
}

# take_list(referrer): if that is a path's number, the list is of its references.
function take_list(referrer,    format, left, text) {
	for (left = number_in(format = word[++taken]); left > 0 && taken < words; left--) {
		text = take_text()
		format = format text
		if (!referrer || !(text in number_of))
			continue
		needs[referrer] = needs[referrer] " " number_of[text]
		if (depth[referrer] <= depth[number_of[text]])
			depth[referrer] = depth[number_of[text]] + 1
	}
	return format
}

function number_in(format,    number, at) {
	for (at = 30; at > 0; at -= 4)
		number = number * 256 + substr(format, at, 1) * 64 + substr(format, at + 1, 1) * 8 + substr(format, at + 2, 1)
	return number
}
