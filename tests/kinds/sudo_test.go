package kinds

import (
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestTheSudoOfDeployRS(t *testing.T) {
	f := newFleet(t)
	guarded := f.Host(lab.Spec{Name: "guarded", User: "ops", Sudo: lab.SudoWantsPassword, OtherUsers: []string{"app"}})
	free := f.Host(lab.Spec{Name: "free", User: "ops", OtherUsers: []string{"app"}})
	release := func(password string) {
		write(f, `deploy = { sshUser = "ops"; user = "app";
			nodes.guarded = { hostname = "guarded"; sudo = "sudo -S -p '' -u"; profiles.app.path = `+wrappedApp("1")+`; `+password+` };
			nodes.free = { hostname = "free"; sudo = "SUDO_ASKPASS=$HOME/ask sudo -u"; profiles.app.path = `+wrappedApp("1")+`; };
		};`)
	}
	release("")
	run := f.Apply(1).Ends(statuses{"guarded": "failed", "free": "done"})
	fixture.AssertContains(t, run.Nodes["guarded"].Hint, "needs a password")

	f.Deployer.WriteFile("/tmp/password", lab.Password)
	release(`sudoPasswordCommand = [ "cat" "/tmp/password" ];`)
	f.Apply(0).Ends(statuses{"guarded": "done", "free": "unchanged"})
	f.AssertOrder(ranBy(free, "app"), ranBy(guarded, "app"))
}
