package upkeep

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestAnOfflineDependentDoesNotCancelTheWayBack(t *testing.T) {
	f := fixture.New(t)
	server, laptop := f.Node("server", ""), f.Node("laptop", `optional = true; dependsOn = [ "server" ];`)
	f.Apply(0)
	f.Deployer.Sh(`cp "$1" /tmp/r.json`, fixture.ReportFile)
	laptop.StopSSH()
	f.Apply(0, "--rollback", "/tmp/r.json").Ends(fixture.Statuses{"laptop": "unreachable", "server": "done"})
	fixture.AssertOn(t, server, server.Initial)
	laptop.StartSSH()
	f.Apply(0, "--rollback", "/tmp/r.json").Ends(fixture.Statuses{"laptop": "done", "server": "unchanged"})
}

func TestAnOfflineNodeMayHideTheNewestRun(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	server, laptop := f.Node("server", ""), f.Node("laptop", "optional = true;")
	f.Apply(0)
	good := ask(t, d, 0, "history")["server"].Changes[0].Run
	f.SetSystem(lab.System{Version: "2"}, "laptop")
	f.Apply(0)
	laptop.StopSSH()
	f.ClearEvents()

	const doubt = "a newer run may have changed only nodes that are offline: laptop"
	fixture.AssertContains(t, d.Waggle("rollback").Expect(2).Stderr, doubt, "add --run "+good)
	fixture.AssertContains(t, d.Waggle("rollback", "--dry-run").Expect(0).Stderr, doubt)
	d.Start(lab.Cmd{Args: []string{f.WagglePath(), "rollback"}, Terminal: true, Stdin: "n\n"}).Wait().Expect(2)
	f.AssertNone(lab.Event{Kind: lab.ActivationStarted})

	laptop.StartSSH()
	run(f, 0, "rollback").Ends(fixture.Statuses{"laptop": "done"})
	assertVersions(t, "1", server, laptop)
}

func TestASickMemberGoesBackBeforeItsDependent(t *testing.T) {
	f := fixture.New(t)
	limited := `maxUnavailable."web,db" = 1;` + checked
	router, db, web := f.Node("router", ""), f.Node("db", limited+`dependsOn = [ "router" ];`), f.Node("web", limited+`dependsOn = [ "db" ];`)
	f.Node("rest", "")
	p := f.StartApply("--canary", "web", "--soak", "1h", "--rollback-on-failure")
	p.AwaitOutput("Soaking wave 1")
	f.ClearEvents()
	db.OnActivate(lab.Activation{Script: "rm /tmp/ill", Once: true})
	db.WriteFile("/tmp/ill", "")
	f.Finish(p, 1).Ends(fixture.Statuses{"router": "rolled-back", "db": "rolled-back", "web": "rolled-back", "rest": "skipped"}).Says("goes ahead of its turn")
	f.AssertOrder(db.Did(lab.ActivationEnded), web.Did(lab.ActivationStarted), web.Did(lab.ActivationEnded), router.Did(lab.ActivationStarted))
	f.AssertCount(3, lab.Event{Kind: lab.ActivationStarted})
	assertVersions(t, "0", router, db, web)
}

func TestANodeThatCannotGoBackAfterAFailureHoldsNoOther(t *testing.T) {
	f := fixture.New(t)
	db, web := f.Node("db", ""), f.Node("web", `dependsOn = [ "db" ];`)
	web.OnActivate(lab.Activation{Exit: 2})
	f.Apply(1, "--rollback-on-failure").Ends(fixture.Statuses{"db": "rolled-back", "web": "unknown"})
	fixture.AssertOn(t, db, db.Initial)
}

