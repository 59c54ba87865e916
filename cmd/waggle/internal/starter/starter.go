// Package starter is what waggle init does: it writes a first flake where there is no
// hive, and otherwise says what the hive holds and which lines it lacks. It never
// changes a file that exists.
package starter

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"waggle/hive"
)

//go:embed files
var embedded embed.FS

// Vacant gives the folder for a new flake, or false if there is a hive to describe.
// The config is the value of --config.
func Vacant(config string) (folder string, vacant bool) {
	folder = cmp.Or(config, ".")
	entries, err := os.ReadDir(folder)
	if err != nil || holdsHive(folder) {
		return "", false
	}
	// A folder with files in it, below a hive, is a part of that hive.
	inUse := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !strings.HasPrefix(entry.Name(), ".") })
	return folder, config != "" || !inUse || !belowHive()
}

func holdsHive(folder string) bool { return holds(folder, "flake.nix") || holds(folder, "hive.nix") }

func holds(folder, name string) bool {
	_, err := os.Stat(filepath.Join(folder, name))
	return err == nil
}

func belowHive() bool {
	folder, err := os.Getwd()
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	for err == nil && folder != filepath.Dir(folder) {
		if folder = filepath.Dir(folder); holdsHive(folder) {
			return true
		}
	}
	return false
}

const written = `Wrote flake.nix and common.nix, with two nodes: a router, and a server behind it.

Next, in that folder:
  1. Put your machines' names and addresses in flake.nix.
  2. Put their disks, boot loader and your ssh key in common.nix.
  3. If the folder is in a git repository, run: git add flake.nix common.nix
`

// Write writes the first flake into a folder, and gives the text that says what to do next.
func Write(folder string) (string, error) {
	files, err := fs.Sub(embedded, "files")
	if err != nil {
		return "", err
	}
	names, err := fs.Glob(files, "*")
	if err != nil {
		return "", err
	}
	// CopyFS overwrites nothing either, but it would stop with only some files written.
	for _, name := range names {
		path := filepath.Join(folder, name)
		if _, err := os.Lstat(path); err == nil {
			return "", hive.Problem{
				Message: hive.Printable(path) + " exists already, so nothing was written",
				Hint:    "move it aside, or run waggle init in an empty folder",
			}
		}
	}
	if err := os.CopyFS(folder, files); err != nil {
		return "", hive.Problem{Message: fmt.Sprintf("cannot write the flake: %v", err), Hint: "run waggle init in a folder that you can write to"}
	}
	return written + nextCommands, nil
}
