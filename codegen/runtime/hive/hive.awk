# Reads the hive, and selects nodes. A block is a line "KIND NAME" and indented "FIELD VALUE" lines.

BEGIN {
	work = ENVIRON["WAGGLE_WORK"]
	split("", is_optional)
}

/^[a-z]/ {
	block = $1
	title = after($0, 1)
	login = ""
	if (block ~ /^(node|peer|relay|other)$/)
		print title > (work "/hive-names")
	if (block == "node" || block == "peer") {
		vertex = block == "node" ? ++nodes : "p" ++peers
		member_of[title] = vertex
		label[vertex] = title
		name[vertex] = decode(title)
		tags[vertex] = 0
		login = add_login("node " title, title)
		own_login[vertex] = login
		machine[login] = title
	} else if (block == "hop")
		login = add_login(title, title ~ /^(node|hop) / ? after(title, 1) : title)
	else if (block == "relay")
		relay_label[++relays] = title
	else if (block == "group")
		group_title[++groups] = title
	else if (block == "limit")
		limit_title[++limits] = title
	else if (block == "transitive")
		transitive = 1
}

/^ / {
	field = $1
	value = after(substr($0, 3), 1)
	if (block == "usual-names")
		add_usual_name(field, value)
	else if (block == "group")
		member_label[groups, ++members[groups]] = value
	else if (block == "limit" && field == "most")
		limit_most[limits] = value
	else if (block == "limit")
		limit_member[limits, ++limit_members[limits]] = member_of[value]
	else if (block == "relay")
		relay_after[relays, ++relay_afters[relays]] = value
	else if (!read_login_field(field, value) && !read_name_field(vertex, field, value))
		read_node_field(field, value)
}

# write_run(goal, reboot): orders the nodes that have been given aims, and writes the run's files.
function write_run(goal, reboot,    login, line, run) {
	find_limits()
	find_turns()
	order_nodes()
	write_nodes()
	write_limits()
	if ((getline line < (work "/witnesses")) > 0 && !close(work "/witnesses"))
		write_witnesses()
	for (login in used)
		write_login(login)
	run["goal"] = goal
	run["reboot"] = reboot
	run["size"] = selected + 0
	run["waves"] = waves + 0
	run["release"] = release
	save(work "/run", record_line("run", run) "\n")
}

# add_login(id, text): the letter keeps a login's files apart from a vertex's.
function add_login(id, text) {
	login_of[id] = "L" ++logins
	login_label["L" logins] = text
	return "L" logins
}

# read_login_field(field, value): keeps the value if it is a login's, and says so.
function read_login_field(field, value) {
	if (field == "ssh-option") {
		if (last_option[login] == "-F")
			config[login] = decode_for_ssh(value)
		last_option[login] = value
		options[login] = options[login] " " quote(decode_for_ssh(value))
		note_login_word(value)
	} else if (field == "via")
		via[login] = value
	else if (field == "is")
		machine[login] = value
	else if (field ~ /^(host|user|port|host-key|alias|twin)$/) {
		if (field == "host")
			host[login] = value
		else if (field == "user")
			user_of[login] = value
		gsub(/-/, "_", field)
		login_values[login] = login_values[login] assign("login_" field, decode(value))
	} else
		return 0
	return 1
}

# note_login_word(value): a store path in such a word is needed to reach a node at all.
function note_login_word(value) {
	if (index(value, "/") && !is_ssh_word[value]++)
		ssh_words = ssh_words value "\n"
}

# decode_for_ssh(value): ssh reads spaces, quotes, "%" and "${" in a file's name, each
# option in its own way. So a folder that has such goes by a link with a plain name.
function decode_for_ssh(value) {
	return decode(value, ENVIRON["WAGGLE_HIVE_DIR"] ~ /[^-A-Za-z0-9_.\/]/ ? work "/hive" : "")
}

function read_node_field(field, value) {
	if (field == "tag")
		tag[vertex, ++tags[vertex]] = decode(value)
	else if (field == "after")
		node_after[vertex, ++node_afters[vertex]] = value
	else if (field == "escalate")
		escalate[vertex] = escalate[vertex] " " quote(decode(value))
	else if (field == "password-command") {
		password_command[vertex] = password_command[vertex] " " quote(decode(value))
		source_of[password_command[vertex]] = NR
		note_login_word(value)
	} else if (field ~ /^check($|-)/)
		read_check_field(field, value)
	else if (field ~ /^(key|hook)($|-)/)
		read_part_field(field, value)
	else if (field == "node-tool")
		node_tools[vertex] = node_tools[vertex] " " quote(decode(value))
	else if (field == "ignored-unit")
		own[vertex, "ignored-units"] = join(own[vertex, "ignored-units"] "", " ", value)
	else if (field == "other-key")
		other_keys[vertex] = other_keys[vertex] " " quote(decode(value))
	else if (field ~ /^expect-/)
		read_expected_field(substr(field, 8), value)
	else if (field == "site")
		site[vertex] = value
	else if (field == "optional")
		is_optional[vertex] = 1
	else if (field == "machine") {
		own[vertex, field] = value
		parts_on[value] = parts_on[value] " " vertex
	} else if (field == "asks-password")
		own[vertex, field] = value
	else if (field == "tool")
		tool[vertex, ++tools[vertex]] = value
	else if (field ~ /^(system|derivation|platform|failure|reboot|specialisation|keep-unknown|jump-host|profile-path|activate|wrapped)$/)
		own[vertex, field] = value
	else {
		own[vertex, field] = value
		gsub(/-/, "_", field)
		node_values[vertex] = node_values[vertex] assign("node_" field, decode(value))
	}
}

