# Text in columns, by characters and not by bytes. plan/columns.go lays a plan out in the same way.

BEGIN {
	line_width = 80
	longest_roster = 250
	widest_name = 32
}

function width_of(text,    char) {
	return text ~ /^[ -~]*$/ ? length(text) : split_characters(text, char)
}

function pad(text, size,    lacking) {
	for (lacking = size - width_of(text); lacking > 0; lacking--)
		text = text " "
	return text
}

# widen(size, text): the width of a column of names that holds this one too. A very long one sticks out.
function widen(size, text) {
	return width_of(text) > size && width_of(text) <= widest_name ? width_of(text) : size + 0
}

# fold(lead, text, indent): text after its lead, which goes on at the indent where a line is full. It
# breaks between clauses, and after the commas of one that no line holds, so that phrases stay whole.
function fold(lead, text, indent,    clause, is_long, piece, pieces, line, folded) {
	line = lead
	while (text != "") {
		clause = through(text, "; ")
		text = substr(text, length(clause) + 1)
		is_long = indent + width_of(clause) > line_width
		for (; clause != ""; clause = substr(clause, length(piece) + 1)) {
			piece = is_long ? through(clause, ", ") : clause
			if (pieces++ && width_of(line piece) > line_width) {
				folded = folded ended(line)
				line = pad("", indent)
			}
			line = line piece
		}
	}
	return folded ended(line)
}

# through(text, mark): text up to the end of its first mark, or all of it.
function through(text, mark) {
	return index(text, mark) ? substr(text, 1, index(text, mark) + length(mark) - 1) : text
}

function ended(line) {
	sub(/ +$/, "", line)
	return line "\n"
}

# roster(names, wants_all): lists names that are parted by tabs, and counts those that are too many.
function roster(names, wants_all,    size, name, at, text) {
	size = split(names, name, "\t")
	for (at = 1; at <= size; at++) {
		if (at > 1 && !wants_all && width_of(text ", " name[at]) > longest_roster)
			return text " and " size - at + 1 " more"
		text = join(text, ", ", name[at] "")
	}
	return text ""
}
