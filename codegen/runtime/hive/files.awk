# Writes what the shell needs to know of each node, login and limit that hive.awk has read.
# base/workspace.md lists the files.

# keep_aim(vertex, aim): keeps a chosen node's aim, and what that needs of this machine.
function keep_aim(vertex, aim,    is_change) {
	aim_line[vertex] = record_line("aim", aim)
	system_of[vertex] = aim["system"]
	is_change = aim["runs"] aim["boots"] != ""
	if (is_change || aim["keys"] != "" || aim["command"] == "locked")
		may_disturb[vertex] = 1
	if (aim["reboot"] != "never")
		may_reboot[vertex] = 1
	if (aim["extras"] ~ /parts/)
		revives[vertex] = 1
	if (aim["mark"] != "")
		release = join(release, " ", aim["mark"] "")
	if (vertex in expected && !aim["returns"])
		is_planned[vertex] = 1
	if (aim["extras"] ~ /keys/)
		needs_keys[vertex] = 1
	if (!is_change)
		delete hive_files[vertex]
	# A system that the node has had before needs nothing of the hive's, not even its build.
	if (aim["returns"])
		delete own[vertex, "failure"]
	else if (aim["copies"] && aim["system"] != "")
		needed[vertex] = (aim["builds"] != "" ? aim["builds"] " derivation " : aim["system"] " system ") label[vertex] "\n"
	needed[vertex] = needed[vertex] needed_tools(vertex, aim["copies"] || vertex in may_disturb)
}

# write_limits(): writes each limit, and those of its members that are not chosen. The first 100 members get a post.
function write_limits(    limit, k, vertex, list, has_post, posts) {
	for (limit = 1; limit <= limits; limit++) {
		list = ""
		for (k = 1; k <= limit_members[limit]; k++) {
			vertex = limit_member[limit, k]
			list = list " " file_of(vertex)
			write_unchosen(vertex)
			if (!has_post[vertex]++ && ++posts <= 100)
				save(work "/" file_of(vertex) "P.looks", "0\n")
		}
		save(work "/" limit ".limit", limit_most[limit] " " limit_title[limit] "\n" list "\n")
	}
}

function file_of(vertex) {
	return vertex in chosen ? number_of[vertex] : "m" vertex
}

function write_unchosen(vertex) {
	if (!(vertex in chosen) && !is_written[vertex]++)
		write_node(vertex, file_of(vertex))
}

function write_nodes(    vertex, number, also, login) {
	for (login in machine)
		if (machine[login] in vertex_of && own_login[vertex_of[machine[login]]] != login)
			also[vertex_of[machine[login]]] = also[vertex_of[machine[login]]] login "\n"
	printf "" > (work "/needs")
	for (vertex = 1; vertex <= nodes; vertex++) {
		if (!(vertex in chosen))
			continue
		write_node(vertex, number = number_of[vertex])
		print number, label[vertex] "\n" number, host[own_login[vertex]] > (work "/hosts")
		if (vertex in site)
			write_site(member_of[site[vertex]] "")
		if (vertex in also)
			save(work "/" number ".also", also[vertex] "")
		if (vertex in hive_files)
			printf "%s", hive_files[vertex] > (work "/hive-files")
		if (vertex in is_planned)
			save(work "/" number ".expected", "decision" expected[vertex] "\tkeys=" expected_words[vertex, "keys"] "\tpruned=" expected_words[vertex, "pruned"] "\n")
		if (vertex in needs_keys)
			print number > (work "/keyed")
		if (chain[vertex] > 1 && vertex in may_reboot)
			print number > (work "/awaited-reboots")
		printf "%s", needed[vertex] > (work "/needs")
	}
}

# needed_tools(vertex, wants_all): a line for each. A job that runs no hook or check of the hive's
# needs only those that ssh is given.
function needed_tools(vertex, wants_all,    at, lines) {
	for (at = 1; at <= tools[vertex]; at++)
		if (wants_all || index(ssh_words, tool[vertex, at]))
			lines = lines tool[vertex, at] " tool " label[vertex] "\n"
	return lines
}

