package lab

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/term"
)

const needsRoot = "the lab needs root on Linux; the Makefile uses sudo for it"

var skipped atomic.Int64

func skipWithoutRoot(t T) {
	t.Helper()
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		skipped.Add(1)
		t.Skipf(needsRoot)
	}
}

// Main is the TestMain of each package that uses the lab. It says how many tests were
// skipped for want of root, since go test calls their package "ok".
func Main(m *testing.M) {
	m.Run()
	if count := skipped.Load(); count > 0 {
		name := strings.TrimSuffix(filepath.Base(os.Args[0]), ".test")
		sayAloud(fmt.Sprintf("SKIPPED: %d of the tests in tests/%s: %s\n", count, name, needsRoot))
	}
}

// sayAloud writes to the terminal too, if there is one: given a list of packages
// and no -v, go test drops the output of those that pass.
func sayAloud(line string) {
	fmt.Fprint(os.Stderr, line)
	if testing.Verbose() || term.IsTerminal(int(os.Stderr.Fd())) {
		return
	}
	if terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
		defer discard(terminal)
		fmt.Fprint(terminal, line)
	}
}
