package manual

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"waggle/tests/lab"
)

var update = flag.Bool("update", false, "write the lab's output into the console blocks")

// pageFiles guards the pages, since several tests may update one.
var pageFiles sync.Mutex

func page(t *testing.T, name string) string {
	t.Helper()
	pageFiles.Lock()
	defer pageFiles.Unlock()
	text, err := os.ReadFile(filepath.Join(lab.Source(), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// rewriteSession replaces the content of one console block.
func rewriteSession(t *testing.T, name, old, session string) {
	t.Helper()
	pageFiles.Lock()
	defer pageFiles.Unlock()
	path := filepath.Join(lab.Source(), name)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	fence := func(content string) string { return "```console\n" + content + "```" }
	if count := strings.Count(string(text), fence(old)); count != 1 {
		t.Fatalf("%s has this block %d times, and must have it once:\n%s", name, count, old)
	}
	if err := os.WriteFile(path, []byte(strings.Replace(string(text), fence(old), fence(session), 1)), 0o644); err != nil {
		t.Fatal(err)
	}
}