function write_node(vertex, number,    kind) {
	kind = kind_of(vertex)
	if ((vertex, "asks-password") in own && !asks_password++)
		print "ask_for_password interactiveSudo" > (work "/passwords")
	if (!is_used_kind[kind]++)
		print kind > (work "/kinds")
	save(work "/" number ".node", assign("node_kind", kind) assign("node_family", kind_family[kind] "") assign("node_turn", turn_of[vertex] "") \
		assign("node_machine", "n" machine_of(vertex)) (vertex in revives ? assign("node_mates", write_mates(vertex)) : "") \
		assign("node_reader", profile_of(vertex) == "" ? "user" : "root") assign("node_name", name[vertex] "") assign("node_label", label[vertex] "") \
		assign("node_json", json(name[vertex] "")) assign("node_login", own_login[vertex] "") \
		assign("node_waits", waits_of[vertex] "") assign("node_system", system_of[vertex] "") \
		assign("node_failure", own[vertex, "failure"] "") \
		assign("node_number", account_of(vertex)) assign("node_password", password_of(vertex)) \
		assign("node_escalate", escalate[vertex] "") assign("node_tools", node_tools[vertex] "") assign("node_other_keys", other_keys[vertex] "") \
		assign("node_limits", limits_of[vertex] "") assign("node_may_be_offline", vertex in is_optional ? "yes" : may_be_offline[vertex] "") \
		(limits_of[vertex] == "" ? "" : assign("node_rule", quote(literal(exact_name(vertex)))) assign("node_ignores_limits", ignores_limits[vertex] "")) \
		assign("node_aim", aim_line[vertex] (chain[vertex] > 1 ? "\tawaited=yes" : "")) \
		assign("node_target", describe_target(vertex)) assign("node_own_names", "\n" own_names[vertex]) assign("node_checks", list_checks(vertex)) write_parts(vertex, "key") write_parts(vertex, "hook") node_values[vertex] \
		(vertex in site ? assign("node_site", file_of(member_of[site[vertex]] "")) : ""))
	use_route(own_login[vertex] "")
}

# write_mates(vertex): writes the other parts on its machine, and lists them as job/mates.sh takes them.
function write_mates(vertex,    count, mate, at, list) {
	count = list_mates(vertex, mate)
	for (at = 1; at <= count; at++) {
		write_unchosen(mate[at] "")
		list = list " " file_of(mate[at] "") (mate[at] in chosen && wave_of[mate[at]] == wave_of[vertex] ? "?" : "")
	}
	return list
}

# write_witnesses(): if "witnesses" asks for them, writes the nodes that are not chosen, and lists them there.
function write_witnesses(    title) {
	printf "" > (work "/witnesses")
	for (title in member_of)
		if (!(member_of[title] in chosen) && host[own_login[member_of[title]]] != "") {
			write_unchosen(member_of[title] "")
			print file_of(member_of[title] "") > (work "/witnesses")
		}
}

# describe_target(vertex): the words that begin_session takes on the node.
function describe_target(vertex,    count, field, at, words) {
	count = split("profile profile-path activate wrapped forward-only ignored-units", field, " ")
	for (at = 1; at <= count; at++)
		words = words " " quote(decode(own[vertex, field[at]] ""))
	return words
}

# account_of(vertex): a name that the parts of one machine share if they give one user's password.
function account_of(vertex,    account) {
	account = ((vertex, "machine") in own ? own[vertex, "machine"] : label[vertex]) SUBSEP user_of[own_login[vertex]] SUBSEP password_command[vertex]
	if (!(account in account_number))
		account_number[account] = "n" vertex
	return account_number[account]
}

# password_of(vertex): the number of the node's sudoPasswordCommand. Each that is in use is listed once.
function password_of(vertex,    command) {
	if ((command = password_command[vertex]) == "")
		return ""
	if (!is_fetched[command]++)
		print "fetch_password " source_of[command] " " quote(label[vertex] "") command > (work "/passwords")
	return source_of[command]
}

# write_site(vertex): writes a node that others copy by way of. They share its login, as they do a hop's.
function write_site(vertex) {
	write_unchosen(vertex)
	is_site[own_login[vertex]] = 1
}

# write_parts(vertex, kind): writes a node's keys or hooks, and gives the
# line that lists them.
function write_parts(vertex, kind,    count, list, at, part, visited) {
	count = split(parts_of[vertex, kind], list, " ")
	for (at = 1; at <= count; at++) {
		part = list[at] "." kind
		if ((visited = part in host_of ? member_of[host_of[part]] "" : "") != "")
			write_unchosen(visited)
		save(work "/" part, part_values[part] assign(kind "_command", part_command[part] "") (visited != "" ? assign("hook_on", file_of(visited)) : ""))
	}
	return assign("node_" kind "s", parts_of[vertex, kind] "")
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
	save(work "/" login ".login", login_values[login] assign("login_label", login_label[login] "") \
		assign("login_options", options[login] "") assign("login_config", file) \
		assign("login_via", login in via ? login_of[via[login]] "" : "") \
		assign("login_is_hop", login in is_hop || login in is_site ? "yes" : "") \
		assign("login_is_node", login in machine ? "yes" : ""))
}
