package nixeval

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"waggle/hive"
	"waggle/nix"
	"waggle/nixeval/nixtest"
)

//go:embed testdata/fixture.nix
var fixtureText string

// fixture is a hive's folder, with a store of its own.
type fixture struct {
	*testing.T
	dir, home string
	options   Options
	log       bytes.Buffer
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, home: nixtest.Isolate(t), dir: nixtest.TempDir(t)}
	f.options.Log = &f.log
	f.write("fixture.nix", fixtureText)
	return f
}

// newModuleFixture has the module system too.
func newModuleFixture(t *testing.T) *fixture {
	f := newFixture(t)
	nixtest.Nixpkgs(t, filepath.Join(f.dir, "nixpkgs"))
	f.must(os.CopyFS(filepath.Join(f.dir, "waggle"), nix.Evaluator))
	return f
}

func (f *fixture) write(name, content string) {
	nixtest.Write(f, f.dir, map[string]string{name: content})
}

func (f *fixture) run(command ...string) string { return nixtest.Run(f, f.dir, command...) }

func (f *fixture) nix(args ...string) string {
	return f.run(slices.Concat([]string{"nix"}, flakeFlags, args)...)
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// scoped puts testdata/fixture.nix in an expression's scope.
func scoped(expression string) string {
	return fmt.Sprintf("with import ./fixture.nix %q; %s", nixtest.System(), expression)
}

func (f *fixture) writeFlake(outputs string) {
	f.write("flake.nix", "{ outputs = { self }: "+scoped("{\n"+outputs+"\n}")+"; }")
}

func (f *fixture) open(config string) *Evaluator {
	f.Helper()
	e, err := Open(f.Context(), config, f.options)
	f.must(err)
	f.Cleanup(func() { f.must(e.Close()) })
	return e
}

func (f *fixture) flake(outputs string) *Evaluator {
	f.Helper()
	f.writeFlake(outputs)
	return f.open(f.dir)
}

func (f *fixture) hiveNix(expression string) *Evaluator {
	f.Helper()
	f.write("hive.nix", scoped(expression))
	return f.open(filepath.Join(f.dir, "hive.nix"))
}

func (f *fixture) outline(source Source) hive.Hive {
	f.Helper()
	h, err := source.Outline(f.Context())
	f.must(err)
	return h
}

// nodes reads the named nodes, or else all.
func (f *fixture) nodes(source Source, names ...string) map[string]hive.Node {
	f.Helper()
	if names == nil {
		names = f.outline(source).Names
	}
	nodes, err := source.Nodes(f.Context(), names)
	f.must(err)
	return nodes
}

func (f *fixture) systems(source Source, names ...string) map[string]hive.System {
	f.Helper()
	systems, failed, err := source.Systems(f.Context(), names)
	f.must(err)
	for _, err := range failed {
		f.must(err)
	}
	return systems
}

// refusal is the first error on the way to reading every node.
func (f *fixture) refusal(source Source) error {
	h, err := source.Outline(f.Context())
	if err == nil {
		_, err = source.Nodes(f.Context(), h.Names)
	}
	return err
}

func (f *fixture) eval(e *Evaluator, function string) string {
	f.Helper()
	var out strings.Builder
	f.must(e.Eval(f.Context(), function, false, &out))
	return strings.TrimSuffix(out.String(), "\n")
}

// traces counts how often the hive has traced a message.
func (f *fixture) traces(message string) int {
	return strings.Count(f.log.String(), "trace: "+message+"\n")
}

// recordCalls notes the arguments of each later run of a program, which still runs.
func (f *fixture) recordCalls(program string) (calls func() string) {
	original, err := exec.LookPath(program)
	f.must(err)
	folder := nixtest.TempDir(f)
	script := fmt.Sprintf("#!/bin/sh\necho \"$*\" >>'%s/calls'\nexec '%s' \"$@\"\n", folder, original)
	f.must(os.WriteFile(filepath.Join(folder, program), []byte(script), 0o755))
	f.Setenv("PATH", folder+":"+os.Getenv("PATH"))
	return func() string {
		content, err := os.ReadFile(filepath.Join(folder, "calls"))
		f.must(err)
		return string(content)
	}
}

func oneWorker(t *testing.T) {
	cores := runtime.GOMAXPROCS(1)
	t.Cleanup(func() { runtime.GOMAXPROCS(cores) })
}

func contains(t testing.TB, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q is not in:\n%s", part, text)
	}
}

func equal[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func says(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one that says %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error does not say %q:\n%v", part, err)
		}
	}
}

// defaultNode is a node that sets nothing.
func defaultNode(name string) hive.Node {
	return hive.Node{
		Name: name, TargetHost: name, TargetUser: "root",
		PrivilegeEscalationCommand: []string{"sudo", "-H", "--"},
		RebootTimeout:              600, ActivationTimeout: 1800, ReplaceUnknownProfiles: true,
		HealthTimeout: 120, Rollback: hive.Rollback{Timeout: 60},
	}
}
