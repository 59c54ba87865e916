package files

import "os"

// WouldReplace reports whether writing to output would replace the file input, under
// whatever name. A device or a pipe may well be both read and written.
func WouldReplace(output, input string) bool {
	info, err := os.Stat(input)
	return err == nil && info.Mode().IsRegular() && output != "-" && input != "-" && is(output, info)
}

func is(name string, file os.FileInfo) bool {
	info, err := os.Stat(name)
	return err == nil && os.SameFile(info, file)
}