# read_expected_field(field, value): adds to the decision that a saved plan has made.
function read_expected_field(field, value) {
	if (field ~ /^(keys|pruned)$/) {
		expected_words[vertex, field] = expected_words[vertex, field] " " quote(decode(value))
		return
	}
	if (field == "running")
		expected[vertex] = expected[vertex] "\thas_state=yes"
	if (field == "has-keys")
		field = "has_keys"
	if (field ~ /^(boot-id|running|booted|profile)$/)
		field = "state_" (field == "boot-id" ? "boot" : field)
	expected[vertex] = expected[vertex] "\t" field "=" value
}

# read_part_field(field, value): reads a line of a key or a hook. Each kind
# is numbered through the hive.
function read_part_field(field, value,    kind) {
	kind = field
	sub(/-.*/, "", kind)
	if (field == kind) {
		part = ++parts[kind] "." kind
		parts_of[vertex, kind] = parts_of[vertex, kind] " " parts[kind]
		part_values[part] = assign(kind (kind == "hook" ? "_when" : "_label"), value) (kind == "key" ? assign("key_name", decode(value)) : "")
	} else if (field == "hook-node")
		host_of[part] = value
	else if (field != kind "-command")
		part_values[part] = part_values[part] assign(kind "_" substr(field, length(kind) + 2), decode(value))
	else {
		part_command[part] = part_command[part] " " quote(decode(value))
		if (kind == "hook")
			note_hive_file("a hook", value)
	}
	if (field == "hook")
		hook_at[vertex, moment_of[part] = value] = 1
	else if (field == "key-upload")
		key_at[vertex, value] = 1
	if (field == kind)
		last_word = ""
}

# read_check_field(field, value): reads a line of a check. Its command becomes one line.
function read_check_field(field, value,    word, count, line, at) {
	if (field == "check") {
		check_label[vertex, ++checks[vertex]] = value
		last_word = ""
	} else if (field == "check-command") {
		count = split(quote(decode(value)), line, "\n")
		for (at = 1; at <= count; at++)
			word = word (at > 1 ? "'\"$newline\"'" : "") line[at]
		check_words[vertex, checks[vertex]] = join(check_words[vertex, checks[vertex]] "", " ", word)
		note_hive_file("a health check", value)
	} else
		check_time[vertex, checks[vertex], field] = value
}

# note_hive_file(what, value): notes an argument that is a path in the hive. It is a
# program if it comes first, or right after an interpreter.
function note_hive_file(what, value) {
	if (value ~ /^\\h/)
		hive_files[vertex] = hive_files[vertex] "expect_file " \
			(last_word ~ /^$|(^|\/)((ba|da|z|k|fi)?sh|env|nu|perl|python[0-9.]*|ruby|node)$/ ? "program" : "file") \
			" " quote(label[vertex] "") " " quote(what) " " quote(decode(value)) "\n"
	last_word = value
}

# list_checks(vertex): a node's checks, as health.sh describes them.
function list_checks(vertex,    at, lines) {
	for (at = 1; at <= checks[vertex]; at++)
		lines = lines check_time[vertex, at, "check-period"] + 0 " " check_time[vertex, at, "check-timeout"] + 0 " " \
			check_label[vertex, at] "\t" check_words[vertex, at] "\n"
	return lines
}

# choose(): sets chosen, may_be_offline, ignores_limits and is_canary, from the run's flags.
function choose(    vertex) {
	give_usual_names()
	if (ENVIRON["WAGGLE_OFFLINE"] != "")
		choose_by("--allow-unreachable", work "/offline")
	move_chosen(may_be_offline)
	if (ENVIRON["WAGGLE_UNLIMITED"] != "")
		choose_by("--ignore-limit", work "/unlimited")
	move_chosen(ignores_limits)
	if (ENVIRON["WAGGLE_CANARY"] != "")
		choose_by("--canary", work "/canary")
	move_chosen(is_canary)
	if (ENVIRON["WAGGLE_NARROWED"] != "")
		choose_by("--on", work "/selector")
	for (vertex = 1; vertex <= nodes && ENVIRON["WAGGLE_NARROWED"] == ""; vertex++)
		chosen[vertex] = 1
}

function move_chosen(flag,    vertex) {
	for (vertex = 1; vertex <= nodes; vertex++) {
		flag[vertex] = vertex in chosen ? "yes" : ""
		delete chosen[vertex]
	}
}

function choose_by(flag, file,    line, text, lines, problem) {
	while ((getline line < file) > 0)
		text = text (lines++ ? "\n" : "") line
	if ((problem = select_nodes(text)) != "")
		refuse(flag ": " problem)
}

function refuse(problem) {
	print "error: " problem
	exit 2
}

# find_limits(): sets limits_of each member whose aim may disturb a service, and of each system whose reboot may take a member down.
function find_limits(    limit, k, vertex, mate, at) {
	for (limit = 1; limit <= limits; limit++)
		for (k = 1; k <= limit_members[limit]; k++) {
			if ((vertex = limit_member[limit, k]) in may_disturb)
				add_limit(vertex, limit)
			for (at = list_mates(vertex, mate); at > 0; at--)
				if (mate[at] in revives)
					add_limit(mate[at] "", limit)
		}
}

function add_limit(vertex, limit) {
	if (!has_limit[vertex, limit]++)
		limits_of[vertex] = limits_of[vertex] " " limit
}
