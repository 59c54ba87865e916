# Records as lines: the record's name, and then words NAME=VALUE, parted by tabs.

function define_record(record, names,    at, list) {
	for (at = field_count[record] = split(names, list, " "); at > 0; at--)
		is_field[record, field_name[record, at] = list[at]] = 1
}

# read_record(record, line, value): fills value[NAME] anew, with the fields that it knows and that are
# not empty. Of two words for one, the later counts.
function read_record(record, line, value,    count, at, word, key) {
	split("", value)
	count = split(line, word, "\t")
	for (at = 1; at <= count; at++) {
		key = substr(word[at], 1, index(word[at], "=") - 1)
		if (word[at] == key "=")
			delete value[key]
		else if ((record, key) in is_field)
			value[key] = substr(word[at], length(key) + 2) ""
	}
}

# record_line(record, value): gives the line.
function record_line(record, value,    at, line, key, text) {
	line = record
	for (at = 1; at <= field_count[record]; at++) {
		key = field_name[record, at]
		if (!(key in value) || (text = value[key] "") == "")
			continue
		gsub(/[\t\n]/, " ", text)
		line = line "\t" key "=" text
	}
	return line
}

# yes_if(condition): the text of a field that is a flag.
function yes_if(condition) {
	return condition ? "yes" : ""
}
