package kinds

import (
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func writeMac(f *fixture.Fleet, system lab.Darwin, deployment string) {
	system.Config = `deployment = { targetUser = "ops"; ` + deployment + " };"
	write(f, "colmena.mac = "+system.Expr("mac")+";")
}

func newMac(t *testing.T) (*fixture.Fleet, *lab.Host) {
	f := newFleet(t)
	return f, f.Host(lab.Spec{Name: "mac", Kind: lab.Mac, User: "ops", Darwin: &lab.Darwin{}})
}

func TestAGoalThatAMacLacksIsRefused(t *testing.T) {
	f, mac := newMac(t)
	web := f.Host(lab.Spec{Name: "web"})
	write(f, "colmena = { mac = "+lab.Darwin{}.Expr("mac")+"; web = "+nixos("web", lab.System{}, "")+"; };")
	for _, args := range [][]string{{"apply", "boot"}, {"apply", "test"}, {"plan", "dry-activate"}, {"apply", "--reboot"}, {"reboot"}} {
		fixture.AssertContains(t, f.Deployer.Waggle(args...).Expect(2).Stderr, "mac is a nix-darwin system, which has no ", "--on '!mac'")
	}
	f.AssertNone(mac.Anything(), web.Anything())
	f.Apply(0, "--reboot-if-needed").Ends(statuses{"mac": "done", "web": "done"})
}

func TestASystemForAnotherKindOfMachineIsRefused(t *testing.T) {
	f, mac := newMac(t)
	web := f.Host(lab.Spec{Name: "web"})
	write(f, "colmena = { web = "+lab.Darwin{}.Expr("mac")+"; mac = "+nixos("web", lab.System{}, "")+"; };")
	f.Apply(1).Ends(statuses{"mac": "failed", "web": "failed"}).Says("the machine is not a Mac", "the node runs Darwin")
	f.AssertUntouched(mac, web)
}

func TestAMacTakesKeysAndLargePaths(t *testing.T) {
	f, mac := newMac(t)
	const key = `keys.token = { keyFile = "/tmp/token"; destDir = "/var/keys"; user = "ops"; group = "staff"; permissions = "0640"; };`
	digest := f.Deployer.Sh("head -c 200001 /dev/urandom | tee /tmp/token | sha256sum")
	writeMac(f, lab.Darwin{Script: "seq 500000 >numbers"}, key+`keys.other.text = "x";`)
	f.Apply(0).Ends(statuses{"mac": "done"})
	fixture.AssertEqual(t, "the key", mac.Sh("cd /var/keys; sha256sum <token; stat -c '%U %G %a' token; ls -A"), digest+"\nops staff 640\ntoken")
	fixture.AssertEqual(t, "the last number", mac.Sh("tail -n 1 /run/current-system/numbers"), "500000")
	f.Apply(0).Ends(statuses{"mac": "unchanged"})

	f.Deployer.WriteFile("/tmp/token", "new")
	writeMac(f, lab.Darwin{Script: "seq 500000 >numbers"}, key)
	f.Apply(0, "--prune-keys").Ends(statuses{"mac": "done"})
	fixture.AssertEqual(t, "the keys", mac.Sh("cat /var/keys/token; ls -A /run/keys"), "new")
	fixture.AssertContains(t, f.Deployer.Waggle("exec", "--", "id -un; uname").Expect(0).Output(), "root", "Darwin")
}

func TestAMacIsLockedAndFinishesAlone(t *testing.T) {
	f, mac := newMac(t)
	writeMac(f, lab.Darwin{}, "")
	gate := f.Gate()
	mac.OnActivate(lab.Activation{Gate: gate, Print: "the activation's last words"})
	first := f.StartApply()
	gate.Await(1)
	fixture.AssertContains(t, f.Deployer.Waggle("apply").Expect(1).Output(), "another deploy holds this node")
	mac.DropConnections()
	first.AwaitOutput("connecting again")
	gate.Open()
	f.Finish(first, 0).Ends(statuses{"mac": "done"}).Says("the activation's last words")
	f.AssertCount(1, activated(mac))

	mac.PowerOn()
	f.Apply(0, "--force").Ends(statuses{"mac": "done"})
}

func TestAMacThatLocksEveryoneOutReturnsByItself(t *testing.T) {
	f, mac := newMac(t)
	writeMac(f, lab.Darwin{}, "rollback = { enable = true; timeout = 2; };")
	gate := f.Gate()
	mac.OnActivate(lab.Activation{Gate: gate, SSH: lab.SSHStopped})
	run := f.StartApply()
	gate.Await(1)
	mac.OnActivate(lab.Activation{SSH: lab.SSHRestarted})
	gate.Open()
	f.Finish(run, 1).Ends(statuses{"mac": "rolled-back"})
	fixture.AssertOn(t, mac, mac.Initial)
}

func TestACheckThatHangsOnAMacIsStopped(t *testing.T) {
	f, mac := newMac(t)
	writeMac(f, lab.Darwin{ActivateUser: true}, `healthTimeout = 1; healthChecks.cmd = [ { cmd = [ "sleep" "600" ]; timeout = 1; } ];`)
	f.Apply(1).Stops("mac", "health").Says("it was stopped after 1 s")
	f.AssertOrder(lab.Event{Action: "activate-user", Text: "ops"}, ranBy(mac, "root"))
}
