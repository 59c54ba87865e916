package team

import (
	"fmt"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestAHookRunsOnAnotherNode(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	d.WriteStandIns()
	router := f.Node("router", "")
	lb := f.Add(lab.Spec{Name: "lb", Behind: router, User: "admin"}, `jumpHost = "router"; targetUser = "admin";`)
	tool := lab.Package{Name: "tool", Script: `printf '#!/bin/sh\nlab-note "enable $WAGGLE_NODE as $(id -un)"\n' >"$out/enable"; chmod +x "$out/enable"`}.Expr()
	hooks := fixture.Hook("before", "lb", `[ ! -e /tmp/down ] && lab-note "drain $WAGGLE_NODE"`) + `hooks.after = [ { on = "lb"; command = [ "${` + tool + `}/enable" ]; } ];`
	web := f.Node("web", hooks)
	onLB := func(text string) lab.Event { return lab.Event{Host: "lb", Kind: lab.Noted, Text: text} }
	for version, args := range [][]string{{"--on", "web", "--no-whole-hive"}, nil} {
		f.ClearEvents()
		f.SetSystem(lab.System{Version: fmt.Sprint(version + 1)}, "web")
		f.Apply(0, args...)
		f.AssertOrder(onLB("drain web"), web.Did(lab.ActivationStarted), onLB("enable web as root"))
	}
	fixture.AssertEqual(t, "roots that are left", lb.Sh("ls /nix/var/nix/gcroots/waggle-site"), "")

	t.Log("by a saved plan, a narrowed script and a rollback")
	f.SetSystem(lab.System{Version: "3"}, "web")
	d.Waggle("plan", "--on", "web", "-o", "/tmp/plan").Expect(0)
	fixture.AssertContains(t, d.Waggle("explain", "/tmp/plan", "--node", "web").Expect(0).Stdout, "[lb]")
	f.ClearEvents()
	d.Waggle("apply", "--plan", "/tmp/plan").Expect(0)
	d.Waggle("rollback").Expect(0)
	d.Run(f.Compile(), "--on", "web").Expect(0)
	f.AssertCount(3, onLB("enable web as root"))

	t.Log("only a hook that has been started leaves the after hooks owed")
	lb.StopSSH()
	f.Apply(1, "--force", "--on", "web").Stops("web", "before").Says("failed: on lb: no answer through router")
	f.Apply(0, "--force", "--on", "web", "--no-hooks")
	lb.StartSSH()
	lb.WriteFile("/tmp/down", "")
	fixture.AssertEqual(t, "hooks are owed", f.Apply(1, "--force", "--on", "web").Says("failed: on lb: it exited 1").Nodes["web"].HooksOwed, true)
	f.Declare("web", fixture.Hook("before", "bl", "true"))
	fixture.AssertContains(t, d.Waggle("check").Expect(2).Stderr, `web: deployment.hooks.before[1].on: the hive has no node "bl"`, `did you mean "lb"?`)
}

func TestAHookOutlastsItsJumpHostsSecondLogin(t *testing.T) {
	f := fixture.New(t)
	router := f.Node("router", "")
	f.Add(lab.Spec{Name: "lb", Behind: router}, `jumpHost = "router";`)
	f.Node("web", fixture.Hook("before", "lb", "lab-note draining"))
	activating, draining := f.Gate(), f.Hold(func(e lab.Event) bool { return e.Text == "draining" })
	router.OnActivate(lab.Activation{Gate: activating})
	p := f.StartApply()
	draining.Await(1)
	activating.Open()
	p.AwaitOutput("router\tdone")
	draining.Open()
	f.Finish(p, 0)
	f.AssertCount(1, fixture.Noted("draining"))
}

func TestAHookWaitsForANodeThatTheRunReboots(t *testing.T) {
	f := fixture.New(t)
	lb := f.Node("lb", "")
	f.Node("web", `hooks.before = [ { on = "target"; command = [ "lab-note" "ready" ]; } { on = "lb"; command = [ "lab-note" "drain" ]; } ];`)
	away, ready := f.Gate(), f.Hold(func(e lab.Event) bool { return e.Text == "ready" })
	lb.OnReboot(lab.Reboot{Until: away})
	p := f.StartApply("--reboot", "-v")
	f.Await(lb.Did(lab.RebootRequested))
	f.Eventually("lb to go down", func() bool { return f.Deployer.Run("ssh", "-o", "StrictHostKeyChecking=no", "lb", "true").Exit != 0 })
	ready.Open()
	f.Eventually("a second login for the hook", func() bool { return strings.Count(p.Output(), "web\tlogging in to lb") > 1 })
	away.Open()
	f.Finish(p, 0)
	f.AssertOrder(lb.Did(lab.Booted), fixture.Noted("drain"))
}

func TestNoRollbackTouchesAProfileThatOnlyGoesForward(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	d.WriteStandIns()
	db, web := f.Node("db", ""), f.Node("web", `dependsOn = [ "db.schema" ]; healthTimeout = 1;`+fixture.Checks("! grep -qx bad /run/current-system/nixos-version"))
	release := func(version string) {
		f.Declare("db", fmt.Sprintf(`rollback.enable = true; profiles.schema = { path = %s; forwardOnly = true; activate = "lab-note migrate; [ ! -e /tmp/fails ]"; };`, lab.Package{Version: version}.Expr()))
		f.SetSystem(lab.System{Version: version})
		f.ClearEvents()
	}
	assertLeft := func(output, version string) {
		t.Helper()
		fixture.AssertContains(t, output, "db.schema", "it is forwardOnly, so it stays as it is")
		fixture.AssertContains(t, db.Sh("readlink -f /nix/var/nix/profiles/per-user/root/schema /nix/var/nix/profiles/schema || :"), "-app-"+version)
		f.AssertCount(1, fixture.Noted("migrate"))
	}
	release("1")
	f.Apply(0)
	first := web.Running()
	for at, back := range [][]string{{"rollback"}, {"apply", "--rollback", fixture.ReportFile}} {
		release(fmt.Sprint(at + 2))
		f.Apply(0)
		for range 2 {
			assertLeft(d.Waggle(back...).Expect(0).Output(), fmt.Sprint(at+2))
		}
		fixture.AssertOn(t, web, first)
	}
	release("bad")
	assertLeft(f.Apply(1, "--rollback-on-failure").Ends(statuses{"db": "rolled-back", "db.schema": "done", "web": "rolled-back"}).Output(), "bad")

	t.Log("a boot does not run it again")
	d.Waggle("reboot", "--on", "db").Expect(0)
	f.Apply(0, "--on", "db.schema").Ends(statuses{"db.schema": "unchanged"})
	f.AssertCount(1, fixture.Noted("migrate"))

	release("5")
	db.WriteFile("/tmp/fails", "")
	assertLeft(f.Apply(1).Ends(statuses{"db": "done", "db.schema": "failed", "web": "skipped"}).Output(), "5")
}
