package record

import (
	"syscall"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// startChain starts a, and b that depends on it.
func startChain(f *fixture.Fleet) (a, b *lab.Host) {
	return f.Node("a", ""), f.Node("b", `dependsOn = [ "a" ];`)
}

// assertRollsBack fails the test unless rolling back the last report returns b and then a to their first systems.
func assertRollsBack(t *testing.T, f *fixture.Fleet, a, b *lab.Host) {
	t.Helper()
	f.ClearEvents()
	f.Apply(0, "--rollback", keepReport(f))
	fixture.AssertOn(t, a, a.Initial)
	fixture.AssertOn(t, b, b.Initial)
	f.AssertOrder(b.Did(lab.ActivationEnded), a.Did(lab.ActivationStarted))
}

func TestARollbackAfterASecondRunTakesEveryNodeBack(t *testing.T) {
	t.Parallel()
	for name, resumes := range map[string]bool{"the printed retry": false, "resume": true} {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			a, b := startChain(f)
			// It fails with its links moved, so the second run does not see its first system.
			b.OnActivate(lab.Activation{Exit: 2, Once: true})
			run := f.Apply(1).Ends(fixture.Statuses{"a": "done", "b": "failed"})
			if resumes {
				f.Apply(0, "--resume", fixture.ReportFile)
			} else {
				f.Finish(startTyped(f, printedRetry(t, run)), 0)
			}
			f.AssertDeployed(a, b)
			assertRollsBack(t, f, a, b)
		})
	}
}

func TestARollbackKnowsTheNodeUnderWayWhenTheScriptWasKilled(t *testing.T) {
	f := fixture.New(t)
	a, b := startChain(f)
	gate := f.Gate()
	b.OnActivate(lab.Activation{Gate: gate, Once: true})
	run := f.StartApply()
	gate.Await(1)
	run.SignalGroup(syscall.SIGKILL)
	f.Finish(run, 128+int(syscall.SIGKILL)).Ends(fixture.Statuses{"a": "done", "b": "unknown"})
	gate.Open()
	f.Await(b.Did(lab.ActivationEnded))
	assertRollsBack(t, f, a, b)
}

func TestARepeatedRollbackFlagIsRefused(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	a, b := startChain(f)
	script := f.Compile()
	for _, name := range []string{"a", "b"} {
		d.Run(script, "--on", name, "--report", "/tmp/"+name+".json").Expect(0)
	}
	f.ClearEvents()
	flags := []string{"--rollback", "/tmp/a.json", "--rollback", "/tmp/b.json"}
	f.Finish(f.StartScript(lab.Shells["dash"], script, flags...), 2).Says("--rollback")
	f.Apply(2, flags...).Says("--rollback")
	f.AssertNone(a.Anything(), b.Anything())
}

func TestTheOldSystemOutlastsAGarbageCollectionAfterTheReboot(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "rollback.enable = true;"+hasty+fixture.Checks(onVersion("0")))
	run := suspendOverReboot(f, h)
	h.Sh("nix-collect-garbage -d")
	fixture.AssertEqual(t, "the old system is in the store", h.Exists(h.Initial), true)
	run.SignalGroup(syscall.SIGCONT)
	f.Finish(run, 1).Ends(fixture.Statuses{"web": "rolled-back"})
	fixture.AssertOn(t, h, h.Initial)
}
