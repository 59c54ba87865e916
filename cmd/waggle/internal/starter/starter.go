// Package starter is what waggle init does: it writes a first flake where there is no
// hive, and otherwise says what the hive holds and which lines it lacks. It never
// changes a file that exists.
package starter

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"waggle/hive"
	"waggle/nix"
)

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

// waggleInput finds the template's paragraphs that take Waggle as an input, for mkDeploy. The
// first flake does without them, since only the user knows where Waggle's own flake is.
var waggleInput = regexp.MustCompile(`(?m)^ *#.*\n(.+\n)*.*inputs\.waggle.*\n(.+\n)*\n`)

// Write writes the first flake into a folder, and gives the text that says what to do next.
func Write(folder string) (string, error) {
	entries, err := nix.Template.ReadDir("template")
	if err != nil {
		return "", err
	}
	// All names are checked first, so that a refusal leaves no file behind.
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if _, err := os.Lstat(path); err == nil {
			return "", hive.Problem{
				Message: hive.Printable(path) + " exists already, so nothing was written",
				Hint:    "move it aside, or run waggle init in an empty folder",
			}
		}
	}
	for _, entry := range entries {
		text, err := nix.Template.ReadFile("template/" + entry.Name())
		if err != nil {
			return "", err
		}
		if err := os.WriteFile(filepath.Join(folder, entry.Name()), waggleInput.ReplaceAll(text, nil), 0o666); err != nil {
			return "", hive.Problem{Message: fmt.Sprintf("cannot write the flake: %v", err), Hint: "run waggle init in a folder that you can write to"}
		}
	}
	return written + nextCommands, nil
}
