# Text, for the other awk programs. They all run on bytes (LC_ALL=C).

BEGIN {
	for (text_code = 1; text_code < 32; text_code++)
		text_control[sprintf("%c", text_code)] = text_code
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

# assign(variable, text): a line of shell that sets variable to text.
function assign(variable, text) {
	return variable "=" quote(text) "\n"
}

# json(text): text as a JSON string.
function json(text,    string, at, byte) {
	if (text ~ /^[ -~]*$/ && !index(text, "\\") && !index(text, "\""))
		return "\"" text "\""
	for (at = 1; at <= length(text); at++) {
		byte = substr(text, at, 1)
		if (byte in text_control)
			byte = sprintf("\\u%04x", text_control[byte])
		else if (byte == "\\" || byte == "\"")
			byte = "\\" byte
		string = string byte
	}
	return "\"" string "\""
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
