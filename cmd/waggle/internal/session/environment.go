package session

import (
	"os"
	"path/filepath"
)

// toolPath is set by the Nix package, to the folders of the programs that it brings.
var toolPath string

// settleEnvironment adjusts the variables that this process and all its children go by.
func settleEnvironment() error {
	if toolPath != "" {
		// The user's own come first: their ssh is the one that reads their config, and hooks expect their utilities.
		path := toolPath
		if own := os.Getenv("PATH"); own != "" {
			path = own + string(os.PathListSeparator) + toolPath
		}
		if err := os.Setenv("PATH", path); err != nil {
			return err
		}
	}
	// A shell often outlives its TMPDIR, as in tmux after a nix-shell. Without one, every program takes /tmp.
	temporary := os.Getenv("TMPDIR")
	if info, err := os.Stat(temporary); err != nil || !info.IsDir() {
		return os.Unsetenv("TMPDIR")
	}
	if filepath.IsAbs(temporary) {
		return nil
	}
	// Some children start in another folder.
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	return os.Setenv("TMPDIR", here+"/"+temporary)
}
