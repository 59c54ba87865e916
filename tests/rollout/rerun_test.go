package rollout

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestResumeRebootsNothingTwice(t *testing.T) {
	f := fixture.New(t)
	first, moved, second := f.Node("first", ""), f.Node("moved", ""), f.Node("second", `dependsOn = [ "first" ];`)
	second.StopSSH()
	f.Apply(1, "--reboot")
	second.StartSSH()
	f.ClearEvents()
	f.SetSystem(lab.System{Version: "2"}, "moved")
	f.Apply(2, "--resume", fixture.ReportFile).Says("resume it with the same goal and flags")
	f.Apply(0, "--reboot", "--resume", fixture.ReportFile).Ends(fixture.Statuses{"first": "done", "moved": "done", "second": "done"})
	f.AssertNone(first.Did(lab.ActivationStarted), first.Did(lab.RebootRequested))
	f.AssertDeployed(first, moved, second)
}

// The file is as the first release wrote it. Later ones must go on reading it.
func TestAReportOfVersion1(t *testing.T) {
	f := fixture.New(t)
	stored, err := os.ReadFile("testdata/report-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	router, web := f.Node("router", ""), f.Node("web", `dependsOn = [ "router" ];`)
	// Store paths differ between platforms, so the report is given this lab's.
	stored = regexp.MustCompile(`/nix/store/\w+-nixos-system-[\w-]+`).ReplaceAllFunc(stored, func(path []byte) []byte {
		if name := strings.Split(string(path), "-")[3]; name != "initial" {
			return []byte(f.Deployer.SystemOf(name))
		}
		return []byte(router.Initial)
	})
	f.Apply(0, "--on", "router")
	f.ClearEvents()
	f.Deployer.WriteFile("/tmp/run.json", "\uFEFF"+strings.ReplaceAll(string(stored), "\n", "\r\n"))
	f.Apply(0, "--resume", "/tmp/run.json")
	f.AssertNone(router.Did(lab.ActivationStarted))
	f.Apply(0, "--rollback", "/tmp/run.json")
	fixture.AssertOn(t, router, router.Initial)
	fixture.AssertOn(t, web, web.Initial)

	for content, says := range map[string]string{
		string(stored[:len(stored)/2]):                                   "cut short",
		strings.Replace(string(stored), `"version":1`, `"version":2`, 1): "newer than this script reads",
		strings.ReplaceAll(string(stored), router.Initial, "$(reboot)"):  "is damaged",
		`{"version": 1, "kind": "waggle-plan"}`:                          "not the report of a run",
	} {
		f.Deployer.WriteFile("/tmp/run.json", content)
		f.Apply(2, "--rollback", "/tmp/run.json").Says(says)
	}
}

func TestAllowUnreachable(t *testing.T) {
	f := fixture.New(t)
	web, edge := f.Node("web", ""), f.Node("edge", `tags = [ "edge" ];`)
	f.Declare("sensor", `dependsOn = [ "edge" ];`)
	edge.StopSSH()
	want := fixture.Statuses{"web": "done", "edge": "unreachable", "sensor": "skipped"}
	f.Apply(0, "--allow-unreachable", "@edge").Ends(want)
	f.AssertDeployed(web)
	f.Apply(1, "--allow-unreachable", "web")

	edge.StartSSH()
	edge.OnActivate(lab.Activation{Exit: 1})
	f.Apply(1, "--allow-unreachable", "@edge")
}

func TestTheDeployerIsNeverRebootedUnderTheRun(t *testing.T) {
	f := fixture.New(t)
	self, other := f.Add(lab.Spec{Name: "self", Deploys: true}, ""), f.Node("other", `dependsOn = [ "self" ];`)
	refusal := f.Finish(self.StartWaggle("apply", "--reboot"), 2).Says("self is this machine", "--reboot --on 'self'\n", "--reboot --on 'other'\n")
	f.AssertUntouched(self, other)

	lines := strings.Split(strings.TrimSpace(refusal.Stderr), "\n")
	fixture.AssertContains(t, self.Sh(lines[len(lines)-2]), "reboot pending", "reboot it yourself")
	fixture.AssertEqual(t, "its next boot", self.BootDefault(), f.Deployer.SystemOf("self"))
	self.Sh(lines[len(lines)-1])
	f.AssertNone(self.Did(lab.RebootRequested))
	f.AssertCount(1, other.Did(lab.Booted))
}
