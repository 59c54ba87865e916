package upkeep

import (
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestARollbackIsFinishedByRepeatingIt(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	db, app := f.Node("db", ""), f.Node("app", `dependsOn = [ "db" ];`)
	fixture.AssertContains(t, d.Waggle("rollback").Expect(2).Stderr, "no selected node has a run in its history")
	f.Apply(0)
	f.SetSystem(lab.System{Version: "2"})
	f.Apply(0)
	bad := ask(t, d, 0, "history")["db"].Changes[0].Run
	f.ClearEvents()

	fixture.AssertContains(t, d.Waggle("rollback", "--dry-run").Expect(0).Output(), "Undoing run "+bad[:8], "Layer 1\n  ~ app", "Plan: 2 to switch.")
	d.Start(lab.Cmd{Args: []string{f.WagglePath(), "rollback", "--confirm"}, Terminal: true, Stdin: "n\n"}).Wait().Expect(2)
	f.AssertNone(lab.Event{Kind: lab.ActivationStarted})

	db.OnActivate(lab.Activation{Early: true, Exit: 1, Once: true})
	failed := run(f, 1, "rollback").Ends(fixture.Statuses{"app": "done", "db": "failed"}).Says("the node runs the system that it was to leave")
	fixture.AssertContains(t, printedRetry(t, failed), "--run "+bad, "--on 'db'")
	f.AssertOrder(app.Did(lab.ActivationEnded), db.Did(lab.ActivationStarted))
	run(f, 0, "rollback").Ends(fixture.Statuses{"app": "unchanged", "db": "done"}).Says("a rollback, so this finishes it")
	f.ClearEvents()
	run(f, 0, "rollback").Ends(fixture.Statuses{"app": "unchanged", "db": "unchanged"})
	f.AssertNone(lab.Event{Kind: lab.ActivationStarted})
	assertVersions(t, "1", db, app)

	run(f, 0, "rollback", "--to", bad[:6])
	assertVersions(t, "2", db, app)
}

func TestARollbackIsRefusedWhole(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	db, app := f.Node("db", ""), f.Node("app", `dependsOn = [ "db" ];`)
	f.Apply(0)
	first := ask(t, d, 0, "history")["db"].Changes[0].Run
	f.SetSystem(lab.System{Version: "2"})
	f.Apply(0)
	f.SetSystem(lab.System{Version: "3"})
	f.Apply(0)
	newest := ask(t, d, 0, "history")["db"].Changes[0].Run
	f.ClearEvents()

	db.Sh("nix-collect-garbage --delete-old")
	fixture.AssertContains(t, d.Waggle("rollback", "--to", first).Expect(2).Stderr, "db: its earlier system", "is gone from the node", "no node was changed")
	app.StopSSH()
	fixture.AssertContains(t, d.Waggle("rollback").Expect(2).Stderr, "app cannot be looked at, so the newest run is not known", newest[:8])
	f.AssertNone(lab.Event{Kind: lab.ActivationStarted})

	// The node that cannot be reached may be waiting for this very rollback.
	partial := run(f, 1, "rollback", "--run", newest[:8]).Ends(fixture.Statuses{"db": "done"}).Says("app: it cannot be looked at, so it may still have to go back")
	app.StartSSH()
	app.Sh(`nix-env --profile /nix/var/nix/profiles/system --set "$1" && "$1/bin/switch-to-configuration" switch`, app.Initial)
	retry := printedRetry(t, partial)
	fixture.AssertContains(t, d.Run("sh", "-c", retry).Expect(2).Stderr, "app: it has been given another system since that run")
	fixture.AssertEqual(t, "the history", outline(ask(t, d, 0, "history", "app")["app"]), "other-tool, switch done, switch done, switch done, other-tool")
	d.Waggle("rollback", "--force", "--on", "app").Expect(0)
	assertVersions(t, "2", db, app)
}

func TestARollbackGoesTheWayThatTheRunCame(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", keyed)
	f.Deployer.WriteFile(tokenSource, "sesame")
	f.SetSystem(lab.System{Kernel: "6.12"})
	script := f.Compile("--reboot-if-needed", "--force")
	do := func(shell string, args ...string) {
		t.Helper()
		f.Finish(f.StartScript(lab.Shells[shell], script, args...), 0)
	}
	for _, c := range []struct{ shell, goal string }{{"dash", "test"}, {"mksh", "boot"}} {
		do(c.shell, c.goal, "--no-reboot")
		f.ClearEvents()
		do(c.shell, "rollback")
		fixture.AssertOn(t, h, h.Initial)
		f.AssertCount(1, lab.Event{Kind: lab.ActivationStarted})
		f.AssertCount(1, lab.Event{Kind: lab.ActivationStarted, Action: c.goal})
	}

	do("ash", "boot", "--no-reboot")
	do("ash", "reboot", "--if-needed")
	f.ClearEvents()
	do("bash", "rollback")
	fixture.AssertOn(t, h, h.Initial)
	f.AssertCount(1, h.Did(lab.Booted))
	fixture.AssertEqual(t, "the key", h.ReadFile(tokenPath), "sesame")

	f.Deployer.WriteFile(tokenSource, "rotated")
	do("dash", "keys", "--no-reboot")
	fixture.AssertContains(t, f.Deployer.Run(script, "rollback").Expect(2).Stderr, "changed only keys")
}
