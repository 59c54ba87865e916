# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Finished nodes keep their connections for the run's last look, but only the latest 16 of
# them: behind a jump host, each is two processes.

# keep_connection: if the loaded node has one, closes the one whose place it takes.
keep_connection() {
	local place
	[ -S "$work/$node_login.ssh" ] || return 0
	recall kept next 0
	place=$recalled
	remember kept next $(((place + 1) % 16))
	recall kept "$place"
	[ -z "$recalled" ] || (load_node "$recalled" && reset_session && leave_unshared_node)
	remember kept "$place" "$node"
}
