package nix_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"waggle/nixeval/nixtest"
)

// goTool runs Go on the whole module. It looks at each file first, since only
// then does `go test` know that a cached result depends on them.
func goTool(t *testing.T, args ...string) {
	t.Helper()
	must(t, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		_, _ = os.Stat(path)
		return nil
	}))
	nixtest.Run(t, "..", append([]string{"go"}, args...)...)
}

// publish makes a git repository of Waggle's flake, and gives its URL.
func publish(t *testing.T) string {
	t.Helper()
	dir := nixtest.TempDir(t)
	must(t, os.CopyFS(filepath.Join(dir, "nix"), os.DirFS(".")))
	for _, name := range []string{"flake.nix", "flake.lock"} {
		nixtest.Write(t, dir, map[string]string{name: read(t, filepath.Join("..", name))})
	}
	nixtest.Commit(t, dir)
	return "git+file://" + dir
}

// nix gives the output of a Nix command, or all that it said as an error.
func nix(dir string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("nix", append([]string{"--extra-experimental-features", "nix-command flakes"}, args...)...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", errors.Join(err, errors.New(stderr.String()))
	}
	return strings.TrimSpace(string(output)), nil
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