func TestTheHintToRollBackNamesARunThatChangedASystem(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", checked)
	h.OnActivate(lab.Activation{Exit: 2, Once: true})
	failed := f.Apply(1)
	failed.Says("undo this run with the command rollback --run " + ask(t, f.Deployer, 0, "history")["web"].Changes[0].Run)
	f.Apply(0)

	f.Declare("web", `healthTimeout = 1;`+fixture.Hook("after", "target", "false"))
	if output := f.Apply(1, "--reboot").Output(); strings.Contains(output, "undo this run") {
		t.Errorf("a run that changed no system offers a rollback:\n%s", output)
	}
}

func TestARollbackThatFailsInAHookOutlastsAGarbageCollection(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", fixture.Hook("before", "target", "test ! -e /tmp/refuse"))
	f.Apply(0)
	f.SetSystem(lab.System{Version: "2"})
	f.Apply(0)
	h.WriteFile("/tmp/refuse", "")
	for range 2 {
		run(f, 1, "rollback").Stops("web", "before")
		h.Sh("nix-collect-garbage --delete-old")
	}
	h.Sh("rm /tmp/refuse")
	if output := run(f, 0, "rollback").Output(); strings.Contains(output, "warning") {
		t.Errorf("the retry warns:\n%s", output)
	}
	assertVersions(t, "1", h)
}

func TestCommandsDoNotPushADeployOutOfTheHistory(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	a, b := f.Node("a", ""), f.Node("b", "")
	f.Apply(0)
	run(f, 0, "exec", "--rolling", "--on", "a", "--", "true")
	// The lines of that command stand for many more, each with an id of its own.
	const repeat = `cd /nix/var/waggle/v2; last=$(tail -n 4 history)
		for at in $(seq "$1" "$2"); do printf '%s\n' "$last" | sed "s/run=[0-9a-f]*/run=$(printf %016d "$at")/"; done >>history`
	for round := range 2 {
		a.Sh(repeat, fmt.Sprint(round*150+1), fmt.Sprint(round*150+150))
		run(f, 0, "exec", "--rolling", "--on", "a", "--", "true")
		fixture.AssertEqual(t, "the history", outline(ask(t, d, 0, "history", "a")["a"]), strings.Repeat("exec done, ", 101)+"switch done")
	}
	run(f, 0, "rollback").Ends(fixture.Statuses{"a": "done", "b": "done"})
	assertVersions(t, "0", a, b)
}

func TestTheRetryAfterAnInterruptedSoakSoaksTheCanaryAgain(t *testing.T) {
	f := fixture.New(t)
	canary, rest := f.Node("a", checked), f.Node("b", checked)
	p := f.StartApply("--canary", "a", "--soak", "1h")
	p.AwaitOutput("Soaking wave 1")
	p.SignalGroup(syscall.SIGINT)
	retry := f.Deployer.Start(lab.Cmd{Args: []string{"sh", "-c", printedRetry(t, f.Finish(p, 130))}})
	retry.AwaitOutput("Soaking wave 1")
	canary.WriteFile("/tmp/ill", "")
	f.Finish(retry, 1).Ends(fixture.Statuses{"a": "failed", "b": "skipped"})
	f.AssertUntouched(rest)
}

func TestARollingCommandWaitsForAnUnfinishedDeploy(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", drains)
	gate := f.Gate()
	h.OnActivate(lab.Activation{Gate: gate, Once: true})
	p := f.StartApply()
	gate.Await(1)
	p.SignalGroup(syscall.SIGKILL)
	p.Wait()
	h.DropConnections()
	rolls := func(exit int) fixture.Run { return run(f, exit, "exec", "--rolling", "--", "lab-note ran") }
	rolls(1).Says("an activation is still under way")
	gate.Open()
	f.Await(h.Did(lab.ActivationEnded))
	h.Sh(`while pgrep -f '/nix/var/[w]aggle/.'; do sleep 0.1; done`)
	rolls(1).Says("its after hooks are owed")
	f.AssertNone(fixture.Noted("ran"))
	f.Apply(0)
	rolls(0)
	f.AssertCount(1, fixture.Noted("ran"))
}
