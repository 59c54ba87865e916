// Package format holds every shell file of the checkout to the layout of mvdan/sh, which is shfmt's.
package format

import (
	"bytes"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"mvdan.cc/sh/v3/syntax"
)

var update = flag.Bool("update", false, "rewrite the shell files in that layout")

const checkout = "../.."

func TestShellIsFormatted(t *testing.T) {
	files := []string{filepath.Join(checkout, ".ci", "run")}
	// Not examples, whose script is the compiler's output.
	for _, folder := range []string{"cmd", "codegen", "nix", "tests"} {
		err := filepath.WalkDir(filepath.Join(checkout, folder), func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".sh") {
				files = append(files, path)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, file := range files {
		if err := check(t, file); err != nil {
			t.Error(err)
		}
	}
}

func check(t *testing.T, file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	program, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX), syntax.KeepComments(true)).Parse(bytes.NewReader(text), file)
	if err != nil {
		return err
	}
	var formatted bytes.Buffer
	if err := syntax.NewPrinter().Print(&formatted, program); err != nil || bytes.Equal(text, formatted.Bytes()) {
		return err
	}
	if *update {
		return os.WriteFile(file, formatted.Bytes(), 0o644)
	}
	t.Errorf("%s (-is +should be):\n%s\nrun: go test ./tests/format -update", file, cmp.Diff(string(text), formatted.String()))
	return nil
}
