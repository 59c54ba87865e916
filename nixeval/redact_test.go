package nixeval

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const secret = "hunter2"

func TestSecretIsNeverKept(t *testing.T) {
	f := newModuleFixture(t)
	// Nix copies a flake's source to the store, so the secret is put together.
	const nodes = `{ meta.nixpkgs = pkgs; a.deployment.keys.k.text = "hunt" + "er2"; }`
	outside := filepath.Join(f.home, "outside")
	f.must(os.WriteFile(outside, []byte(secret), 0o600))
	withFile := nodes + ` // { b.deployment.keys.k.keyFile = ` + outside + `; }`

	for _, e := range []*Evaluator{f.flake(`colmena = ` + withFile + `;`), f.hiveNix(withFile)} {
		f.nodes(e)
		for _, system := range f.systems(e, "a", "b") {
			f.run("nix-store", "--realise", system.Derivation)
		}
		texts, err := e.KeyTexts(t.Context(), []string{"a"})
		f.must(err)
		equal(t, secret, string(texts["a"]["k"]))
	}

	equal(t, 3, len(f.cacheFiles()))
	equal(t, false, strings.Contains(f.log.String(), secret))
	var holders []string
	// This holds the store, Nix's database and logs, and the caches.
	f.must(filepath.WalkDir(filepath.Dir(f.home), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if strings.Contains(string(content), secret) {
			holders = append(holders, path)
		}
		return err
	}))
	equal(t, []string{outside}, holders)
}

func TestSecretIsInNoError(t *testing.T) {
	f := newModuleFixture(t)
	f.options.ShowTrace = true
	for _, c := range []struct{ node, want string }{
		{`{ deployment.keys.k = "hunter2"; }`, "deployment.keys.k"},
		{`{ deployment.keys = "hunter2"; }`, "deployment.keys"},
		{`{ deployment.keys.k.text = [ "hunter2" ]; }`, "deployment.keys.k.text"},
		{`{ deployment.keys.k.txet = "hunter2"; }`, "deployment.keys.k.txet"},
		{`{ deployment.key.k.text = "hunter2"; }`, "deployment.key"},
		{"{ deploymnet.keys.k.text = \"a\\nhunter2\\n\"; }", "deploymnet"},
		{`[ { deployment.keys.k.text = "hunter2"; } { deployment.keys.k.text = "hunter22"; } ]`, "conflicting"},
		{`{ deployment.keys.k = { text="hunter2"; user = throw "thrown"; }; }`, "thrown"},
		{"{ deployment.keys.k.text =\n\"hunter2\";\ndeployment.tags = throw \"thrown\"; }", "thrown"},
		{"{ deployment.keys.k.text = ''\n\n\npassword=hunter2\nuser=${{ }.absent}\nagain=hunter2\n''; }", "absent"},
		{`{ deployment.keys.k = { text = "hunter2"; user = ; }; }`, "syntax error"},
		{`nixos [ { deployment.keys.k.text = "a\nhunter2\n"; } ]`, "nixosModules.default"},
		{`pkgs.lib.evalModules { modules = [ { deployment.keys.k.text = "a\nhunter2\n"; } ]; }`, "nixosModules.default"},
	} {
		f.log.Reset()
		f.write("node.nix", scoped(c.node))
		err := f.anyFailure(f.hiveNix(`{ meta.nixpkgs = pkgs; a = import ./node.nix; }`), "a")
		says(t, err, c.want)
		if output := err.Error() + f.log.String(); strings.Contains(output, secret) {
			t.Errorf("%s gives away its secret:\n%s", c.node, output)
		}
	}
}

func TestSecretIsInNoErrorOfPlainNodes(t *testing.T) {
	f := newFixture(t)
	err := f.refusal(f.flake(`colmena = {
		a = plain { keys.k = "hunter2"; }; b = plain { keys.k.text = [ "hunter2" ]; }; c = plain { keys.k.txet = "hunter2"; };
		d = plain { keys = "hunter2"; }; e = plain { key.k.text = "hunter2"; }; f = plain "hunter2";
	};`))
	says(t, err, "a: ", "b: ", "c: ", "d: ", "e: ", "f: ")
	kept := err.Error()
	for _, file := range f.cacheFiles() {
		content, err := os.ReadFile(file)
		f.must(err)
		kept += string(content)
	}
	if strings.Contains(kept, secret) {
		t.Errorf("the secret is in the error or the cache:\n%s", kept)
	}
}

func TestOtherErrorsKeepTheirValues(t *testing.T) {
	f := newModuleFixture(t)
	says(t, f.anyFailure(f.hiveNix(`{ meta.nixpkgs = pkgs; a.nots = [ "a value" ]; }`), "a"), "`nots' does not exist", "a value")
}

// anyFailure joins the errors from each way of reading a node.
func (f *fixture) anyFailure(e *Evaluator, name string) error {
	_, failed, err := e.Systems(f.Context(), []string{name})
	_, textErr := e.KeyTexts(f.Context(), []string{name})
	return errors.Join(f.refusal(e), err, failed[name], textErr)
}
