package record

import (
	"slices"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestACheckThatTheOldSystemFailsFreesNoMember(t *testing.T) {
	t.Parallel()
	for name, deployedBefore := range map[string]bool{"with a record": true, "with no record": false} {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			first, second := startPair(f, fixture.Checks(well))
			if deployedBefore {
				f.Apply(0)
				f.ClearEvents()
			}
			declarePair(f, hasty+fixture.Checks(well, onVersion("2")))
			f.SetSystem(lab.System{Version: "2"})
			gate := f.Gate()
			first.OnActivate(lab.Activation{Gate: gate, Script: sickens.Script, Once: true})
			secondIsHeld := func() {
				t.Helper()
				f.Deployer.Waggle("apply", "--on", "etcd-2").Expect(1)
				f.AssertNone(second.Did(lab.ActivationStarted))
			}

			run := f.StartApply()
			gate.Await(1)
			secondIsHeld()
			gate.Open()
			f.Finish(run, 1).Ends(fixture.Statuses{"etcd-1": "failed", "etcd-2": "skipped"})
			secondIsHeld()

			first.Sh("rm /tmp/ill")
			f.Apply(0)
			f.AssertDeployed(first, second)
		})
	}
}

func TestARollbackIsJudgedByTheOldSystemsChecks(t *testing.T) {
	f := fixture.New(t)
	first, second := startPair(f, drains+fixture.Checks(onVersion("1")+" && lab-note $(uname -n) passed"))
	f.Apply(0)
	earlier := map[*lab.Host]string{first: first.Running(), second: second.Running()}
	declarePair(f, drains+hasty+fixture.Checks(onVersion("2")))
	f.SetSystem(lab.System{Version: "2"})
	f.Apply(0)
	f.ClearEvents()

	run := f.Apply(0, "--rollback", keepReport(f))
	fixture.AssertEqual(t, "the report is a rollback's", run.Rollback, true)
	for h, system := range earlier {
		fixture.AssertOn(t, h, system)
		f.AssertOrder(h.Did(lab.ActivationEnded), fixture.Noted(h.Name+" passed"), fixture.Noted("undrain "+h.Name))
	}
	assertDrainedInTurn(t, f)
}

func TestASystemWithNoRecordGetsTheChecksThatItPasses(t *testing.T) {
	f := fixture.New(t)
	// Under a limit, a check that fails also fails a rollback.
	first, second := startPair(f, hasty+fixture.Checks("lab-note $(uname -n) checked on "+version, onVersion("1")))
	f.Apply(0)
	f.ClearEvents()
	f.Apply(0, "--rollback", keepReport(f))
	for _, h := range []*lab.Host{first, second} {
		fixture.AssertOn(t, h, h.Initial)
		f.AssertOrder(h.Did(lab.ActivationEnded), fixture.Noted(h.Name+" checked on 0"))
	}
}

func TestEditedChecksAreRecordedForAnUnchangedSystem(t *testing.T) {
	f := fixture.New(t)
	first, second := startPair(f, fixture.Checks("true"))
	f.Apply(0, "--on", "etcd-2")
	declarePair(f, fixture.Checks(well))
	f.Apply(0, "--on", "etcd-2").Ends(fixture.Statuses{"etcd-2": "unchanged"})

	// Now only the node knows the check that it fails.
	declarePair(f, fixture.Checks("true"))
	f.SetSystem(lab.System{Version: "2"})
	second.WriteFile("/tmp/ill", "")
	f.Apply(1, "--on", "etcd-1").Ends(fixture.Statuses{"etcd-1": "skipped"})
	f.AssertUntouched(first)
}

func TestTheChecksOfASystemSetForBootDoNotJudgeTheRunningOne(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "rollback.enable = true;"+hasty+fixture.Checks(onVersion("1")))
	f.Apply(0, "boot").Ends(fixture.Statuses{"web": "done"})
	system := f.Deployer.SystemOf("web")
	if links := []string{h.Running(), h.Profile(), h.BootDefault()}; !slices.Equal(links, []string{h.Initial, system, system}) {
		t.Errorf("its running system, profile and next boot are %q", links)
	}
}
