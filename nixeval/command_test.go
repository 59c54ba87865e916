package nixeval

import (
	"strings"
	"testing"
)

func TestNixsRetriesAreNotShown(t *testing.T) {
	const busy = "SQLite database '/nix/var/nix/db/db.sqlite' is busy"
	said := strings.Join([]string{
		"warning: error: " + busy, "\x1b[35;1mwarning:\x1b[0m " + busy + " (SQLITE_PROTOCOL)", "error (ignored): error: " + busy,
		"warning: the tree is dirty", "error: " + busy,
	}, "\n")
	var log strings.Builder
	_, err := Options{Log: &log}.run(t.Context(), call{program: "sh", args: []string{"-c", "cat >&2; exit 1"}, stdin: said})
	if log.String() != "warning: the tree is dirty\n" || err == nil || err.Error() != busy {
		t.Errorf("the log is %q, and the error %v", log.String(), err)
	}
}
