package rollout

import (
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestAnOfflineLaptopFailsNoCommand(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	laptop, web := f.Node("laptop", "optional = true;"), f.Node("web", "")
	laptop.StopSSH()

	f.Apply(0, "--halt", "soon,fail=1", "-p", "1").Ends(fixture.Statuses{"laptop": "unreachable", "web": "done"})
	fixture.AssertContains(t, d.Waggle("plan", "--exit-code", "-o", "/tmp/plan.json").Expect(0).Stdout, "may be offline; decided when reached")
	f.Apply(0, "--plan", "/tmp/plan.json").Ends(fixture.Statuses{"laptop": "unreachable", "web": "unchanged"})
	d.Waggle("plan", "--exit-code", "--offline", "--on", "laptop").Expect(3)
	d.Waggle("exec", "--", "true").Expect(0)
	d.Waggle("ssh", "laptop").Expect(255)

	web.StopSSH()
	d.Waggle("plan", "--exit-code").Expect(3)
	d.Waggle("plan", "--exit-code", "--allow-unreachable", "web").Expect(0)
	d.Waggle("exec", "--", "true").Expect(1)
	d.Waggle("exec", "--allow-unreachable", "web", "--", "true").Expect(0)
	web.StartSSH()

	laptop.StartSSH()
	d.Waggle("plan", "--exit-code").Expect(3)
	f.Apply(0).Ends(fixture.Statuses{"laptop": "done", "web": "unchanged"})

	f.Declare("laptop", `optional = true; targetUser = "nobody-here";`)
	f.Apply(1).Ends(fixture.Statuses{"laptop": "failed", "web": "unchanged"}).Says("it is not offline")
	d.Waggle("plan", "--exit-code").Expect(3)
}

func TestOnlyItsDependentsWaitForALaptop(t *testing.T) {
	f := fixture.New(t)
	slow := f.Hold(func(e lab.Event) bool { return e.Text == "laptop" })
	laptop := f.Node("laptop", "optional = true;"+fixture.Hook("after", "target", "lab-note laptop"))
	dock := f.Node("dock", `dependsOn = [ "laptop" ];`)
	printer := f.Node("printer", `dependsOn = [ "dock" ];`)
	lamp := f.Node("lamp", `dependsOn = [ "printer" ];`)
	f.Node("first", "")
	f.Node("second", `dependsOn = [ "first" ];`)
	third := f.Node("third", `dependsOn = [ "second" ];`)
	f.Node("bulb", `dependsOn = [ "lamp" ];`)

	p := f.StartApply()
	slow.Await(1)
	f.Await(third.Did(lab.ActivationEnded))
	f.AssertUntouched(dock, printer, lamp)
	slow.Open()
	f.Finish(p, 0).Says("8 done.")
	f.AssertOrder(laptop.Did(lab.ActivationEnded), dock.Did(lab.ActivationStarted), lamp.Did(lab.ActivationStarted))
}

func TestALaptopThatGoesAway(t *testing.T) {
	for name, c := range map[string]struct {
		options, status string
		exit            int
	}{
		"before its change": {`keys.k.keyCommand = [ "lab-note" "now" ];`, "unreachable", 0},
		"during its change": {fixture.Hook("before", "deployer", "lab-note now"), "failed", 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			gate := f.Hold(func(e lab.Event) bool { return e.Text == "now" })
			laptop := f.Node("laptop", "optional = true; activationTimeout = 3;"+c.options)
			p := f.StartApply()
			gate.Await(1)
			laptop.StopSSH()
			gate.Open()
			f.Finish(p, c.exit).Ends(fixture.Statuses{"laptop": c.status})
			f.AssertUntouched(laptop)

			laptop.StartSSH()
			f.Apply(0).Ends(fixture.Statuses{"laptop": "done"})
		})
	}
}
