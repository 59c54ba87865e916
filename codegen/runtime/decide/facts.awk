# Reads the facts of a look, which are lines "waggle NAME VALUE". The last of each name is left in fact[NAME].

BEGIN { reset_facts() }

$1 == "waggle" { add_fact($2 "") }

function reset_facts() {
	split("", fact)
	split("", found_owed)
	split("", mounted)
	split("", rebooted_for)
	split("", fstab)
	split("", mount_point)
	split("", mount_options)
	split("", key_name)
	split("", judgement)
	fallbacks = leftovers = replaced_keys = unread_keys = 0
	lacking = lacking_bytes = held_by = mount_points = 0
	reset_packages()
	reset_contents()
}

function add_fact(name,    value) {
	fact[name] = value = after($0, 2) ""
	if (name == "old" || name == "new")
		add_package(name, $3)
	else if (name ~ /\.contents$/)
		add_content(substr(name, 1, index(name, ".") - 1), value)
	else if (name == "leftover")
		leftover[++leftovers] = value
	else if (name == "fallback") {
		fallback_generation[++fallbacks] = $3 + 0
		fallback_system[fallbacks] = after($0, 3)
	} else if (name == "key-name")
		key_name[$3] = after($0, 3)
	else if (name == "key-fault" && $4 == "differs")
		fact["new-keys"] = replaced_key[++replaced_keys] = key_name[$3] ""
	else if (name == "key-fault" && $4 == "unread")
		unread_key[++unread_keys] = key_name[$3] ""
	else if (name == "commit")
		judgement[$3] = $4 ""
	else if (name == "lacks")
		lacking++
	else if (name == "size")
		lacking_bytes += $3
	else if (name == "owed")
		add_words(found_owed, value)
	else if (name == "mounted")
		mounted[$3] = 1
	else if (name == "rebooted-for")
		rebooted_for[$3] = 1
	else if (name == "held-by" && generation_of($3) > held_by)
		held_by = generation_of($3)
	else if (name ~ /\.fstab$/)
		add_mount(substr(name, 1, length(name) - 6))
}

function add_mount(side) {
	fstab[side, $3] = $4 " (" $5 ")"
	if (side == "target")
		mount_point[++mount_points] = $3
	else
		mount_options[$3] = "," $6 ","
}

function generation_of(link) {
	return match(link, /[0-9]+-link$/) ? substr(link, RSTART, RLENGTH - 5) + 0 : 0
}

function add_words(set, text,    list, at) {
	for (at = split(text, list, " "); at > 0; at--)
		set[list[at]] = 1
}
