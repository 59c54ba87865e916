package upkeep

import (
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// newestRun gives the id of the last run in a node's history.
func newestRun(t *testing.T, f *fixture.Fleet, name string) string {
	t.Helper()
	return ask(t, f.Deployer, 0, "history", name)[name].Changes[0].Run
}

// fromSlowClock runs waggle on a deployer whose clock is ten minutes slow.
func fromSlowClock(f *fixture.Fleet, args ...string) {
	f.Deployer.Sh(`mkdir -p /tmp/slow; printf '#!/bin/sh\nexec %s -d "10 minutes ago" "$@"\n' "$(command -v date)" >/tmp/slow/date; chmod +x /tmp/slow/date
		PATH=/tmp/slow:$PATH exec "$@"`, append([]string{f.WagglePath()}, args...)...)
}

func TestARollbackUndoesADeployAndItsRetry(t *testing.T) {
	f := fixture.New(t)
	a, b := f.Node("a", drains), f.Node("b", "")
	deploy(f, "1", 0)
	b.StopSSH()
	retry := printedRetry(t, deploy(f, "2", 1, "--reboot"))
	b.StartSSH()
	f.Deployer.Sh(retry)
	a.OnActivate(lab.Activation{Early: true, Exit: 1, Once: true})
	stopped := run(f, 1, "rollback").Says("which is one release with")
	f.Deployer.Sh(printedRetry(t, stopped))
	assertVersions(t, "1", a, b)

	// Two deploys that were meant for one node each are two releases.
	deploy(f, "3", 0, "--on", "b")
	f.Apply(0)
	run(f, 0, "rollback").Ends(fixture.Statuses{"a": "done"})
	assertVersions(t, "3", b)
}

func TestNoDeployersClockOrdersRuns(t *testing.T) {
	f := fixture.New(t)
	a, b := f.Node("a", ""), f.Node("b", "")
	deploy(f, "1", 0)
	deploy(f, "2", 0, "--on", "a")
	good := newestRun(t, f, "a")
	f.SetSystem(lab.System{Version: "bad"})
	fromSlowClock(f, "apply", "--on", "b")
	run(f, 0, "rollback", "--to", good, "--on", "b").Ends(fixture.Statuses{"b": "done"})
	assertVersions(t, "1", b)

	deploy(f, "3", 0, "--on", "b")
	fromSlowClock(f, "rollback")
	run(f, 0, "rollback").Ends(fixture.Statuses{"b": "unchanged"})
	assertVersions(t, "2", a)

	deploy(f, "4", 0)
	run(f, 0, "rollback", "--to", good, "--on", "a")
	run(f, 0, "rollback").Ends(fixture.Statuses{"a": "unchanged"})
	assertVersions(t, "4", b)
}

func TestGoingToARunOnANodeThatItDidNotChange(t *testing.T) {
	f := fixture.New(t)
	a, b := f.Node("a", ""), f.Node("b", `dependsOn = [ "slow" ];`)
	slow := f.Node("slow", "")
	deploy(f, "1", 0)

	// A longer run begins first, and comes to b only after the other has ended.
	gate := f.Gate()
	slow.OnActivate(lab.Activation{Gate: gate, Once: true})
	f.SetSystem(lab.System{Version: "2"})
	f.ClearEvents()
	long := f.StartApply()
	gate.Await(1)
	long.AwaitOutput("a\tdone")
	f.SetSystem(lab.System{Version: "3"})
	f.Deployer.Waggle("apply", "--on", "a").Expect(0)
	between := newestRun(t, f, "a")
	gate.Open()
	f.Finish(long, 0)
	run(f, 0, "rollback", "--to", between, "--on", "a,b")
	assertVersions(t, "1", b)
	assertVersions(t, "3", a)

	deploy(f, "4", 0, "--on", "a")
	before := newestRun(t, f, "a")
	// A generation's time has whole seconds.
	b.Sh(`sleep 2; nix-env --profile /nix/var/nix/profiles/system --set "$1"; "$1/bin/switch-to-configuration" switch`, b.Initial)
	run(f, 0, "rollback", "--to", before, "--on", "b")
	assertVersions(t, "1", b)
}

func TestALimitThatAnotherNodeDeclaresHolds(t *testing.T) {
	f := fixture.New(t)
	e1, e2 := f.Node("e1", checked), f.Node("e2", checked+`maxUnavailable."e*" = 1;`)
	f.Declare("broken", `dependsOn = [ "nobody" ]; targetPort = throw "no";`)
	f.Declare("mistaken", `maxUnavailable."[a" = 1;`)
	e2.WriteFile("/tmp/ill", "")
	f.Apply(1, "--on", "e1").Ends(fixture.Statuses{"e1": "skipped"}).Says("e2 fails the health check", "cannot read the unselected broken", "cannot read the unselected mistaken")
	f.AssertUntouched(e1)
	f.Apply(0, "--on", "e1", "--no-whole-hive")
}
