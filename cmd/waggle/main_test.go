package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"waggle/cmd/waggle/internal/script"
	"waggle/cmd/waggle/internal/session"
	"waggle/nixeval/nixtest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"waggle": main, "as-waggle": asWaggle})
}

// asWaggle runs its argument in the place of a compiled script.
func asWaggle() {
	os.Exit(int(session.Run(nil, func(s *session.Session) error { return script.RunShell(s, []byte(os.Args[1]), script.Launch{}) })))
}

// TestCommands runs what needs no node. The lab's tests run the rest.
func TestCommands(t *testing.T) {
	nixtest.Isolate(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			for _, setting := range os.Environ() {
				if name, value, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "NIX_") || strings.HasPrefix(name, "XDG_") || name == "HOME" {
					env.Setenv(name, value)
				}
			}
			env.Setenv("SYSTEM", nixtest.System())
			env.Setenv("PLAN", filepath.Join(nixtest.Checkout(), "plan", "testdata", "v1.json"))
			env.Setenv("COMPLETIONS", filepath.Join(nixtest.Checkout(), "cmd", "waggle", "completions"))
			env.Setenv("NODES", filepath.Join(nixtest.Checkout(), "cmd", "waggle", "testdata", "zones.nix"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits runs a command, which must end with the code that is the first argument.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
