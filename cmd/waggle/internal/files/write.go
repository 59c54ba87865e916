// Package files reads the files that a user names within bounds, and writes them
// whole or not at all.
package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"waggle/hive"
)

// Write replaces a file by rename, so that a failure leaves the old one. It
// writes to standard output when the name is empty or "-".
func Write(name string, content []byte, mode fs.FileMode) error {
	if name == "" || name == "-" {
		_, err := os.Stdout.Write(content)
		return err
	}
	if err := Replace(name, content, mode); err != nil {
		return fmt.Errorf("cannot write %s: %w", hive.Printable(name), reasonOf(err))
	}
	return nil
}

// Replace is Write for a name that is always a file, with the system's own error.
func Replace(name string, content []byte, mode fs.FileMode) error {
	// A rename would put a file in the place of a device, a pipe or a link.
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(name, content, mode)
	}
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	file, err := renameio.NewPendingFile(name, renameio.WithTempDir(filepath.Dir(name)), renameio.WithPermissions(mode))
	if err != nil {
		return err
	}
	if _, err := file.Write(content); err != nil {
		return errors.Join(err, file.Cleanup())
	}
	return errors.Join(file.CloseAtomicallyReplace(), file.Cleanup())
}

// reasonOf drops the operation and the path, which may be a temporary file's.
func reasonOf(err error) error {
	var onPath *fs.PathError
	if errors.As(err, &onPath) {
		return onPath.Err
	}
	return err
}
