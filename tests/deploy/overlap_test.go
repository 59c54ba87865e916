package deploy

import (
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestTheNextNodeIsCopiedToWhileOneIsAway(t *testing.T) {
	for name, c := range map[string]struct {
		reboot lab.Reboot
		ends   fixture.Statuses
		exit   int
	}{
		"and changes after it": {lab.Reboot{}, fixture.Statuses{"a": "done", "b": "done", "c": "done"}, 0},
		"but not past a halt":  {lab.Reboot{OldSystem: true}, fixture.Statuses{"a": "failed", "b": "skipped", "c": "skipped"}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			a, b, last := f.Node("a", ""), f.Node("b", ""), f.Node("c", "")
			c.reboot.Until = f.Gate()
			a.OnReboot(c.reboot)
			system := f.Deployer.SystemOf("b")
			run := f.StartApply("--reboot", "-p", "1", "--halt", "soon,fail=1")
			c.reboot.Until.Await(1)
			f.Eventually("b has its system", func() bool { return b.Run("nix-store", "--check-validity", system).Exit == 0 })
			f.AssertUntouched(b)
			f.AssertNone(last.Anything())
			c.reboot.Until.Open()
			f.Finish(run, c.exit).Ends(c.ends)
			if c.exit == 0 {
				f.AssertOrder(a.Did(lab.Booted), b.Did(lab.ActivationStarted), b.Did(lab.Booted), last.Did(lab.ActivationStarted))
			} else {
				f.AssertUntouched(b, last)
			}
		})
	}
}

func TestPushFirstCopiesWhileOthersBuild(t *testing.T) {
	f := fixture.New(t)
	quick, slow := f.Node("quick", ""), f.Node("slow", "")
	f.SetSystem(lab.System{Script: "echo waiting to go; until test -e /tmp/go; do sleep 0.1; done"}, "slow")
	system := f.Deployer.SystemOf("quick")
	run := f.StartApply("--push-first", "-j", "4", "-L")
	run.AwaitOutput("nixos-system-slow-1> waiting to go")
	f.Eventually("quick has its system", func() bool { return quick.Run("nix-store", "--check-validity", system).Exit == 0 })
	f.AssertUntouched(quick, slow)
	f.AssertNone(slow.Anything())
	f.Deployer.WriteFile("/tmp/go", "")
	f.Finish(run, 0)
	f.AssertDeployed(quick, slow)
}
