// Package ship tests in the lab the ways to deploy with no Go present: as a
// derivation, as a checked-in script, and across an air gap. CI runs them, and
// those of the copy, under three versions of Nix.
package ship

import (
	"fmt"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// addDeploy gives the fleet's flake the package "deploy", from Waggle's flake at a
// local git URL. It gives the compiler's store path.
func addDeploy(f *fixture.Fleet) string {
	d := f.Deployer
	compiler := d.Sh(`mkdir -p /tmp/compiler/bin /tmp/source; cp "$1" /tmp/compiler/bin; nix-store --add /tmp/compiler
		cd /tmp/source; cp -R "$2/flake.nix" "$2/flake.lock" "$2/nix" .; git init -q; git add -A; git commit -qm Waggle`, f.WagglePath(), lab.Source())
	d.WriteFlakeWith(f.Nodes, `waggle.url = "git+file:///tmp/source";`, fmt.Sprintf(
		`packages.%[1]s.deploy = inputs.waggle.lib.mkDeploy { system = %[1]q; hive = self.nixosConfigurations; compiler = %[2]q; };`, lab.NativePlatform, compiler))
	d.Commit()
	d.Nix("flake", "lock").Expect(0)
	d.Commit()
	return compiler
}

func TestShipAsADerivation(t *testing.T) {
	f, z := fixture.NewZones(t)
	d, compiler := f.Deployer, addDeploy(f)
	d.Nix("run", ".#deploy", "--", "--reboot").Expect(0)
	z.AssertRebootedInOrder(f.Lab)
	f.AssertDeployed(z.Hosts()...)

	d.Nix("build", ".#deploy", "-o", "/tmp/whole").Expect(0)
	fixture.AssertEqual(t, "bin/deploy", d.Sh("cat /tmp/whole/bin/deploy")+"\n", d.Waggle("compile").Expect(0).Stdout)
	d.Nix("build", ".#deploy.tags.servers", "-o", "/tmp/servers").Expect(0)
	for link, systems := range map[string]int{"/tmp/whole": 4, "/tmp/servers": 2} {
		closure := d.Sh(`nix-store -qR "$1"`, link)
		fixture.AssertEqual(t, "systems in "+link, strings.Count(closure, "-nixos-system-"), systems)
		fixture.AssertEqual(t, "the compiler is in "+link, strings.Contains(closure, compiler), false)
	}
}

func TestADerivationHasTrialBoots(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("router", "rollback.enable = true;")
	f.SetSystem(lab.System{Version: "2", Kernel: "6.12"})
	addDeploy(f)
	h.BreakBoot("2", lab.Panics)
	fixture.AssertContains(t, f.Deployer.Nix("run", ".#deploy", "--", "--reboot").Expect(1).Output(), "1 rolled-back.")
	fixture.AssertOn(t, h, h.Initial)
	h.BreakBoot("", "")
	f.Deployer.Nix("run", ".#deploy", "--", "--reboot").Expect(0)
	f.AssertDeployed(h)
}

func TestShipADerivationOverAnAirGap(t *testing.T) {
	f, z := fixture.NewZones(t)
	addDeploy(f)
	d, far := f.Deployer, f.NewDeployer("far")
	d.Nix("copy", ".#deploy", "--to", "file://"+d.Path("carried")).Expect(0)
	path := d.Nix("eval", "--raw", ".#deploy.outPath").Expect(0).Stdout
	carry(t, d.Path("carried"), far.Path("carried"))
	far.Nix("copy", "--no-check-sigs", "--from", "file://"+far.Path("carried"), path).Expect(0)
	far.Run(path+"/bin/deploy", "--reboot", "--no-substitute").Expect(0)
	z.AssertRebootedInOrder(f.Lab)
	f.AssertDeployed(z.Hosts()...)
}

func TestShipRootsClosuresForTheRun(t *testing.T) {
	f := fixture.New(t)
	first := f.Node("first", `hooks.before = [ { on = "target"; command = [ "nix-store" "--gc" ]; } ];`)
	second := f.Node("second", `dependsOn = [ "first" ];`)
	gate := f.Gate()
	first.OnActivate(lab.Activation{Gate: gate})
	// Otherwise the systems stay rooted for the next run's deltas.
	run := f.StartScript(lab.Shells["dash"], f.Compile(), "--no-delta")
	gate.Await(1)
	f.Deployer.Sh("nix-store --gc")
	gate.Open()
	f.Finish(run, 0)
	f.AssertDeployed(first, second)
	f.Deployer.Sh("nix-store --gc")
	fixture.AssertEqual(t, "still rooted after the run", f.Deployer.Exists(second.Running()), false)
}
