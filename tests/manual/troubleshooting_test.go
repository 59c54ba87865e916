package manual

import (
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// TestTroubleshooting makes each mistake, and looks for the page's texts in what Waggle says.
func TestTroubleshooting(t *testing.T) {
	r, manual := newReader(t, "docs/troubleshooting.md")
	d, said := r.Deployer, ""
	refuse := func(command ...string) { said += d.Waggle(command...).Expect(2).Output() }

	refuse("check")
	d.WriteFile("/tmp/untracked/flake.nix", `{ outputs = _: { nixosConfigurations = import ./hosts.nix; }; }`)
	d.Sh("cd /tmp/untracked; git init -q; git add flake.nix; echo '{ }' >hosts.nix")
	refuse("check", "-f", "/tmp/untracked")
	d.WriteFile("/tmp/undeclared.nix", `{ web = import /tmp/nixpkgs/nixos/lib/eval-config.nix { modules = [ { deployment.dependsOn = [ ]; } ]; }; }`)
	refuse("check", "-f", "/tmp/undeclared.nix")
	d.WriteFile("/tmp/misspelt.nix", `{ meta.nixpkgs = /tmp/nixpkgs; router.deployment.tags = [ "routers" ]; web.deployment.dependsOn = [ "@rooters" ]; }`)
	refuse("check", "-f", "/tmp/misspelt.nix")

	hosts := r.Hosts(
		lab.Spec{Name: "router"}, lab.Spec{Name: "web"}, lab.Spec{Name: "db"}, lab.Spec{Name: "storage"}, lab.Spec{Name: "logs"},
		lab.Spec{Name: "mail", User: "deploy", Sudo: lab.SudoWantsPassword}, lab.Spec{Name: "cache", User: "deploy", Untrusted: true},
	)
	hosts[0].OnReboot(lab.Reboot{Never: true})
	hosts[4].LeaveRoom(1024)
	r.Nodes = lab.Nodes{
		"router":  {Deployment: `reboot = "always"; rebootTimeout = 1;`},
		"web":     {Deployment: `healthTimeout = 1; healthChecks.cmd = [ { cmd = [ "false" ]; description = "nginx answers"; } ];`},
		"db":      {Deployment: `targetUser = "nobody";`},
		"storage": {System: lab.System{InitInterface: "systemd 3"}},
		"logs":    {System: lab.System{Script: "head -c 3M /dev/urandom >data"}},
		"mail":    {Deployment: `targetUser = "deploy";`},
		"cache":   {Deployment: `targetUser = "deploy";`},
	}
	d.WriteFlake(r.Nodes)
	said += r.Apply(1).Output()

	fixture.AssertLacks(t, said, "  | sudo: a password is required")

	texts := blocks(manual, "text")
	if len(texts) != 11 {
		t.Errorf("the page shows %d errors, and this test makes eleven", len(texts))
	}
	for _, text := range texts {
		assertShows(t, said, text)
	}
}

// TestANodeThatDoesNotComeBack takes the page's way out, once the old system has been chosen at the console.
func TestANodeThatDoesNotComeBack(t *testing.T) {
	f := fixture.New(t)
	router := f.Node("router", "")
	f.SetSystem(lab.System{Kernel: "6.12"})
	router.OnReboot(lab.Reboot{OldSystem: true, Once: true})
	f.Apply(1, "--reboot-if-needed")
	f.Deployer.Waggle("rollback", "--on", "router").Expect(0)
	fixture.AssertOn(t, router, router.Initial)
}
