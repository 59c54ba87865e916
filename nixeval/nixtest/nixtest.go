// Package nixtest gives Waggle's own tests a private Nix store and a stand-in
// for nixpkgs. It is no part of Waggle's interface.
package nixtest

import (
	"bytes"
	"cmp"
	"embed"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

//go:embed nixpkgs
var standIn embed.FS

// Isolate gives the test a store, a configuration and a home of its own, by way
// of the environment. Flakes are not enabled there. WAGGLE_TEST_NIX may name the
// bin folder of another Nix than the one on PATH. It returns the home.
func Isolate(t testing.TB) string {
	t.Helper()
	findLib()
	if bin := os.Getenv("WAGGLE_TEST_NIX"); bin != "" {
		t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	}
	root := TempDir(t)
	// The store's folders are read-only, which would stop their removal.
	t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+w", root).Run() })
	for name, value := range map[string]string{
		"NIX_STORE_DIR": root + "/store", "NIX_STATE_DIR": root + "/state", "NIX_LOG_DIR": root + "/log",
		"NIX_CONF_DIR": root + "/etc", "NIX_REMOTE": "local", "NIX_PATH": "", "NIX_CONFIG": "",
		"NIX_USER_CONF_FILES": "", "HOME": root + "/home",
		"XDG_CACHE_HOME": root + "/home/.cache", "XDG_CONFIG_HOME": root + "/home/.config",
		"XDG_DATA_HOME": root + "/home/.local/share", "XDG_STATE_HOME": root + "/home/.local/state",
	} {
		t.Setenv(name, value)
	}
	Write(t, root, map[string]string{
		"etc/nix.conf":      "build-users-group =\nsandbox = false\nsubstituters =\nfsync-metadata = false\nflake-registry = " + root + "/etc/registry.json\n",
		"etc/registry.json": `{"version": 2, "flakes": []}`,
		"home/.gitconfig":   "[user]\nname = Test\nemail = test@example.org\n[init]\ndefaultBranch = main\n",
	})
	// Two processes that open a new store at once trip over each other.
	Run(t, root, "nix-store", "--init")
	return root + "/home"
}

// TempDir is t.TempDir without links on the way, which Nix refuses in a store.
func TempDir(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	return dir
}

// System is this machine's name in Nix, such as "x86_64-linux".
func System() string {
	return strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(runtime.GOARCH) + "-" + runtime.GOOS
}

// Write makes files, given by their paths below dir.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o644))
	}
}

// Run gives the trimmed output of a command that has to succeed.
func Run(t testing.TB, dir string, command ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%q: %v\n%s", command, err, &stderr)
	}
	return strings.TrimSpace(string(output))
}

// Commit makes dir a git repository if it is none, and commits all that is in it.
func Commit(t testing.TB, dir string) {
	t.Helper()
	Run(t, dir, "git", "init", "--quiet")
	Run(t, dir, "git", "add", "--all")
	Run(t, dir, "git", "commit", "--quiet", "--allow-empty", "--message", "Change the hive")
}

// Checkout is the root of Waggle's source.
func Checkout() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..")
}

// Nixpkgs writes a stand-in for nixpkgs to the new folder dir: the real lib, a
// tiny package set and a tiny NixOS. It skips the test when there is no lib.
func Nixpkgs(t testing.TB, dir string) {
	t.Helper()
	lib := findLib()
	if lib == "" {
		lib = fetchLib()
	}
	if lib == "" {
		t.Skip("SKIPPED, so the module system is untested: nixpkgs could not be fetched; set WAGGLE_TEST_NIXPKGS to a checkout of it")
	}
	files, err := fs.Sub(standIn, "nixpkgs")
	must(t, err)
	must(t, os.CopyFS(dir, files))
	must(t, fs.WalkDir(os.DirFS(lib), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			if entry != nil && entry.Name() == "tests" {
				return fs.SkipDir
			}
			return err
		}
		content, err := os.ReadFile(filepath.Join(lib, name))
		Write(t, filepath.Join(dir, "lib"), map[string]string{name: string(content)})
		return err
	}))
}

// findLib runs before Isolate hides the user's home.
var findLib = sync.OnceValue(func() string {
	if chosen := os.Getenv("WAGGLE_TEST_NIXPKGS"); chosen != "" {
		return filepath.Join(chosen, "lib")
	}
	if _, err := os.Stat(keptLib); err != nil {
		return ""
	}
	return keptLib
})

var keptLib = filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), os.Getenv("HOME")+"/.cache"), "waggle-tests", "nixpkgs", "lib")

// fetchLib takes lib from the nixpkgs that flake.lock pins, and keeps it for
// later runs. It goes through the calling test's private store.
var fetchLib = sync.OnceValue(func() string {
	output, err := exec.Command("nix-instantiate", "--eval", "--read-write-mode", "--json",
		"--extra-experimental-features", "flakes", "--option", "connect-timeout", "5", "--option", "download-attempts", "1",
		"--argstr", "lock", filepath.Join(Checkout(), "flake.lock"), "--expr",
		`{ lock }: (builtins.fetchTree (builtins.fromJSON (builtins.readFile lock)).nodes.nixpkgs.locked).outPath`).Output()
	if err != nil || os.MkdirAll(filepath.Dir(keptLib), 0o755) != nil {
		return ""
	}
	// Another package's tests may be doing the same, so it arrives by rename.
	partial, err := os.MkdirTemp(filepath.Dir(keptLib), "partial-")
	if err != nil {
		return ""
	}
	defer func() { _ = os.RemoveAll(partial) }()
	if os.CopyFS(partial, os.DirFS(filepath.Join(strings.Trim(string(output), "\"\n"), "lib"))) != nil {
		return ""
	}
	_ = os.Rename(partial, keptLib)
	return keptLib
})

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
