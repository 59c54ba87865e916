// Package stored tests that today's Waggle opens what a release has stored, and acts on it.
//
// That release's own binary wrote the fixtures, so they are never edited or made again. To
// add those of a later release, copy the tests and name new files; -freeze writes the files
// that are missing, with the binary that WAGGLE_TEST_BINARY names.
package stored

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

var freeze = flag.Bool("freeze", false, "write the missing fixtures with the release in WAGGLE_TEST_BINARY")

// frozen gives a fixture's text. Under -freeze, one that is missing is first made.
func frozen(t *testing.T, file string, produce func() string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if os.IsNotExist(err) && *freeze && os.Getenv("WAGGLE_TEST_BINARY") != "" {
		if err = os.WriteFile(file, []byte(produce()), 0o644); err == nil {
			t.Skipf("wrote %s", file)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func newFleet(t *testing.T) *fixture.Fleet {
	f := fixture.New(t)
	f.Deployer.WriteStandIns()
	f.Deployer.WriteSystemNix()
	return f
}

var storeName = regexp.MustCompile(`\b[0-9a-df-np-sv-z]{32}-([\w.-]+)`)

// withTodaysPaths gives each store path in a text the hash that a path of its name has on one
// of the machines. The hashes change with the lab's stand-ins, and with the platform.
func withTodaysPaths(t *testing.T, text string, machines ...*lab.Machine) string {
	t.Helper()
	today := map[string]string{}
	for _, m := range machines {
		for _, path := range storeName.FindAllStringSubmatch(m.Sh("ls /nix/store"), -1) {
			today[path[1]] = path[0]
		}
	}
	text = strings.ReplaceAll(text, "x86_64-linux", lab.NativePlatform)
	return storeName.ReplaceAllStringFunc(text, func(path string) string {
		_, name, _ := strings.Cut(path, "-")
		if today[name] == "" {
			t.Fatalf("no machine has a store path named %s", name)
		}
		return today[name]
	})
}

func assertEnds(t *testing.T, path, end string) {
	t.Helper()
	if !strings.HasSuffix(path, end) {
		t.Errorf("%q does not end in %q", path, end)
	}
}
