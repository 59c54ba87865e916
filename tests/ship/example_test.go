package ship

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"waggle/nixeval/nixtest"
	"waggle/tests/fixture"
	"waggle/tests/lab"
)

var update = flag.Bool("update", false, "compile examples/zones/deploy.sh again")

// exampleHive calls the example's flake with the stand-in for nixpkgs, which has
// none of the options that machine.nix sets.
const exampleHive = `((import ./flake.nix).outputs { self = null; nixpkgs = ./nixpkgs; waggle = null; }).colmena`

func TestExampleScriptIsCurrent(t *testing.T) {
	t.Parallel()
	d, example := lab.New(t).Deployer, filepath.Join(lab.Source(), "examples", "zones")
	nixtest.Nixpkgs(t, d.Path("nixpkgs"))
	d.Sh(`cp "$1/flake.nix" .; echo '{ name, ... }: { notes = [ name ]; }' >machine.nix`, example)
	d.WriteFile("hive.nix", exampleHive)
	script := filepath.Join(example, "deploy.sh")
	if *update {
		if err := os.WriteFile(script, []byte(d.Waggle("compile", "-f", "hive.nix").Expect(0).Stdout), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if result := d.Waggle("compile", "-f", "hive.nix", "--check", "--ignore-systems", "-o", script); result.Exit != 0 {
		t.Errorf("%s\nrun: go test ./tests/ship -run TestExample -update", result.Output())
	}
	fixture.AssertContains(t, d.Run("sh", script, "--help").Expect(0).Stdout, "Example: deploy --on")
}
