package colmena

import (
	"strings"
	"testing"

	"waggle/nixeval/nixtest"
	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// foreign is a system that only a machine with buildsForeign can build. It runs on
// every host, since the lab has just one architecture.
var foreign = lab.System{BuildPlatform: "riscv64-linux", Platform: lab.NativePlatform, Script: "uname -n >built-on"}

const buildsForeign = "extra-platforms = riscv64-linux"

func TestBuildOnTarget(t *testing.T) {
	f := fixture.New(t)
	arm := f.Add(lab.Spec{Name: "arm", NixConf: buildsForeign}, "buildOnTarget = true;")
	f.SetSystem(foreign)
	f.Apply(2, "--no-build-on-target").Says("arm: the build failed")
	f.Finish(f.Deployer.StartWaggle("plan", "--reboot-if-needed"), 0).Says("decided when reached, may reboot: it builds its own system")
	f.Apply(0)
	f.AssertDeployed(arm)
	fixture.AssertEqual(t, "the deployer has the system", f.Deployer.Exists(arm.Running()), false)

	f.Declare("arm", "")
	f.SetSystem(lab.System{Version: "2", Kernel: "6.12", Script: foreign.Script})
	f.Apply(0, "--build-on-target", "--reboot-if-needed")
	fixture.AssertEqual(t, "built on", arm.Sh("cat /run/booted-system/built-on"), "arm")

	f.SetSystem(lab.System{Broken: true})
	f.Apply(1, "--build-on-target").Stops("arm", "build").Says("is broken on purpose")
}

func TestARawHiveWithARemoteBuilder(t *testing.T) {
	f := fixture.New(t)
	d, web, db := f.Deployer, f.Host(lab.Spec{Name: "web"}), f.Host(lab.Spec{Name: "db"})
	d.Trust(f.Host(lab.Spec{Name: "builder", NixConf: buildsForeign}))
	nixtest.Nixpkgs(t, d.Path("nixpkgs"))
	d.WriteSystemNix()
	d.WriteFile("machines", "ssh://root@builder riscv64-linux - 4\n")
	d.WriteFile("hive.nix", `{
		meta = { nixpkgs = ./nixpkgs; machinesFile = ./machines; allowApplyAll = false; };
		defaults = { name, ... }: { system.build.toplevel = import ./system.nix (`+foreign.Nix("")+` // { inherit name; }); };
		db = { };
		web = { nodes, ... }: { deployment.dependsOn = [ nodes.db.config.deployment.targetHost ]; };
	}`)
	f.Apply(2).Says("meta.allowApplyAll = false")
	f.Apply(0, "--on", "*", "--keep-result")
	f.AssertOrder(db.Did(lab.ActivationEnded), web.Did(lab.LoggedIn))
	fixture.AssertEqual(t, "built on", web.Sh("cat /run/current-system/built-on"), "builder")

	d.Sh("nix-store --gc")
	fixture.AssertEqual(t, "the kept result", d.Sh("readlink -e .gcroots/node-web"), web.Running())
	script := f.Compile()
	f.Finish(f.StartScript(lab.Shells["dash"], script), 2).Says("meta.allowApplyAll = false")
	d.Run(script, "--on", "db").Expect(0)
}

func TestNodesFetchFromTheirOwnCaches(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	spec := lab.Spec{Name: "web", Deploys: true, NixConf: "require-sigs = false\nsubstituters = file://" + d.Path("cache")}
	h := f.Add(spec, "")
	for flag, fetches := range map[string]bool{"--no-substitute": false, "--no-gzip": true} {
		f.SetSystem(lab.System{Version: flag[2:]})
		d.Nix("copy", "--to", "file://"+d.Path("cache"), d.Build("web")).Expect(0)
		run := f.Apply(0, flag, "-v")
		fixture.AssertEqual(t, "fetched in\n"+run.Output(), strings.Contains(run.Output(), "from 'file://"), fetches)
		fixture.AssertEqual(t, "nothing was sent", run.Nodes["web"].Copy.Sent == 0, fetches)
		f.AssertDeployed(h)
	}
}

func TestReplaceUnknownProfiles(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "replaceUnknownProfiles = false;")
	f.Apply(1).Says("is not in this machine's store", "--force-replace-unknown-profiles")
	f.AssertUntouched(h)
	f.Apply(0, "--force-replace-unknown-profiles")
	f.SetSystem(lab.System{Version: "2"})
	f.Apply(0)
	f.AssertDeployed(h)
}

func TestCommonFailuresGetTheirRemedy(t *testing.T) {
	f := fixture.New(t)
	const admin = `targetUser = "admin";`
	hosts := []*lab.Host{
		f.Add(lab.Spec{Name: "untrusted", User: "admin", Untrusted: true}, admin),
		f.Add(lab.Spec{Name: "password", User: "admin", Sudo: lab.SudoWantsPassword}, admin),
		f.Node("foreign", ""),
	}
	f.SetSystem(lab.System{Platform: "riscv64-linux"}, "foreign")
	run := f.Apply(1).Says("the system is built for riscv64-linux")
	for name, remedy := range map[string]string{"untrusted": "trusted-users", "password": "--ask-sudo-password", "foreign": "nixpkgs.hostPlatform"} {
		fixture.AssertContains(t, run.Nodes[name].Hint, remedy)
	}
	f.AssertUntouched(hosts...)
}
