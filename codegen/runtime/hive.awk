# Reads the hive, selects nodes, and writes what the shell needs to know of each
# into the workspace. A block is a line "KIND NAME" and indented "FIELD VALUE" lines.

BEGIN { work = ENVIRON["WAGGLE_WORK"] }

/^[a-z]/ {
	block = $1
	title = after($0, 1)
	login = ""
	if (block == "node") {
		vertex = ++nodes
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
	else if (block == "transitive")
		transitive = 1
}

/^ / {
	field = $1
	value = after(substr($0, 3), 1)
	if (block == "group")
		member_label[groups, ++members[groups]] = value
	else if (block == "relay")
		relay_after[relays, ++relay_afters[relays]] = value
	else if (!read_login_field(field, value))
		read_node_field(field, value)
}

END {
	choose()
	order_nodes()
	write_nodes()
	for (vertex = 1; vertex <= nodes; vertex++)
		if (vertex in chosen)
			use_route(own_login[vertex])
	for (login = 1; login <= logins; login++)
		if (login in used)
			write_login(login)
	save(work "/count", selected "\n")
}

function add_login(id, text) {
	login_of[id] = ++logins
	login_label[logins] = text
	return logins
}

# read_login_field(field, value): keeps the value if it is a login's, and says so.
function read_login_field(field, value) {
	if (field == "ssh-option") {
		if (last_option[login] == "-F")
			config[login] = decode(value)
		last_option[login] = value
		options[login] = options[login] " " quote(decode(value))
	} else if (field == "via")
		via[login] = value
	else if (field == "is")
		machine[login] = value
	else if (field ~ /^(host|user|port|host-key|alias|twin)$/) {
		if (field == "host")
			host[login] = value
		gsub(/-/, "_", field)
		login_values[login] = login_values[login] assign("login_" field, decode(value))
	} else
		return 0
	return 1
}

function read_node_field(field, value) {
	if (field == "tag")
		tag[vertex, ++tags[vertex]] = decode(value)
	else if (field == "after")
		node_after[vertex, ++node_afters[vertex]] = value
	else if (field == "escalate")
		escalate[vertex] = escalate[vertex] " " quote(decode(value))
	else if (field == "key") {
		keys_of[vertex] = keys_of[vertex] " " ++keys
		key_values[keys] = assign("key_name", decode(value)) assign("key_label", value)
	} else if (field == "key-command")
		key_command[keys] = key_command[keys] " " quote(decode(value))
	else if (field ~ /^key-/)
		key_values[keys] = key_values[keys] assign("key_" substr(field, 5), decode(value))
	else if (field ~ /^expect-/)
		expected[vertex] = expected[vertex] substr(field, 8) " " value "\n"
	else if (field == "tool")
		tools[vertex] = tools[vertex] value " tool " label[vertex] "\n"
	else {
		if (field == "system" || field == "derivation")
			needed[vertex] = value " " field " " label[vertex] "\n"
		gsub(/-/, "_", field)
		node_values[vertex] = node_values[vertex] assign("node_" field, field == "failure" ? value : decode(value))
	}
}

# choose(): sets chosen, from the run's --on if it has one.
function choose(    line, text, lines, problem, vertex) {
	if (ENVIRON["WAGGLE_NARROWED"] == "") {
		for (vertex = 1; vertex <= nodes; vertex++)
			chosen[vertex] = 1
		return
	}
	while ((getline line < (work "/selector")) > 0)
		text = text (lines++ ? "\n" : "") line
	problem = select_nodes(text)
	if (problem != "") {
		print "error: --on: " problem
		exit 2
	}
}

function write_nodes(    vertex, number, count, list, at, also, login) {
	for (login = 1; login <= logins; login++)
		if (machine[login] in vertex_of && own_login[vertex_of[machine[login]]] != login)
			also[vertex_of[machine[login]]] = also[vertex_of[machine[login]]] login "\n"
	printf "" > (work "/needs")
	for (vertex = 1; vertex <= nodes; vertex++) {
		if (!(vertex in chosen))
			continue
		number = number_of[vertex]
		save(work "/" number ".node", assign("node_name", name[vertex]) assign("node_label", label[vertex]) \
			assign("node_json", json(name[vertex])) assign("node_login", own_login[vertex]) \
			assign("node_waits", waits_of[vertex]) assign("node_escalate", escalate[vertex]) \
			assign("node_keys", keys_of[vertex]) node_values[vertex])
		if (vertex in expected)
			save(work "/" number ".expected", expected[vertex])
		if (vertex in also)
			save(work "/" number ".also", also[vertex])
		count = split(keys_of[vertex], list, " ")
		for (at = 1; at <= count; at++)
			save(work "/" list[at] ".key", key_values[list[at]] assign("key_command", key_command[list[at]]))
		if (count)
			print number > (work "/keyed")
		printf "%s", needed[vertex] tools[vertex] > (work "/needs")
		print number, label[vertex] "\n" number, host[own_login[vertex]] > (work "/hosts")
	}
}

# use_route(login): marks a login as used, and those before it as hops.
function use_route(login) {
	used[login] = 1
	while (login in via && !(login_of[via[login]] in is_hop)) {
		login = login_of[via[login]]
		used[login] = is_hop[login] = 1
	}
}

function write_login(login,    file) {
	file = login in config ? config[login] : ENVIRON["SSH_CONFIG_FILE"]
	save(work "/" login ".login", login_values[login] assign("login_label", login_label[login]) \
		assign("login_options", options[login]) assign("login_config", file) \
		assign("login_via", login in via ? login_of[via[login]] : "") \
		assign("login_is_hop", login in is_hop ? "yes" : "") \
		assign("login_is_node", login in machine ? "yes" : ""))
}
