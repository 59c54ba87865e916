# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The lock on Linux: the kernel's, on the file $lock. The session's shell holds it on descriptor 9.

# seize_lock SECONDS: takes the lock within that time.
seize_lock() {
	exec 9<"$lock"
	flock -w "$1" 9
}

drop_lock() {
	exec 3<&- 9<&-
}

# await_free_lock SECONDS: whether nobody holds it within that time.
await_free_lock() {
	flock -s -w "$1" 5 5<"$lock"
}

# The machine's lock is on a folder that every user can open. The shell holds it on descriptor 3.

# seize_machine SECONDS: takes it alone, within that time.
seize_machine() {
	exec 3<"$boot_folder"
	flock -w "$1" 3
}

share_machine() {
	exec 3<"$boot_folder"
	flock -s -w 2 3
}

# detach_sharing WORD...: starts a command that outlives the login, and shares the lock until it ends.
detach_sharing() {
	detach flock -s -o "$boot_folder" "$@"
}
