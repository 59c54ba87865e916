package plans

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"waggle/plan"
	"waggle/tests/fixture"
	"waggle/tests/lab"
)

const saved = "/tmp/plan.json"

// save makes a plan, and gives it with what the command showed.
func save(t *testing.T, f *fixture.Fleet, args ...string) (plan.Plan, string) {
	t.Helper()
	shown := f.Deployer.Waggle(append([]string{"plan", "--output-plan", saved}, args...)...).Expect(0).Stdout
	p, err := plan.Decode([]byte(f.Deployer.ReadFile(saved)))
	if err != nil {
		t.Fatal(err)
	}
	return p, shown
}

func TestThePlanIsWhatRuns(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	router := f.Node("router", `tags = [ "routers" ];`)
	const behind = `dependsOn = [ "@routers" ]; jumpHost = "router";`
	web := f.Add(lab.Spec{Name: "web", Behind: router, User: "admin", System: lab.System{Packages: []string{"nginx-1.26", "perl-5.40"}}},
		behind+`targetUser = "admin"; healthChecks.cmd = [ { cmd = [ "true" ]; } ]; keys.token.keyCommand = [ "echo" "x" ];`)
	same, away := f.Add(lab.Spec{Name: "same", Behind: router}, behind), f.Add(lab.Spec{Name: "storage", Behind: router}, behind)
	f.Apply(0, "--on", "same")
	f.SetSystem(lab.System{Kernel: "6.12"}, "router")
	f.SetSystem(lab.System{Packages: []string{"nginx-1.28", "curl-8.9"}}, "web")
	away.StopSSH()
	f.ClearEvents()
	before := snapshot(router) + snapshot(web) + snapshot(same)

	p, shown := save(t, f, "--reboot-if-needed")
	fixture.AssertContains(t, shown,
		"Layer 1\n  ! router   reboot     kernel 6.6 -> 6.12\n",
		"  ~ web      switch     nginx 1.26 -> 1.28, +curl 8.9, -perl 5.40; after router (@routers)",
		"  = same     unchanged", "  ? storage  undecided  decided when reached, may reboot: no answer through router",
		"Plan: 1 to reboot, 1 to switch, 1 unchanged, 1 undecided.\n")
	fixture.AssertLacks(t, shown, "set profile")
	fixture.AssertEqual(t, "logins", fmt.Sprint(router.Logins(), web.Logins(), same.Logins()), "1 1 1")
	fixture.AssertEqual(t, "explain", d.Waggle("explain-plan", "--plan", saved).Expect(0).Stdout, shown)
	fixture.AssertEqual(t, "--dry-run", d.Run(f.Compile(), "--reboot-if-needed", "--dry-run").Expect(0).Stdout, shown)
	fixture.AssertContains(t, d.Waggle("plan", "--reboot-if-needed", "-v").Expect(0).Stdout, "copy 2 paths (", "set profile, activate for boot, reboot, verify\n")
	fixture.AssertEqual(t, "the nodes' files", snapshot(router)+snapshot(web)+snapshot(same), before)
	d.Waggle("plan", "--exit-code").Expect(3)
	d.Waggle("plan", "--exit-code", "--on", "same").Expect(0)

	away.StartSSH()
	d.WriteFile("flake.nix", "not Nix at all")
	f.Apply(2, "--plan", saved, "--reboot").Says("--reboot would alter the steps")
	run := f.Apply(0, "--plan", saved).Ends(fixture.Statuses{"router": "done", "web": "done", "same": "unchanged", "storage": "done"})
	for _, h := range []*lab.Host{router, web, same, away} {
		fixture.AssertOn(t, h, p.Nodes[h.Name].System)
		if listed, taken := p.Nodes[h.Name].Look.Steps, run.Nodes[h.Name].Steps; h != away && !slices.Equal(listed, taken) {
			t.Errorf("%s: the plan listed %q, but %q ran", h.Name, listed, taken)
		}
	}
	fixture.AssertEqual(t, "what the hosts saw", activations(f, "router")+", "+activations(f, "web")+", "+activations(f, "same"), "boot reboot, switch, ")
}

