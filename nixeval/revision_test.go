package nixeval

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"waggle/nixeval/nixtest"
)

func TestTheRevisionThatADeployIsRecordedUnder(t *testing.T) {
	t.Parallel()
	for file, text := range map[string]string{"flake.nix": "{ outputs = _: { colmena = { }; }; }", "hive.nix": "{ }"} {
		dir := t.TempDir()
		expect := func(when, want string) {
			t.Helper()
			e, err := Open(t.Context(), filepath.Join(dir, file), Options{NoCache: true})
			if err != nil {
				t.Fatal(err)
			}
			if got := e.Revision(); e.Close() != nil || got != want {
				t.Errorf("%s %s: got %q, want %q", file, when, got, want)
			}
		}
		if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		expect("without git", "")
		head := strings.TrimSpace(nixtest.Run(t, dir, "sh", "-ec",
			"git init -q; git add -A; git -c user.name=t -c user.email=t@example.invalid commit -qm one; touch untracked; git rev-parse HEAD"))
		expect("as committed", head)
		nixtest.Run(t, dir, "sh", "-c", `echo >>"$0"`, file)
		expect("after an edit", head+"-dirty")
	}
}
