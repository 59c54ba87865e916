package plans

import (
	"os"
	"strings"
	"testing"

	"waggle/plan"
	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// The stored plan is one that commit 3bfe458 saved. Only what differs from lab to lab is replaced.
func TestAPlanOfTheFirstReleaseApplies(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	stored, err := os.ReadFile("testdata/plan-3bfe458.json")
	if err != nil {
		t.Fatal(err)
	}
	p, err := plan.Decode(stored)
	if err != nil {
		t.Fatal(err)
	}
	f.Deployer.Waggle("build").Expect(0)
	web := p.Nodes["web"]
	here := strings.NewReplacer(web.System, f.Deployer.SystemOf("web"), web.Look.State.Running, h.Initial, web.Look.State.BootID, h.BootID())
	f.Deployer.WriteFile(saved, here.Replace(string(stored)))

	f.Apply(0, "--plan", saved).Ends(fixture.Statuses{"web": "done"})
	f.AssertDeployed(h)
	f.AssertOrder(h.Did(lab.ActivationEnded), lab.Event{Text: "after"})
}
