package record

import (
	"syscall"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestCtrlCDuringTheCopyLeavesTheNodeUntouched(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", drains)
	// A copy reads the deployer's store through "nix-store --serve".
	f.Deployer.WriteFile("/tmp/slow/nix-store", "#!/bin/sh\nif [ \"$1\" = --serve ]; then "+pause+"; fi\nexec "+lab.Path+"/nix-store \"$@\"\n")
	f.Deployer.Sh("chmod +x /tmp/slow/nix-store")
	run := startApplyWith(f, []string{"PATH=/tmp/slow:" + lab.Path}, "--reboot")
	f.Await(fixture.Noted("paused"))
	run.SignalGroup(syscall.SIGINT)
	run.AwaitOutput("Interrupted")
	proceed(f)
	f.Finish(run, 130).Ends(fixture.Statuses{"web": "skipped"})
	f.AssertUntouched(h)
	f.AssertNone(fixture.Noted("drain web"))
}

func TestTheScriptStartsNothingNewOnceWaggleIsKilled(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	first, second := f.Node("first", ""), f.Node("second", `dependsOn = [ "first" ]; keys.token.text = "sesame";`)
	textKeys := func() string { return d.Run("grep", "-rlx", "-D", "skip", "sesame", "/dev/shm").Stdout }
	gate := f.Gate()
	first.OnActivate(lab.Activation{Gate: gate})
	run := f.StartApply()
	gate.Await(1)
	if textKeys() == "" {
		t.Fatal("the text key is not where this test looks for it")
	}
	run.Signal(syscall.SIGKILL)
	run.Wait()
	gate.Open()

	f.Eventually("the script has ended", func() bool { return len(d.Processes()) == 0 })
	f.AssertDeployed(first)
	f.AssertUntouched(second)
	fixture.AssertEqual(t, "text keys left", textKeys(), "")
}
