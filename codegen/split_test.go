package codegen

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"waggle/plan"
)

var onlyWeb = plan.Plan{Layers: [][]string{{"web"}}}

func splitForTest(t *testing.T, path string) (script, runtime string) {
	t.Helper()
	short, file, err := Split(onlyWeb, Options{}, path)
	if err != nil {
		t.Fatal(err)
	}
	return string(short), string(file)
}

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// expectOfEachShell runs a script from dir. It must leave no temporary file.
func expectOfEachShell(t *testing.T, dir string, exit int, says string, args ...string) {
	t.Helper()
	for _, shell := range [][]string{{"dash"}, {"bash"}, {"busybox", "ash"}, {"mksh"}} {
		t.Run(shell[0], func(t *testing.T) {
			if _, err := exec.LookPath(shell[0]); err != nil {
				t.Skip(err)
			}
			temporary := t.TempDir()
			cmd := exec.Command(shell[0], slices.Concat(shell[1:], args)...)
			cmd.Dir, cmd.Env = dir, append(os.Environ(), "TMPDIR="+temporary)
			output, err := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() != exit || !regexp.MustCompile(says).Match(output) {
				t.Errorf("want exit %d and %s, got %v:\n%s", exit, says, err, output)
			}
			if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
				t.Errorf("it left %v (%v)", left, err)
			}
		})
	}
}

func TestBothFormsComeFromTheSameBytes(t *testing.T) {
	whole, err := Script(onlyWeb, Options{})
	if err != nil {
		t.Fatal(err)
	}
	script, runtime := splitForTest(t, "runtime")
	own, _, _ := strings.Cut(script, endOfHive)
	_, shared, _ := strings.Cut(runtime, lintExceptions)
	if own+endOfHive+shared+closing != string(whole) {
		t.Error("the short script's own part and the runtime do not add up to the script of one file")
	}
}

func TestAScriptFindsItsRuntime(t *testing.T) {
	const name = "it's $a *\nruntime"
	script, runtime := splitForTest(t, "../l ib/"+name)
	dir := folderWith(t, map[string]string{"a b/-bin/de ploy": script, "a b/l ib/" + name: runtime, "else where/file": ""})
	for link, target := range map[string]string{
		"else where/near": "../a b/-bin/de ploy", "far": filepath.Join(dir, "else where/near"), "folder": "a b/-bin",
	} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	for name, c := range map[string]struct{ from, path string }{
		"beside it": {dir + "/a b/-bin", "de ploy"}, "from afar": {"/", dir + "/a b/-bin/de ploy"},
		"by two links": {dir, "far"}, "by a linked folder": {dir, "folder/de ploy"},
	} {
		t.Run(name, func(t *testing.T) { expectOfEachShell(t, c.from, 0, "Usage: ", c.path, "--help") })
	}
}

func TestAScriptRefusesAnotherRuntime(t *testing.T) {
	script, runtime := splitForTest(t, "runtime")
	const differs = `^error: the runtime ./runtime is not the one .*\nhint: .*\n$`
	for name, text := range map[string]string{
		"edited": "echo ran\n" + runtime, "cut short": runtime[:len(runtime)-1], "empty": "",
		"CRLF": strings.ReplaceAll(runtime, "\n", "\r\n"), "with a NUL": runtime + "\x00",
	} {
		t.Run(name, func(t *testing.T) {
			expectOfEachShell(t, folderWith(t, map[string]string{"deploy": script, "runtime": text}), 2, differs, "deploy", "--help")
		})
	}
	expectOfEachShell(t, folderWith(t, map[string]string{"deploy": script}), 2, `^error: the runtime ./runtime is missing.*\nhint: .*\n$`, "deploy", "--help")
}

func TestAScriptRunsTheBytesThatItChecked(t *testing.T) {
	script, runtime := splitForTest(t, "runtime")
	hasher, err := exec.LookPath("nix-hash")
	if err != nil {
		t.Fatal(err)
	}
	// A checkout replaces the runtime just after it has been checked.
	dir := folderWith(t, map[string]string{
		"deploy": script, "right": runtime,
		"bin/nix-hash": "#!/bin/sh\n" + string(Quote(hasher)) + ` "$@" && echo 'exit 9' >"$CHECKOUT/runtime"` + "\n",
	})
	t.Setenv("CHECKOUT", dir)
	t.Setenv("PATH", dir+"/bin:"+os.Getenv("PATH"))
	expectOfEachShell(t, dir, 0, `(?s)Usage: .*exit 9\n$`, "-c", `cp right runtime && (. ./deploy) && cat runtime`, "deploy", "--help")
}

func TestScriptsNameTheVersionOfThePackage(t *testing.T) {
	text, err := os.ReadFile("../nix/package.nix")
	if err != nil || !strings.Contains(string(text), `version = "`+release+`";`) {
		t.Errorf("nix/package.nix is not of version %s (%v)", release, err)
	}
}
