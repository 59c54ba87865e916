# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Room: what matters once a change seems not to fit. Sizes are in KiB.

# request_lacking PATHS: names those that the store lacks.
request_lacking() {
	list_invalid "$1" | fact_for_each lacks
}

# request_store_room: why the store may take more than is free, and what would free some.
request_store_room() {
	local pinned remedy
	if grep -qsE '^ *min-free *= *[1-9]' /etc/nix/*.conf; then
		fact store-gives "Nix collects garbage below min-free"
	elif grep -qsE '^ *auto-optimise-store *= *true' /etc/nix/*.conf; then
		fact store-gives "Nix shares files that are alike"
	elif is_compressed /nix/store; then
		fact store-gives "its file system may compress"
	fi
	remedy="run nix-collect-garbage -d on the node"
	pinned=$(weigh_beyond_use "$roots"/waggle-earlier/* "$incoming")
	[ "$pinned" = 0 ] || remedy="$remedy; before that, rm -rf $roots/waggle-earlier $incoming lets go of up to $(((pinned + 1023) / 1024)) MiB more, which Waggle keeps for a rollback or a retry"
	fact store-remedy "$remedy"
}

# weigh_beyond_use PATH...: prints the size of what only they need, and no system that is in use.
weigh_beyond_use() {
	local in_use
	find_systems
	in_use=$(list_closures "$running" "$installed" /run/booted-system)
	list_closures "$@" | sort -u | grep -vxF -f /dev/fd/5 5<<-END | xargs nix-store --query --size | print_kib_sum
		$in_use
	END
}

# list_closures PATH...: of those that are valid.
list_closures() {
	local top
	for top; do nix-store --query --requisites "$top" 2>/dev/null; done
}

# print_kib_sum: of the numbers of bytes that begin the lines of the input.
print_kib_sum() {
	local bytes sum
	sum=0
	while read -r bytes _; do sum=$((sum + bytes)); done
	echo $(((sum + 1023) / 1024))
}

# request_boot_room SYSTEM KERNELS: KERNELS is what tell_kernels gives, if the node lacks SYSTEM.
request_boot_room() {
	tell_boot_room "$@"
}
