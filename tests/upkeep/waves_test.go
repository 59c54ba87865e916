package upkeep

import (
	"fmt"
	"syscall"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestASoakSeesAFailedUnitAndABoot(t *testing.T) {
	f := fixture.New(t)
	unit := func(command string) string {
		return "[Service]\nExecStart=/bin/sh -c '" + command + "'\n[Install]\nWantedBy=multi-user.target\n"
	}
	units := map[string]string{"old.service": unit("false"), "app.service": unit("until test -e /tmp/crash; do sleep 0.1; done; false")}
	canary := f.Add(lab.Spec{Name: "a", Systemd: true, System: lab.System{Units: units}}, fixture.Hook("onFailure", "deployer", "lab-note failed at $WAGGLE_FAILED_STEP"))
	rest := f.Node("b", "")
	canary.AwaitSettled()
	f.SetSystem(lab.System{Units: units}, "a")
	soak := func(meanwhile func(*lab.Process), exit int) fixture.Run {
		t.Helper()
		p := f.StartApply("--waves", "1", "--soak", "1h")
		p.AwaitOutput("Soaking wave 1")
		meanwhile(p)
		return f.Finish(p, exit)
	}
	stopped := fixture.Statuses{"a": "failed", "b": "skipped"}

	crashed := soak(func(*lab.Process) { canary.WriteFile("/tmp/crash", "") }, 1).Ends(stopped)
	fixture.AssertEqual(t, "the cause", crashed.Nodes["a"].Cause, "units have failed: app.service")
	fixture.AssertEqual(t, "what --rollback needs of the report", fmt.Sprint(crashed.Nodes["a"].Steps, crashed.Nodes["a"].PreviousSystem),
		"[copy profile activate verify]"+canary.Initial)
	f.AssertCount(1, fixture.Noted("failed at soak"))
	fixture.AssertContains(t, f.Deployer.Waggle("status").Expect(0).Stdout, "failing units: app.service, old.service", "its last deploy ended as failed")
	f.Apply(1, "--waves", "1", "--soak", "1s").Ends(stopped)

	canary.Sh("rm /tmp/crash; systemctl restart app")
	soak(func(*lab.Process) { canary.PowerOn() }, 1).Ends(stopped).Says("it has rebooted")
	soak(func(p *lab.Process) { p.SignalGroup(syscall.SIGINT) }, 130).Ends(fixture.Statuses{"a": "unchanged", "b": "skipped"})
	f.AssertUntouched(rest)
	f.Eventually("the end of the run's processes", func() bool { return len(f.Deployer.Processes()) == 0 })
}

func TestWavesInASavedPlanAskBetweenThem(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	a, b, c := f.Node("a", ""), f.Node("b", ""), f.Node("c", "")
	shown := d.Waggle("plan", "--canary", "c", "--waves", "1,50%", "--soak", "1s", "--rollback-on-failure", "-o", "/tmp/plan").Expect(0).Stdout
	fixture.AssertContains(t, shown, "Wave 1: c\nWave 2: a\nWave 3: b\nEach wave but the last must stay well for 1s.\n")

	p := d.Start(lab.Cmd{Args: []string{f.WagglePath(), "apply", "--plan", "/tmp/plan", "--confirm", "--report", fixture.ReportFile}, Terminal: true, Env: []string{"TERM=xterm"}})
	for _, turn := range [][2]string{{"Take these steps?", "y\n"}, {"Go on with wave 2 of 3?", "y\n"}, {"Go on with wave 3 of 3?", "n\n"}} {
		p.AwaitOutput(turn[0])
		p.Type(turn[1])
	}
	f.Finish(p, 1).Ends(fixture.Statuses{"c": "done", "a": "done", "b": "skipped"}).Says("Wave 1/3  soaking")
	f.AssertOrder(c.Did(lab.ActivationEnded), a.Did(lab.ActivationStarted))
	f.AssertUntouched(b)

	// This run changes only b, so its failure takes back only b.
	b.OnActivate(lab.Activation{Exit: 2, Once: true})
	f.Apply(1, "--plan", "/tmp/plan").Ends(fixture.Statuses{"c": "unchanged", "a": "unchanged", "b": "rolled-back"}).Stops("b", "activate")
	fixture.AssertOn(t, b, b.Initial)
	f.AssertDeployed(a, c)
}

func TestTheSizesOfWavesCountTheNodesThatChange(t *testing.T) {
	f := fixture.New(t)
	f.Node("router", "")
	behind := brokenOnce + `dependsOn = [ "router" ];`
	f.Node("web-1", behind)
	rest := f.Node("web-2", behind)
	f.Apply(0)
	f.SetSystem(lab.System{Version: "bad"}, "web-1", "web-2")
	const waves = "Wave 1: router, web-1\nWave 2: web-2\n"
	fixture.AssertContains(t, f.Deployer.Waggle("plan", "--waves", "1,100%").Expect(0).Stdout, waves)
	stopped := fixture.Statuses{"router": "unchanged", "web-1": "failed", "web-2": "skipped"}
	f.Apply(1, "--waves", "1,100%").Ends(stopped).Says(waves)
	f.Apply(1, "--canary", "router").Ends(stopped).Says(waves)
	assertVersions(t, "1", rest)
}

func TestASoakSeesACrashBetweenTwoRounds(t *testing.T) {
	f := fixture.New(t)
	restarting := func(command string) string {
		return "[Service]\nRestart=always\nRestartSec=0\nExecStart=/bin/sh -c '" + command + "'\n[Unit]\nStartLimitIntervalSec=0\n[Install]\nWantedBy=multi-user.target\n"
	}
	units := map[string]string{"cycle.service": restarting("sleep 0.3"), "app.service": restarting("until rm /tmp/crash; do sleep 0.1; done; false")}
	canary, rest := f.Add(lab.Spec{Name: "a", Systemd: true, System: lab.System{Units: units}}, fixture.Checks("lab-note round")), f.Node("b", "")
	canary.AwaitSettled()
	f.SetSystem(lab.System{Units: units}, "a")
	p := f.StartApply("--waves", "1", "--soak", "1h")
	p.AwaitOutput("Soaking wave 1")
	f.ClearEvents()
	f.Await(fixture.Noted("round"))
	fixture.AssertEqual(t, "pipes of sessions, of which the node has had three", f.Deployer.Sh("ls /tmp/waggle.* | grep -cE '^1[.](in|out)[0-9]+$'"), "2")
	canary.WriteFile("/tmp/crash", "")
	f.Finish(p, 1).Stops("a", "soak").Says("app.service has crashed and been restarted")
	f.AssertUntouched(rest)
}
