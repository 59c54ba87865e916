package codegen

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// underBothForms gives a test a folder that holds "deploy", as one file and as two.
func underBothForms(t *testing.T, test func(t *testing.T, dir string)) {
	script, err := Script(onlyWeb, Options{})
	if err != nil {
		t.Fatal(err)
	}
	short, runtime := splitForTest(t, "runtime")
	t.Run("one file", func(t *testing.T) { test(t, folderWith(t, map[string]string{"deploy": string(script)})) })
	t.Run("two files", func(t *testing.T) { test(t, folderWith(t, map[string]string{"deploy": short, "runtime": runtime})) })
}

func TestAScriptNamesTheToolsThatAreMissingAndNothingElse(t *testing.T) {
	// The loader of the two-file form uses the second set itself.
	for _, missing := range []string{"awk sed", "cat mkdir od tr"} {
		bin := t.TempDir()
		for _, name := range append([]string{"nix-hash"}, Utilities...) {
			if slices.Contains(strings.Fields(missing), name) {
				continue
			}
			program, err := exec.LookPath(name)
			if err == nil {
				err = os.Symlink(program, filepath.Join(bin, name))
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		underBothForms(t, func(t *testing.T, dir string) {
			expectOfEachShell(t, dir, 2, "^error: not found on PATH: "+missing+"\nhint: .*\n$", "-c", `PATH=$1; shift; . ./deploy`, "deploy", bin, "--help")
		})
	}
}

func TestAScriptHandsOnNoTMPDIRThatIsGone(t *testing.T) {
	underBothForms(t, func(t *testing.T, dir string) {
		// The script starts awk before it reads its arguments.
		const run = `export TMPDIR=$1; shift; awk() { printenv TMPDIR >seen; command awk "$@"; }; (. ./deploy) >/dev/null && echo "[$(cat seen)]"`
		expectOfEachShell(t, dir, 0, `^\[\]\n$`, "-c", run, "deploy", filepath.Join(dir, "gone"), "--help")
		expectOfEachShell(t, dir, 0, `^\[/tmp\]\n$`, "-c", run, "deploy", "/tmp", "--help")
	})
}
