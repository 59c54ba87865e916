# Text in columns, by characters and not by bytes. hive/columns.go lays a plan out in the same way.

BEGIN {
	line_width = 80
	longest_phrase = 32
	longest_roster = 250
	widest_name = 32
	widest_title = 20
	most_rows = 20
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

# fold(lead, text, indent): text after its lead, which goes on at the indent where a line is full. It breaks between clauses. One
# that no line holds breaks after its commas, and between the words of a long phrase.
# A phrase that is a hint's, or has an option, stays whole, as it may be a command.
function fold(lead, text, indent,    is_hint, clause, is_long, phrase, in_words, piece, pieces, line, folded) {
	is_hint = (lead text) ~ /^ *hint: /
	for (line = lead; text != ""; ) {
		clause = up_to(text, "; ")
		text = substr(text, length(clause) + 1)
		is_long = (pieces ? indent : width_of(lead)) + width_of(clause) > line_width
		while (clause != "") {
			phrase = is_long ? up_to(clause, ", ") : clause
			clause = substr(clause, length(phrase) + 1)
			in_words = is_long && !is_hint && width_of(phrase) > longest_phrase && phrase !~ / --?[A-Za-z]/
			for (; phrase != ""; phrase = substr(phrase, length(piece) + 1)) {
				piece = in_words ? up_to(phrase, " ") : phrase
				if (pieces++ && width_of(line piece) > line_width) {
					folded = folded ended(line)
					line = pad("", indent)
				}
				line = line piece
			}
		}
	}
	return folded ended(line)
}

# up_to(text, mark): text up to the end of its first mark, or all of it.
function up_to(text, mark) {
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

# is_counted(names): whether an entry that they share is headed by their number, and lists them below.
function is_counted(names) {
	return index(names, "\t") && width_of(roster(names, 1)) > widest_title
}

function title_of(names,    name) {
	return is_counted(names) ? split(names, name, "\t") " nodes" : roster(names, 1)
}

# without_address(text): makes the words of ssh about one node fit others too.
function without_address(text) {
	gsub(/connect to host [^ ]+ port [0-9]+/, "connect to its address", text)
	gsub(/[^ ]+ port [0-9]+ took no connection/, "its address took no connection", text)
	return text
}
