package kinds

import (
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func bareNixOS(name string, system lab.System) string {
	return "(import ./system.nix " + system.Nix(name) + ")"
}

func TestAPathWithoutTheWrapperOfDeployRSIsRefused(t *testing.T) {
	f := newFleet(t)
	hosts := f.Hosts(lab.Spec{Name: "web"}, lab.Spec{Name: "builder"})
	write(f, `deploy = { sshUser = "root"; nodes = {
		web = { hostname = "web"; profiles.system.path = `+bareNixOS("web", lab.System{})+`; };
		builder = { hostname = "builder"; remoteBuild = true; profiles.app.path = `+lab.Package{}.Expr()+"; }; }; };")
	fixture.AssertContains(t, f.Deployer.Waggle("plan", "--on", "web").Output(), "has no deploy-rs-activate")
	run := f.Apply(1).Ends(statuses{"web": "failed", "builder": "failed"})
	fixture.AssertContains(t, run.Nodes["builder"].Cause, "has no deploy-rs-activate")
	f.AssertUntouched(hosts...)
	fixture.AssertEqual(t, "the profile exists", hosts[1].Exists("/nix/var/nix/profiles/per-user/root/app"), false)
}

func TestANixOSSystemInAnyProfileHasToRun(t *testing.T) {
	f := newFleet(t)
	web := f.Host(lab.Spec{Name: "web"})
	release := func(command string) {
		write(f, "colmena.web = "+withoutSystem("profiles.os = { path = "+bareNixOS("web", lab.System{})+"; activate = "+lab.Quote(command)+"; };")+";")
	}
	release("true")
	f.Apply(1).Stops("web", "verify")
	f.Apply(1).Stops("web", "verify")
	release("./bin/switch-to-configuration test")
	f.Apply(0).Ends(statuses{"web": "done"})
	f.Apply(0).Ends(statuses{"web": "unchanged"})
	f.Deployer.Waggle("status", "--exit-code").Expect(0)

	web.PowerOn()
	f.Deployer.Waggle("status", "--exit-code").Expect(3)
	f.Apply(0).Ends(statuses{"web": "done"})
	assertEnds(t, web.Running(), "web-1")
}

func TestAWrappedNixOSSystemOfAnotherName(t *testing.T) {
	f := newFleet(t)
	web := f.Host(lab.Spec{Name: "web"})
	release := func(command string) {
		write(f, `deploy.nodes.web = { hostname = "web"; sshUser = "root"; profiles.system.path = `+
			lab.DeployRS+".custom ("+bareNixOS("web", lab.System{})+` // { name = "os"; }) `+lab.Quote(command)+"; };")
	}
	release(":")
	f.Apply(1).Ends(statuses{"web": "rolled-back"})
	fixture.AssertOn(t, web, web.Initial)
	release("./bin/switch-to-configuration switch")
	f.Apply(0).Ends(statuses{"web": "done"})
	f.Apply(0).Ends(statuses{"web": "unchanged"})
	f.Deployer.Waggle("rollback").Expect(0)
	fixture.AssertOn(t, web, web.Initial)
}