// drift has someone else deploy a host.
func drift(f *fixture.Fleet, name string) {
	f.SetSystem(lab.System{Version: "hotfix"}, name)
	f.Deployer.Waggle("apply", "--on", name).Expect(0)
}

func TestAStalePlanChangesNothing(t *testing.T) {
	f := fixture.New(t)
	first, second := f.Node("first", ""), f.Node("second", `dependsOn = [ "first" ];`)
	save(t, f)
	f.Deployer.Waggle("compile", "--plan", saved, "-o", "/tmp/planned.sh").Expect(0)
	drift(f, "second")
	for _, p := range []*lab.Process{f.StartApply("--plan", saved), f.StartScript(lab.Shells["dash"], "/tmp/planned.sh")} {
		f.Finish(p, 2).Says("second: the plan is stale: expected its running system to be "+second.Initial, "found "+second.Running())
	}
	f.Finish(f.StartScript(lab.Shells["dash"], "/tmp/planned.sh", "--on", "first"), 2).Says("would alter the steps")
	f.AssertUntouched(first)
}

func TestDriftInTheMiddleOfARun(t *testing.T) {
	f := fixture.New(t)
	first, second := f.Node("first", ""), f.Node("second", `dependsOn = [ "first" ];`)
	save(t, f)
	gate := f.Gate()
	first.OnActivate(lab.Activation{Gate: gate})
	run := f.StartApply("--plan", saved)
	gate.Await(1)
	drift(f, "second")
	gate.Open()
	f.Finish(run, 1).Ends(fixture.Statuses{"first": "done", "second": "failed"}).Says("the plan is stale")
	f.AssertDeployed(second)
}

func TestAHalfAppliedPlanRebootsNothingTwice(t *testing.T) {
	t.Parallel()
	for _, flags := range []string{"--reboot", "--reboot --offline"} {
		t.Run(flags, func(t *testing.T) {
			f := fixture.New(t)
			first, second := f.Node("first", ""), f.Node("second", `dependsOn = [ "first" ];`)
			save(t, f, strings.Fields(flags)...)
			fixture.AssertEqual(t, "logins for the plan", first.Logins(), map[string]int{"--reboot": 1}[flags])
			second.OnActivate(lab.Activation{Early: true, Exit: 1, Once: true})
			f.Apply(1, "--plan", saved)
			f.Apply(0, "--plan", saved).Ends(fixture.Statuses{"first": "unchanged", "second": "done"})
			f.Apply(0, "--plan", saved)
			f.AssertCount(1, first.Did(lab.RebootRequested))
			f.AssertCount(1, second.Did(lab.RebootRequested))
			f.AssertDeployed(first, second)
		})
	}
}

func TestNoRebootThatThePlanDidNotShow(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	f.SetSystem(lab.System{Kernel: "6.12"})
	save(t, f)
	edited := strings.Replace(f.Deployer.ReadFile(saved), `"settings": {`, `"settings": {"reboot": "if-needed"`, 1)
	f.Deployer.WriteFile(saved, edited)
	f.Apply(2, "--plan", saved).Says("expected no reboot, found that it needs one (kernel 6.6 -> 6.12)")
	f.AssertUntouched(h)
}

func TestNodesAreLookedAtTogether(t *testing.T) {
	f := fixture.New(t)
	// sshd runs this file at each session's start, so a look lasts until all have begun.
	const meet = `lab-note arrived; until [ -e /tmp/go ]; do sleep 0.1; done`
	var hosts []*lab.Host
	for i, deployment := range []string{"", `dependsOn = [ "n0" ];`, `dependsOn = [ "n1" ];`} {
		hosts = append(hosts, f.Node(fmt.Sprint("n", i), deployment))
		hosts[i].WriteFile("/root/.ssh/rc", meet)
	}
	run := f.Deployer.StartWaggle("plan")
	for _, h := range hosts {
		f.Await(h.Did(lab.Noted))
	}
	for _, h := range hosts {
		h.WriteFile("/tmp/go", "")
	}
	f.Finish(run, 0).Says("Plan: 3 to switch.")
}
