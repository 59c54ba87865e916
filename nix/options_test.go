package nix_test

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"testing"

	"waggle/nixeval/nixtest"
)

// optionRow is a row of a table whose first cell is an option, and whose third is its default.
var optionRow = regexp.MustCompile("(?m)^\\| `([^`]+)` \\| [^|]+ \\| ([^|]+) \\|")

func TestManualListsEveryOptionWithItsDefault(t *testing.T) {
	nixtest.Isolate(t)
	nixpkgs := filepath.Join(nixtest.TempDir(t), "nixpkgs")
	nixtest.Nixpkgs(t, nixpkgs)
	var declared map[string]string
	must(t, json.Unmarshal([]byte(nixtest.Run(t, "", "nix-instantiate", "--eval", "--strict", "--json",
		"--argstr", "nixpkgs", nixpkgs, "testdata/options.nix")), &declared))

	documented := map[string]string{}
	for _, row := range optionRow.FindAllStringSubmatch(read(t, "../docs/options.md"), -1) {
		documented[row[1]] = row[2]
	}
	equal(t, declared, documented)
}
