package upkeep

import (
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// TestAWeek plays an operator's week on a site behind a router.
func TestAWeek(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	router := f.Node("router", "")
	web := `tags = [ "web" ]; jumpHost = "router"; maxUnavailable."@web" = 1;` + checked + drains + keyed
	first, second := f.Add(lab.Spec{Name: "web-1", Behind: router}, web), f.Add(lab.Spec{Name: "web-2", Behind: router}, web)
	f.Declare("laptop", "optional = true;")
	d.WriteFile(tokenSource, "sesame")
	release := func(system lab.System, names ...string) string {
		f.SetSystem(system, names...)
		d.Commit()
		f.ClearEvents()
		return d.Sh("git rev-parse HEAD")
	}

	// Monday: the first deploy.
	monday := release(lab.System{})
	f.Apply(0, "-m", "the first deploy")
	table := d.Waggle("status", "--exit-code").Expect(0).Stdout
	fixture.AssertContains(t, strings.Join(strings.Fields(table), " "), "web-2 current "+monday[:8]+" root@"+d.Name, "laptop offline", "4 nodes; none needs attention.")

	// Tuesday: a release passes its checks on the canary, and sickens later.
	release(lab.System{Version: "2"})
	canary := f.StartApply("--canary", "web-2", "--soak", "10m", "--rollback-on-failure")
	canary.AwaitOutput("Soaking wave 1 for 10m")
	assertVersions(t, "2", router, second)
	second.OnActivate(lab.Activation{Script: "rm /tmp/ill", Once: true})
	second.WriteFile("/tmp/ill", "")
	f.Finish(canary, 1).Ends(fixture.Statuses{"router": "rolled-back", "web-2": "rolled-back", "web-1": "skipped", "laptop": "skipped"}).
		Stops("web-2", "soak").Says(`the health check "serves" has failed`, "Summary of the rollback", "The run has failed, and was rolled back: ")
	assertVersions(t, "1", router, first, second)
	f.AssertNone(first.Did(lab.ActivationStarted))

	// Wednesday: a bad release gets through. A colleague finds it, and takes it back.
	wednesday := release(lab.System{Version: "3"}, "web-1", "web-2")
	f.Apply(0, "--on", "@web")
	for _, h := range []*lab.Host{first, second} {
		h.WriteFile("/tmp/ill", "")
		h.OnActivate(lab.Activation{Script: "rm /tmp/ill", Once: true})
		h.Sh("nix-collect-garbage --delete-old")
	}
	other := f.NewDeployer("colleague")
	other.WriteFlake(f.Nodes)
	sick := ask(t, other, 3, "status", "--exit-code", "--no-keys", "--on", "@web")["web-1"]
	fixture.AssertEqual(t, "web-1", sick.Verdict+" "+sick.LastDeploy.Commit+" "+strings.Join(sick.FailingChecks, ""), "current "+wednesday+" serves")
	f.ClearEvents()
	asking := other.Start(lab.Cmd{Args: []string{f.WagglePath(), "rollback", "-m", "it serves errors"}, Terminal: true, Env: []string{"TERM=xterm"}})
	asking.AwaitOutput("Go on with this run?")
	f.AssertNone(lab.Event{Kind: lab.ActivationStarted})
	asking.Type("y\n")
	fixture.AssertContains(t, asking.Wait().Expect(0).Output(), "only nodes that are offline: laptop")
	assertVersions(t, "1", router, first, second)
	f.AssertNone(router.Did(lab.ActivationStarted))
	f.AssertOrder(fixture.Noted("web-1 drained"), first.Did(lab.ActivationStarted), fixture.Noted("web-1 back"))
	fixture.AssertEqual(t, "systems on the colleague's machine", other.Sh("ls /nix/store | grep -c 'nixos-system.*[0-9]$' || :"), "0")
	fixture.AssertContains(t, d.Waggle("plan", "--on", "web-1").Expect(0).Stdout, "this very system was rolled back by run", "root@colleague", `"it serves errors"`)

	// Thursday: a kernel is staged. Friday: it is booted.
	release(lab.System{Version: "4", Kernel: "6.12"}, "router", "web-2")
	f.Apply(0, "boot", "--on", "router,web-2")
	staged := ask(t, d, 0, "status")
	fixture.AssertEqual(t, "the router", staged["router"].Verdict+": "+staged["router"].RebootPending, "staged: another system is staged for its next boot; kernel 6.6 -> 6.12")
	fixture.AssertEqual(t, "web-1", staged["web-1"].Verdict+" "+staged["web-1"].LastDeploy.Commit, "differs "+monday)
	release(lab.System{Version: "5"})
	run(f, 0, "reboot", "--if-needed").Ends(fixture.Statuses{"router": "done", "web-1": "unchanged", "web-2": "done", "laptop": "unreachable"})
	assertVersions(t, "4", router, second)
	f.AssertOrder(router.Did(lab.Booted), fixture.Noted("web-2 drained"), second.Did(lab.Booted), fixture.Noted("web-2 back"))
	f.AssertNone(lab.Event{Kind: lab.ActivationStarted}, first.Did(lab.RebootRequested))
	fixture.AssertEqual(t, "the key after the reboot", second.ReadFile(tokenPath), "sesame")

	fixture.AssertEqual(t, "the history of web-2", outline(ask(t, d, 0, "history", "web-2")["web-2"]),
		"reboot done, boot done, rollback done, switch done, rollback done, switch failed, switch done")
}
