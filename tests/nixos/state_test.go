package nixos

import (
	"syscall"
	"testing"

	"waggle/nixeval/nixtest"
	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestTheDeployThatMountsOverTheOldState(t *testing.T) {
	const rollback = "rollback.enable = true; healthTimeout = 1;"
	persisted := lab.System{Fstab: "/persist /var/lib/waggle none bind 0 0\n"}
	f, h := web(t, rollback+`healthChecks.cmd = [ { cmd = [ "false" ]; } ];`, lab.System{})
	h.Sh("mkdir /persist")
	f.SetSystem(persisted)
	f.Apply(1).Ends(fixture.Statuses{"web": "rolled-back"})
	fixture.AssertOn(t, h, h.Initial)

	f.Declare("web", rollback)
	f.Apply(0)
	h.Sh("mountpoint /var/lib/waggle")
	f.Apply(0).Ends(fixture.Statuses{"web": "unchanged"})
}

func TestVarLibThatCannotBeWritten(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]string{
		"full":      "mount -t tmpfs -o size=4k none /var/lib; cat /dev/zero >/var/lib/filler 2>/dev/null || :",
		"read-only": "mount -t tmpfs -o ro none /var/lib",
	} {
		t.Run(name, func(t *testing.T) {
			f, h := web(t, "", lab.System{})
			h.Sh(spoil)
			h.OnActivate(lab.Activation{Exit: 2, Once: true})
			f.Apply(1)
			f.Apply(0).Ends(fixture.Statuses{"web": "done"})
			f.AssertDeployed(h)
			f.Apply(0).Ends(fixture.Statuses{"web": "unchanged"})
		})
	}
}

// startOldScript starts a script that commit 3bfe458 compiled, for the system that web has in the flake.
func startOldScript(t *testing.T, f *fixture.Fleet) *lab.Process {
	const compiledFor = "/nix/store/00000000000000000000000000000000-system"
	f.Deployer.WriteFile("/tmp/old.sh", nixtest.Run(t, ".", "gzip", "-dc", "testdata/deploy-3bfe458.gz"))
	f.Deployer.Sh(`sed -i "s|$1|$2|; s|^  activation-timeout 8\$|  activation-timeout 600|" /tmp/old.sh`, compiledFor, f.Deployer.Build("web"))
	return f.StartScript(lab.Shells["dash"], "/tmp/old.sh")
}

// bothWays runs a test with the old script first and today's second, and the other way round.
func bothWays(t *testing.T, test func(t *testing.T, f *fixture.Fleet, h *lab.Host, first, second func() *lab.Process)) {
	t.Parallel()
	for _, order := range []string{"old first", "new first"} {
		t.Run(order, func(t *testing.T) {
			// A new script waits this long for another's activation before it gives up, and an old one not at all.
			f, h := web(t, map[string]string{"old first": "activationTimeout = 8;"}[order], lab.System{Units: longBroken})
			// The old script copies with Nix's ssh client, which not every Nix can use over its connection.
			first, second := func() *lab.Process { f.Apply(0, "push"); return startOldScript(t, f) }, func() *lab.Process { return f.StartApply() }
			if order == "new first" {
				first, second = second, first
			}
			test(t, f, h, first, second)
		})
	}
}

func TestEachReleaseFinishesWhatTheOtherLeft(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture.Fleet, h *lab.Host, first, second func() *lab.Process) {
		h.OnActivate(lab.Activation{Exit: 2, Once: true})
		f.Finish(first(), 1)
		f.Finish(second(), 0).Ends(fixture.Statuses{"web": "done"})
		f.AssertCount(2, h.Did(lab.ActivationStarted))
		f.Finish(first(), 0)

		f.SetSystem(lab.System{Version: "2"})
		f.Finish(first(), 0).Ends(fixture.Statuses{"web": "done"})
		f.Finish(second(), 0).Ends(fixture.Statuses{"web": "unchanged"})
		f.AssertDeployed(h)
	})
}

func TestEachReleaseLocksTheOtherOut(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture.Fleet, h *lab.Host, first, second func() *lab.Process) {
		gate := f.Gate()
		h.OnActivate(lab.Activation{Gate: gate})
		run := first()
		gate.Await(1)
		f.Finish(second(), 1).Says("another deploy holds this node")

		// The activation outlives its deployer, and that deployer's lock.
		run.SignalGroup(syscall.SIGKILL)
		h.DropConnections()
		f.Eventually("the lock to be free", func() bool { return h.Run("flock", "-n", "/run/waggle.lock", "true").Exit == 0 })
		f.Finish(second(), 1).Says("an activation is still under way")
		f.AssertCount(1, h.Did(lab.ActivationStarted))
	})
}

func TestAUnitThatAnOldScriptBrokeIsNotExcused(t *testing.T) {
	f, h := web(t, "", lab.System{Units: longBroken})
	f.SetSystem(lab.System{Units: with(longBroken, units{"new.service": failing})})
	f.Apply(0, "push")
	f.Finish(startOldScript(t, f), 1)
	f.Apply(1).Says("(units failed: new.service)")
	h.WriteFile("/tmp/mended", "")
	f.Apply(0).Says("still fail: old.service")
}
