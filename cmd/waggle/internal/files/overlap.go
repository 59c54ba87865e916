package files

import (
	"os"
	"path/filepath"
)

// WouldReplace reports whether writing to output would replace the file input, under
// whatever name. A device or a pipe may well be both read and written.
func WouldReplace(output, input string) bool {
	info, err := os.Stat(input)
	return err == nil && info.Mode().IsRegular() && output != "-" && input != "-" && is(output, info)
}

// Within reports whether a path, whose last parts need not exist, is the folder or lies in it.
func Within(path, folder string) bool {
	outer, err := os.Stat(folder)
	if err != nil || !outer.IsDir() {
		return false
	}
	at, err := filepath.EvalSymlinks(path)
	for err != nil && path != filepath.Dir(path) {
		path = filepath.Dir(path)
		at, err = filepath.EvalSymlinks(path)
	}
	// With no link left in the path, ".." leads to the real parent, and the root is its own.
	for !is(at, outer) {
		here, err := os.Stat(at)
		if at = filepath.Join(at, ".."); err != nil || is(at, here) {
			return false
		}
	}
	return true
}

func is(name string, file os.FileInfo) bool {
	info, err := os.Stat(name)
	return err == nil && os.SameFile(info, file)
}
