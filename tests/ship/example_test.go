package ship

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"waggle/nixeval/nixtest"
	"waggle/tests/fixture"
	"waggle/tests/lab"
)

var update = flag.Bool("update", false, "compile examples/zones/deploy.sh and its runtime again")

// exampleHive calls the example's flake with the stand-in for nixpkgs, which has
// none of the options that machine.nix sets.
const exampleHive = `((import ./flake.nix).outputs { self = null; nixpkgs = ./nixpkgs; waggle = null; }).colmena`

func TestExampleScriptIsCurrent(t *testing.T) {
	t.Parallel()
	d, example := lab.New(t).Deployer, filepath.Join(lab.Source(), "examples", "zones")
	nixtest.Nixpkgs(t, d.Path("nixpkgs"))
	d.Sh(`cp "$1/flake.nix" .; echo '{ name, ... }: { notes = [ name ]; }' >machine.nix`, example)
	d.WriteFile("hive.nix", exampleHive)
	script, runtime := filepath.Join(example, "deploy.sh"), filepath.Join(example, "waggle-runtime.sh")
	if *update {
		d.Waggle("compile", "-f", "hive.nix", "-o", "deploy.sh", "--runtime", "waggle-runtime.sh").Expect(0)
		for file, mode := range map[string]os.FileMode{script: 0o755, runtime: 0o644} {
			if err := os.WriteFile(file, []byte(d.ReadFile(filepath.Base(file))), mode); err != nil {
				t.Fatal(err)
			}
		}
	}
	if text, err := os.ReadFile(script); err != nil || bytes.Count(text, []byte("\n")) >= 200 {
		t.Errorf("the script for review should have under 200 lines (%v):\n%s", err, text)
	}
	if result := d.Waggle("compile", "-f", "hive.nix", "--check", "--ignore-systems", "-o", script, "--runtime", runtime); result.Exit != 0 {
		t.Errorf("%s\nrun: go test ./tests/ship -run TestExample -update", result.Output())
	}
	fixture.AssertContains(t, d.Run("sh", script, "--help").Expect(0).Stdout, "Example: deploy --on")
}
