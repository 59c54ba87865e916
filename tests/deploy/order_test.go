// Package deploy tests the main job in the lab: order, routes, reboots, failures
// and what a run reports.
package deploy

import (
	"fmt"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestZones(t *testing.T) {
	t.Parallel()
	for name, shell := range fixture.Runners() {
		t.Run(name, func(t *testing.T) {
			f, z := fixture.NewZones(t)
			deploy := func(version, on string) fixture.Run {
				f.ClearEvents()
				f.SetSystem(lab.System{Version: version})
				if shell == nil {
					return f.Apply(0, "--reboot", "--on", on)
				}
				return f.Finish(f.StartScript(shell, f.Compile(), "--reboot", "--on", on), 0)
			}

			deploy("1", "@routers,zone-a-server").Ends(fixture.Statuses{"zone-a-router": "done", "zone-a-server": "done"})
			f.AssertOrder(z.Router.Did(lab.ActivationEnded), z.Router.Did(lab.Booted),
				z.ServerA.Did(lab.LoggedIn), z.ServerA.Did(lab.ActivationEnded), z.ServerA.Did(lab.Booted))
			f.AssertNone(z.ServerB.Anything(), z.Storage.Anything())
			f.AssertDeployed(z.Router, z.ServerA)

			together := lab.Activation{Gate: f.Rendezvous(2), Once: true}
			z.ServerA.OnActivate(together)
			z.ServerB.OnActivate(together)
			deploy("2", "@routers,@servers")
			for _, server := range []*lab.Host{z.ServerA, z.ServerB} {
				f.AssertOrder(z.Router.Did(lab.Booted), server.Did(lab.LoggedIn), server.Did(lab.Booted))
			}
			f.AssertDeployed(z.Router, z.ServerA, z.ServerB)

			deploy("3", "@routers,site-storage")
			f.AssertOrder(z.Router.Did(lab.Booted), z.Storage.Did(lab.LoggedIn), z.Storage.Did(lab.Booted))
			f.AssertNone(z.ServerA.Anything(), z.ServerB.Anything())
			f.AssertDeployed(z.Router, z.Storage)
		})
	}
}

func TestGoals(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	links := func() [3]string { return [3]string{h.Running(), h.Profile(), h.BootDefault()} }
	old, first := h.Initial, f.Deployer.SystemOf("web")

	f.Apply(0, "push")
	fixture.AssertEqual(t, "pushed", h.Exists(first), true)
	f.AssertUntouched(h)
	f.Apply(0, "dry-activate").Says("would activate")
	fixture.AssertEqual(t, "links after dry-activate", links(), [3]string{old, old, old})
	f.Apply(0, "test")
	fixture.AssertEqual(t, "links after test", links(), [3]string{first, old, old})

	f.SetSystem(lab.System{Version: "2"})
	second := f.Deployer.SystemOf("web")
	f.Apply(0, "boot")
	fixture.AssertEqual(t, "links after boot", links(), [3]string{first, second, second})
	f.Apply(0, "switch")
	f.AssertDeployed(h)
	f.AssertNone(h.Did(lab.RebootRequested))
}

func TestPoolRefillsAsEachNodeEnds(t *testing.T) {
	f := fixture.New(t)
	slow := f.Gate()
	f.Node("a-slow", "").OnActivate(lab.Activation{Gate: slow})
	var last *lab.Host
	for i := range 3 {
		last = f.Node(fmt.Sprint("b", i), "")
	}
	run := f.StartApply("-p", "2")
	slow.Await(1)
	f.Await(last.Did(lab.ActivationEnded))
	slow.Open()
	f.Finish(run, 0)
	fixture.AssertEqual(t, "most at once", f.Events().MostAtOnce(), 2)
}

func TestLayersWaitUnlessEager(t *testing.T) {
	f := fixture.New(t)
	slow, quick, next := f.Node("slow", ""), f.Node("quick", ""), f.Node("next", `dependsOn = [ "quick" ];`)
	gate := f.Gate()
	slow.OnActivate(lab.Activation{Gate: gate})
	run := f.StartApply()
	run.AwaitOutput("quick\tdone")
	gate.Open()
	f.Finish(run, 0)
	f.AssertOrder(slow.Did(lab.ActivationEnded), next.Did(lab.LoggedIn))

	f.ClearEvents()
	gate = f.Gate()
	slow.OnActivate(lab.Activation{Gate: gate})
	run = f.StartApply("--eager", "--force")
	f.Await(next.Did(lab.ActivationEnded))
	gate.Open()
	f.Finish(run, 0)
	f.AssertOrder(quick.Did(lab.ActivationEnded), next.Did(lab.LoggedIn), slow.Did(lab.ActivationEnded))
}

func TestEagerStartsTheLongestChainFirst(t *testing.T) {
	f := fixture.New(t)
	alone, head := f.Node("a-alone", ""), f.Node("z-head", "")
	middle := f.Node("z-middle", `dependsOn = [ "z-head" ];`)
	f.Node("z-tail", `dependsOn = [ "z-middle" ];`)
	f.Apply(0, "--eager", "-p", "1")
	f.AssertOrder(head.Did(lab.ActivationEnded), middle.Did(lab.ActivationEnded), alone.Did(lab.LoggedIn))
}

func TestPushFirstCopiesBeforeAnyChange(t *testing.T) {
	f := fixture.New(t)
	first, second := f.Node("first", ""), f.Node("second", `dependsOn = [ "first" ];`)
	late := f.Node("late", `dependsOn = [ "first" ];`)
	late.StopSSH()
	gate := f.Gate()
	first.OnActivate(lab.Activation{Gate: gate})
	run := f.StartApply("--push-first")
	gate.Await(1)
	fixture.AssertEqual(t, "second has its system", second.Exists(f.Deployer.SystemOf("second")), true)
	late.StartSSH()
	gate.Open()
	f.Finish(run, 0).Says("late\tnot copied ahead of its turn")
	f.AssertDeployed(first, second, late)
}

func TestOrderThroughAnUnselectedNode(t *testing.T) {
	f := fixture.New(t)
	a, c := f.Node("a", ""), f.Node("c", `dependsOn = [ "b" ];`)
	f.Declare("b", `dependsOn = [ "a" ];`)
	f.Declare("laptop", `targetHost = null;`)
	f.Apply(0, "--on", "a,c,laptop").Says("Layer 1: a, c", "c will not wait for a", "laptop is left out")
	dash := lab.Shells["dash"]
	f.Finish(f.StartScript(dash, f.Compile(), "--on", "a,c"), 0).Says("a and c are not ordered")

	f.ClearEvents()
	f.Finish(f.StartScript(dash, f.Compile("--transitive"), "--on", "a,c", "--force"), 0)
	f.AssertOrder(a.Did(lab.ActivationEnded), c.Did(lab.LoggedIn))
}

func TestBuildErrorsComeTogetherBeforeAnyChange(t *testing.T) {
	f := fixture.New(t)
	good := f.Node("good", "")
	f.Declare("broken", "")
	f.Declare("also-broken", "")
	f.Declare("dependent", `dependsOn = [ "broken" ];`)
	f.SetSystem(lab.System{Broken: true}, "broken", "also-broken")
	f.Apply(2).Says("error: broken: the build failed", "error: also-broken: the build failed", "is broken on purpose")
	f.AssertNone(good.Anything())

	f.Apply(1, "--keep-going").Ends(fixture.Statuses{"good": "done", "broken": "failed", "also-broken": "failed", "dependent": "skipped"})
	f.AssertDeployed(good)
}

func TestHalt(t *testing.T) {
	f := fixture.New(t)
	for _, name := range strings.Fields("a b c d") {
		f.Node(name, "").OnActivate(lab.Activation{Exit: 1})
	}
	f.Apply(1, "-p", "1", "--halt", "soon,fail=1").Ends(fixture.Statuses{"a": "failed", "b": "skipped", "c": "skipped", "d": "skipped"})
	f.Apply(1, "-p", "1", "--halt", "soon,fail=50%").Ends(fixture.Statuses{"a": "failed", "b": "failed", "c": "skipped", "d": "skipped"})
	f.AssertNone(lab.Event{Host: "c"}, lab.Event{Host: "d"})
}
