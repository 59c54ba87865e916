package rollout

import (
	"syscall"
	"testing"
	"time"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestOneDeployAtATime(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", hook("before", "deployer", "lab-note holding; while test -e /tmp/hold; do sleep 0.1; done"))
	f.Deployer.WriteFile("/tmp/hold", "")
	holder := f.Deployer.StartWaggle("apply")
	f.Await(noted("holding"))

	f.Declare("web", "")
	f.SetSystem(lab.System{Version: "2"})
	f.Apply(1).Says("another deploy holds this node: root@" + f.Deployer.Name)
	f.AssertUntouched(h)
	fixture.AssertEqual(t, "the second system was copied", h.Exists(f.Deployer.SystemOf("web")), false)

	holder.SignalGroup(syscall.SIGKILL)
	holder.Wait()
	f.Apply(0)
	f.AssertDeployed(h)
}

func TestALockLastsWhileItsHolderIsHeard(t *testing.T) {
	f := fixture.New(t)
	// Its several lines make the hook a request that beats must keep clear of.
	hold := hook("before", "target", "lab-note holding\nuntil test -e /tmp/go; do sleep 0.2; done")
	heard, silent := f.Node("heard", hold), f.Node("silent", hold)
	isLocked := func(h *lab.Host) bool { return h.Run("flock", "-n", "/run/waggle.lock", "true").Exit != 0 }
	script := f.Compile()

	first := f.Deployer.Start(lab.Cmd{Args: []string{script, "--on", "heard"}})
	f.Await(heard.Did(lab.Noted))
	second := f.Deployer.Start(lab.Cmd{Args: []string{script, "--on", "silent"}})
	f.Await(silent.Did(lab.Noted))
	second.SignalGroup(syscall.SIGSTOP)
	fixture.AssertEqual(t, "the silent holder has its lock", isLocked(silent), true)
	f.Eventually("the silent holder has lost its lock", func() bool {
		time.Sleep(time.Second)
		return !isLocked(silent)
	})
	fixture.AssertEqual(t, "the earlier holder has its lock", isLocked(heard), true)

	// The one that lost its lock takes it again, and goes on.
	second.SignalGroup(syscall.SIGCONT)
	for h, run := range map[*lab.Host]*lab.Process{heard: first, silent: second} {
		h.WriteFile("/tmp/go", "")
		run.Wait().Expect(0)
		f.AssertDeployed(h)
	}
}

func TestAConfirmedChangeLeavesNothingWaiting(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "rollback = { enable = true; timeout = 3000; };")
	idle := len(h.Processes())
	f.Apply(0)
	f.Eventually("the node is idle again", func() bool { return len(h.Processes()) == idle })
	h.Sh("test -e /nix/var/waggle/v2/runs/*/ended")
	f.AssertDeployed(h)
}
