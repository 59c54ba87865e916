//go:build !linux && !darwin

package nixeval

// freeMemory is a cautious guess at the bytes that new processes can take.
func freeMemory() int64 { return 4096 * mebibyte }
