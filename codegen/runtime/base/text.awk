# Text, for the other awk programs. They all run on bytes (LC_ALL=C).

BEGIN {
	for (text_code = 1; text_code < 256; text_code++)
		text_byte[sprintf("%c", text_code)] = text_code
}

# decode(value, folder): the text that a value of the hive stands for. The folder, if
# one is given, takes the place of the hive's.
function decode(value, folder,    text, at, mark) {
	while ((at = index(value, "\\")) > 0) {
		text = text substr(value, 1, at - 1)
		mark = substr(value, at + 1, 1)
		value = substr(value, at + 2)
		if (mark == "h")
			text = text (folder != "" ? folder : ENVIRON["WAGGLE_HIVE_DIR"])
		else if (mark == "n")
			text = text "\n"
		else if (mark == "0") {
			text = text sprintf("%c", substr(value, 1, 1) * 64 + substr(value, 2, 1) * 8 + substr(value, 3, 1))
			value = substr(value, 4)
		} else
			text = text mark
	}
	return text value
}

# quote(text): one shell word that stands for text. Whatever these programs hand
# to the shell goes through here.
function quote(text,    word, at) {
	while ((at = index(text, "'")) > 0) {
		word = word substr(text, 1, at - 1) "'\\''"
		text = substr(text, at + 1)
	}
	return "'" word text "'"
}

# on_flag(selector): the flag for a command line. waggle would take a leading dash for another flag.
function on_flag(selector) {
	return (selector ~ /^-/ ? " --on=" : " --on ") quote(selector)
}

# assign(variable, text): a line of shell that sets variable to text.
function assign(variable, text) {
	return variable "=" quote(text) "\n"
}

# json(text): text as a JSON string.
function json(text,    string, at, byte) {
	if (text ~ /^[ -~]*$/ && !index(text, "\\") && !index(text, "\""))
		return "\"" text "\""
	text = well_formed(text)
	for (at = 1; at <= length(text); at++) {
		byte = substr(text, at, 1)
		if (text_byte[byte] < 32)
			byte = sprintf("\\u%04x", text_byte[byte])
		else if (byte == "\\" || byte == "\"")
			byte = "\\" byte
		string = string byte
	}
	return "\"" string "\""
}

# json_member(key, text): one more member of a JSON object, unless text is empty.
function json_member(key, text) {
	return text == "" ? "" : ",\"" key "\":" json(text)
}

# plain(text): a node's text as a terminal may show it, with no control character.
function plain(text,    shown, at, code) {
	if (text ~ /^[ -~]*$/)
		return text
	text = well_formed(text)
	for (at = 1; at <= length(text); at++) {
		code = text_byte[substr(text, at, 1)]
		# The second set of them is U+0080 to U+009F.
		if (code == 194 && text_byte[substr(text, at + 1, 1)] < 160 && at++)
			code = 127
		shown = shown ((code < 32 && code != 9) || code == 127 ? "?" : substr(text, at, 1))
	}
	return shown
}

# well_formed(text): text, with U+FFFD for each byte that is no part of a UTF-8 character.
function well_formed(text,    whole, at, size) {
	for (at = 1; at <= length(text); at += size ? size : 1)
		whole = whole ((size = character_size(text, at)) ? substr(text, at, size) : "\357\277\275")
	return whole
}

# character_size(text, at): the bytes in the character that starts there, or 0. The second
# byte's range shuts out overlong forms, surrogates and what lies beyond Unicode.
function character_size(text, at,    first, size, k, low, high, code) {
	if ((first = text_byte[substr(text, at, 1)]) < 128)
		return 1
	size = first < 194 || first > 244 ? 0 : first < 224 ? 2 : first < 240 ? 3 : 4
	for (k = 1; k < size; k++) {
		low = k > 1 ? 128 : first == 224 ? 160 : first == 240 ? 144 : 128
		high = k > 1 ? 191 : first == 237 ? 159 : first == 244 ? 143 : 191
		if ((code = text_byte[substr(text, at + k, 1)] + 0) < low || code > high)
			return 0
	}
	return size
}

# join(list, separator, item): list, with item added if there is one.
function join(list, separator, item) {
	return list == "" || item == "" ? list item : list separator item
}

# after(line, count): line without its first count words.
function after(line, count,    at) {
	for (; count > 0; count--) {
		at = index(line, " ")
		line = at ? substr(line, at + 1) : ""
	}
	return line
}

# save(file, text): replaces a file. awk may keep only a few open.
function save(file, text) {
	printf "%s", text > file
	close(file)
}

# nearest_hint(word, list, size): names the first of the entries nearest to word, if one is close.
function nearest_hint(word, list, size,    at, edits, distance, least, best) {
	for (at = 1; at <= size; at++) {
		edits = edit_distance(tolower(word), tolower(list[at]))
		distance = 2 * edits + (length(word) != length(list[at]))
		if ((best == "" || distance < least) && is_close(tolower(word), tolower(list[at]), edits)) {
			least = distance
			best = "did you mean " in_quotes(list[at] "") "?" (distance == 0 && word "" != list[at] "" ? " Names differ by letter case." : "")
		}
	}
	return best ""
}

# is_close(typed, known, edits): as isClose in hive/suggest.go.
function is_close(typed, known, edits,    is_start, typed_size, known_size, left, right, surplus, at) {
	is_start = index(known, typed) == 1
	sub(/^-+/, "", typed)
	sub(/^-+/, "", known)
	typed_size = split_characters(typed, left)
	known_size = split_characters(known, right)
	if (3 * edits <= (typed_size > known_size ? typed_size : known_size) + 1 || (typed_size >= 3 && is_start))
		return 1
	if (edits > 2 || typed_size != known_size)
		return 0
	for (at = 1; at <= typed_size; at++)
		surplus[left[at]]++
	for (at = 1; at <= known_size; at++)
		if (--surplus[right[at]] < 0)
			return 0
	return 1
}

# edit_distance(a, b): Levenshtein's, by character.
function edit_distance(a, b,    rows, columns, left, right, cost, i, j, corner, least) {
	rows = split_characters(a, left)
	columns = split_characters(b, right)
	for (j = 0; j <= columns; j++)
		cost[j] = j
	for (i = 1; i <= rows; i++) {
		corner = cost[0]++
		for (j = 1; j <= columns; j++) {
			least = corner + (left[i] != right[j])
			corner = cost[j]
			cost[j] = 1 + (corner < cost[j - 1] ? corner : cost[j - 1])
			if (least < cost[j])
				cost[j] = least
		}
	}
	return cost[columns]
}

# split_characters(text, char): puts the UTF-8 characters of text in char[], and gives
# their number. As strings of bytes, they sort as their code points do.
function split_characters(text, char,    bytes, at, byte, size) {
	bytes = length(text)
	for (at = 1; at <= bytes; at++) {
		byte = substr(text, at, 1)
		if (size && byte >= "\200" && byte < "\300")
			char[size] = char[size] byte
		else
			char[++size] = byte
	}
	return size + 0
}

# in_quotes(text): text in quotes, with no character that breaks a line.
function in_quotes(text,    at, byte, code, shown) {
	for (code = 1; code < 32; code++)
		byte_escape[sprintf("%c", code)] = code >= 7 && code <= 13 ? substr("abtnvfr", code - 6, 1) : sprintf("x%02x", code)
	byte_escape["\""] = "\""
	byte_escape["\\"] = "\\"
	for (at = 1; at <= length(text); at++) {
		byte = substr(text, at, 1)
		shown = shown (byte in byte_escape ? "\\" byte_escape[byte] : byte)
	}
	return "\"" shown "\""
}
