package nixeval

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"waggle/nixeval/nixtest"
)

func TestEvalInEveryForm(t *testing.T) {
	f := newModuleFixture(t)
	for _, outputs := range []string{
		`colmena = { meta.nixpkgs = pkgs; a = { }; };`,
		`colmenaHive = colmenaHive "v0.5" { } { a = { }; };`,
		`nixosConfigurations.a = nixos [ ];`,
	} {
		equal(t, `["NIXOS","plain"]`, f.eval(f.flake(outputs), `{ nodes, pkgs, lib }: [ (lib.toUpper nodes.a.config.networking.hostName) pkgs.flavour ] # comment`))
	}
}

func TestEvalInstantiates(t *testing.T) {
	f := newFixture(t)
	e := f.flake(`colmena.a = plain { };`)
	var out strings.Builder
	f.must(e.Eval(t.Context(), `{ nodes, ... }: nodes.a.config.system.build.toplevel`, true, &out))
	equal(t, f.systems(e, "a")["a"].Derivation+"\n", out.String())
}

func TestEvalFile(t *testing.T) {
	f := newFixture(t)
	f.write("query.nix", `import ./names.nix`)
	const names = `{ nodes, ... }: builtins.attrNames nodes`
	f.write("names.nix", names)
	nixtest.Write(t, f.home, map[string]string{"loose.nix": names})
	for _, e := range []*Evaluator{f.flake(`colmena.a = plain { };`), f.hiveNix(`{ a = plain { }; }`)} {
		for _, file := range []string{f.dir + "/query.nix", f.home + "/loose.nix"} {
			var out strings.Builder
			f.must(e.EvalFile(t.Context(), file, false, &out))
			equal(t, "[\"a\"]\n", out.String())
		}
	}
}

func TestRepl(t *testing.T) {
	f := newFixture(t)
	e := f.flake(`colmena.a = plain { targetPort = 2200; };`)
	contains(t, f.repl(e, "nodes.a.config.deployment.targetPort + 22"), "2222")
}

// repl types a line into the REPL, and gives all that it shows.
func (f *fixture) repl(e *Evaluator, line string) string {
	nixtest.Write(f, f.home, map[string]string{"in": line + "\n"})
	in, err := os.Open(filepath.Join(f.home, "in"))
	f.must(err)
	out, err := os.Create(filepath.Join(f.home, "out"))
	f.must(err)
	stdin, stdout, stderr := os.Stdin, os.Stdout, os.Stderr
	os.Stdin, os.Stdout, os.Stderr = in, out, out
	err = e.Repl(f.Context())
	os.Stdin, os.Stdout, os.Stderr = stdin, stdout, stderr
	if err != nil {
		f.Error(err)
	}
	f.must(in.Close())
	f.must(out.Close())
	shown, err := os.ReadFile(out.Name())
	f.must(err)
	return string(shown)
}
