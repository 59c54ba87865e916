package record

import (
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestOwedHooksRunOnceTheNodeHasRecovered(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", drains+hasty+fixture.Checks(well))
	undrained := fixture.Noted("undrain web")
	h.OnActivate(sickens)
	f.Apply(1).Stops("web", "health")
	stillIll := f.Apply(1)
	f.AssertNone(undrained)
	fixture.AssertEqual(t, "hooksOwed while it is ill", stillIll.Nodes["web"].HooksOwed, true)

	h.Sh("rm /tmp/ill")
	recovered := f.Apply(0)
	f.AssertCount(1, undrained)
	fixture.AssertEqual(t, "hooksOwed once they have run", recovered.Nodes["web"].HooksOwed, false)
	f.ClearEvents()
	f.Apply(0).Ends(fixture.Statuses{"web": "unchanged"})
	f.AssertNone(lab.Event{Kind: lab.Noted})
}

func TestAnAutomaticRollbackLeavesTheHooksOwed(t *testing.T) {
	t.Parallel()
	for name, settle := range map[string]func(*fixture.Fleet){
		"to an apply": func(f *fixture.Fleet) {
			f.SetSystem(lab.System{})
			f.Apply(0)
		},
		"to a rollback": func(f *fixture.Fleet) { f.Apply(0, "--rollback", keepReport(f)) },
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			h := f.Node("web", "rollback.enable = true;"+drains+hasty+fixture.Checks(onVersion("1"))+
				fixture.Hook("onFailure", "deployer", "lab-note status $WAGGLE_STATUS"))
			f.Apply(0)
			good := h.Running()
			f.ClearEvents()

			f.SetSystem(lab.System{Version: "bad"})
			run := f.Apply(1).Ends(fixture.Statuses{"web": "rolled-back"}).Says("owed")
			fixture.AssertEqual(t, "hooksOwed", run.Nodes["web"].HooksOwed, true)
			f.AssertOrder(fixture.Noted("drain web"), fixture.Noted("status rolled-back"))
			f.AssertNone(fixture.Noted("undrain web"))

			settle(f)
			f.AssertCount(1, fixture.Noted("undrain web"))
			fixture.AssertOn(t, h, good)
		})
	}
}
