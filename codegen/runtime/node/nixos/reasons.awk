# Reasons: why a node needs a reboot, and why a change cannot be made live. Each
# reads the facts of look.sh. A new reason is one more line in one of the lists.

# reboot_reasons(): how the new system differs from the booted one.
function reboot_reasons(    list) {
	if (fact["booted"] == "" || !("described" in fact))
		return ""
	# These three are built from the kernel, and so change with it.
	if ((list = changed_part("kernel", "kernel")) == "") {
		list = join(list, "; ", changed_part("initrd", "initrd"))
		list = join(list, "; ", changed_part("kernel-modules", "kernel modules"))
		list = join(list, "; ", changed_part("dtbs", "device tree"))
	}
	list = join(list, "; ", changed_part("firmware", "firmware"))
	list = join(list, "; ", changed_parameters())
	return list
}

# live_obstacles(): what keeps the running system from being switched to the new one.
function live_obstacles(    list) {
	if (!("described" in fact))
		return ""
	list = join(list, "; ", changed_init())
	list = join(list, "; ", changed_inhibitors())
	list = join(list, "; ", changed_mounts())
	return list
}

function changed_part(part, title,    old, new) {
	old = fact["booted." part]
	new = fact["target." part]
	if (old == new)
		return ""
	old = version_of(old)
	new = version_of(new)
	return title (part == "kernel" && old != "" && new != "" && old != new ? " " old " -> " new : " changed")
}

function changed_parameters(    old, new, changes) {
	old = fact["booted.kernel-params"]
	new = fact["target.kernel-params"]
	if (old == new)
		return ""
	changes = join(words_only_in(new, old, "+"), " ", words_only_in(old, new, "-"))
	return "kernel parameters " (changes == "" ? "reordered" : changes)
}

function words_only_in(these, those, sign,    count, word, at, list) {
	count = split(these, word, " ")
	for (at = 1; at <= count; at++)
		if (!index(" " those " ", " " word[at] " "))
			list = join(list, " ", sign word[at])
	return list
}

function changed_init(    old, new) {
	old = fact["running.init"]
	new = fact["target.init"]
	return old == "" || new == "" || old == new ? "" : "init interface " old " -> " new
}

# changed_inhibitors(): the keys that both systems have, with different values.
function changed_inhibitors(    old, new, order, unused, count, at, key, list) {
	read_inhibitors(fact["running.inhibitors"] "", old, unused)
	count = read_inhibitors(fact["target.inhibitors"] "", new, order)
	for (at = 1; at <= count; at++)
		if ((key = order[at]) in old && old[key] != new[key])
			list = join(list, "; ", "switch inhibitor " key " " old[key] " -> " new[key])
	return list
}

# read_inhibitors(text, value, order): reads a flat JSON object. Returns its size.
function read_inhibitors(text, value, order,    tokens, token, key) {
	while (match(text, /"([^"\\]|\\.)*"|[-+.0-9A-Za-z]+/)) {
		token = substr(text, RSTART, RLENGTH)
		text = substr(text, RSTART + RLENGTH)
		gsub(/^"|"$/, "", token)
		if (++tokens % 2)
			order[(tokens + 1) / 2] = key = token
		else
			value[key] = token
	}
	return int(tokens / 2)
}

# changed_mounts(): the mounted file systems whose device or type changes, of those that
# cannot be mounted anew. A switch restarts the others.
function changed_mounts(    at, point, list) {
	for (at = 1; at <= mount_points; at++) {
		point = mount_point[at]
		if (point in mounted && ("running", point) in fstab && fstab["running", point] != fstab["target", point] && is_needed_to_run(point))
			list = join(list, "; ", "file system " point " " fstab["running", point] " -> " fstab["target", point])
	}
	return list
}

# is_needed_to_run(point): NixOS leaves the first two alone, and has the initrd mount
# what all services stand on, such as /var.
function is_needed_to_run(point) {
	return point == "/" || point == "/nix" || (mount_options[point] ~ /,x-initrd\.mount,/ && mount_options[point] !~ /,r?bind,/)
}
