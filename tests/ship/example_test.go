package ship

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"waggle/nixeval/nixtest"
	"waggle/tests/fixture"
	"waggle/tests/lab"
)

var update = flag.Bool("update", false, "compile examples/zones/deploy.sh again")

// exampleHive calls the example's flake with the stand-in for nixpkgs, which has
// none of the options that machine.nix sets.
const exampleHive = `((import ./flake.nix).outputs { self = null; nixpkgs = ./nixpkgs; waggle = null; }).colmena`

// runtimeChecksum finds the runtime's checksum in a script, whole or cut short. The example
// leaves it out, so that it stays current when only the runtime changes.
var runtimeChecksum = regexp.MustCompile(`(runtime|runtime\.sh) [0-9a-f]{12,64}\b`)

// storeHash finds the hashes of systems, which change with the stand-in for nixpkgs.
var storeHash = regexp.MustCompile(`/nix/store/\w{32}-`)

func TestExampleScriptIsCurrent(t *testing.T) {
	t.Parallel()
	d, example := lab.New(t).Deployer, filepath.Join(lab.Source(), "examples", "zones")
	nixtest.Nixpkgs(t, d.Path("nixpkgs"))
	d.Sh(`cp "$1/flake.nix" .; echo '{ name, ... }: { notes = [ name ]; }' >machine.nix`, example)
	d.WriteFile("hive.nix", exampleHive)
	d.Waggle("compile", "-f", "hive.nix", "-o", "deploy.sh", "--runtime", "waggle-runtime.sh").Expect(0)
	fixture.AssertContains(t, d.Run("sh", "deploy.sh", "--help").Expect(0).Stdout, "Example: deploy --on")

	compiled := runtimeChecksum.ReplaceAllString(d.ReadFile("deploy.sh"), "$1 CHECKSUM")
	compiled = storeHash.ReplaceAllString(compiled, "/nix/store/HASH-")
	if strings.Count(compiled, "\n") >= 200 {
		t.Errorf("the script for review should have under 200 lines:\n%s", compiled)
	}
	script := filepath.Join(example, "deploy.sh")
	if *update {
		if err := os.WriteFile(script, []byte(compiled), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	kept, err := os.ReadFile(script)
	if diff := cmp.Diff(string(kept), compiled); err != nil || diff != "" {
		t.Errorf("%v (-kept +compiled):\n%s\nrun: go test ./tests/ship -run TestExample -update", err, diff)
	}
}
