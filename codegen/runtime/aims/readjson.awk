# Reads JSON, however it is laid out.

# read_json(file, value): sets value[KEY] for the members of the outermost object,
# and value[KEY, KEY, KEY] for those three deep; an array's items are joined by
# spaces. Lists the second keys in json_object. Says whether the file is one whole object.
function read_json(file, value,    piece, text, inside, at, mark, depth, key, item, opened) {
	# With quotes between records, every other record is a string.
	RS = "\""
	while ((getline piece < file) > 0) {
		if (inside) {
			text = text piece
			if ((inside = match(text, /\\+$/) && RLENGTH % 2))
				text = text "\""
			else
				item = json_text(text)
			continue
		}
		for (at = 1; at <= length(piece); at++) {
			mark = substr(piece, at, 1)
			if (mark == "{" || mark == "[") {
				opened += !depth
				key[++depth] = item = ""
			} else if (mark == ":") {
				key[depth] = item
				if (depth == 2)
					json_object[++json_objects] = item
				item = ""
			} else if (mark == "," || mark == "}" || mark == "]") {
				if (depth == 1)
					value[key[1]] = item
				else if (depth > 2)
					value[key[1], key[2], key[3]] = join(value[key[1], key[2], key[3]] "", " ", item)
				item = ""
				depth -= mark != ","
			} else if (!index(" \t\r\n", mark))
				item = item mark
		}
		inside = 1
		text = ""
	}
	RS = "\n"
	return opened == 1 && !depth
}

# json_text(string): the text that the inside of a JSON string stands for.
function json_text(string,    text, at, mark, code) {
	while ((at = index(string, "\\")) > 0) {
		text = text substr(string, 1, at - 1)
		mark = substr(string, at + 1, 1)
		string = substr(string, at + 2)
		if (mark != "u") {
			text = text ((at = index("bfnrt", mark)) ? substr("\b\f\n\r\t", at, 1) : mark)
			continue
		}
		code = json_hex(string)
		string = substr(string, 5)
		# A character beyond 65535 is written as two.
		if (code >= 55296 && code < 56320) {
			code = (code - 55296) * 1024 + json_hex(substr(string, 3)) - 56320 + 65536
			string = substr(string, 7)
		}
		text = text json_utf8(code)
	}
	return text string
}

function json_hex(digits,    at, number) {
	for (at = 1; at <= 4; at++)
		number = number * 16 + index("0123456789abcdef", tolower(substr(digits, at, 1))) - 1
	return number
}

function json_utf8(code,    room, bytes) {
	if (code < 128)
		return sprintf("%c", code)
	for (room = 64; code >= room; room /= 2) {
		bytes = sprintf("%c", 128 + code % 64) bytes
		code = int(code / 64)
	}
	return sprintf("%c", 256 - 2 * room + code) bytes
}
