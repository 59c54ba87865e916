# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The lock on Linux: the kernel's, on the file $lock. The session's shell holds it on descriptor 9.

# seize_lock SECONDS: takes the lock within that time.
seize_lock() {
	exec 9<"$lock"
	flock -w "$1" 9
}

drop_lock() {
	exec 9<&-
}

# await_free_lock SECONDS: whether nobody holds it within that time.
await_free_lock() {
	flock -s -w "$1" 5 5<"$lock"
}
