package nixeval

import "golang.org/x/sys/unix"

// freeMemory is the number of bytes that new processes can take. macOS keeps
// almost none free and compresses on demand, so this is half of what it has.
func freeMemory() int64 {
	total, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return 4096 * mebibyte
	}
	return int64(total / 2)
}
