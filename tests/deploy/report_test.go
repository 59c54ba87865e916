package deploy

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestLinesStayWholeAndTagged(t *testing.T) {
	f := fixture.New(t)
	together := f.Rendezvous(3)
	names := []string{"a", "b", "c"}
	for _, name := range names {
		script := fmt.Sprintf(`for n in $(seq 100); do printf %[1]s%[1]s; printf "%%0$((n * n))d\n" 0; done; printf %[1]s%[1]s0`, name)
		f.Node(name, "").OnActivate(lab.Activation{Gate: together, Script: script + "; echo"})
	}
	run := f.Apply(0)
	for _, name := range names {
		lines := regexp.MustCompile(fmt.Sprintf(`(?m)^%[1]s\t%[1]s%[1]s(0+)$`, name)).FindAllStringSubmatch(run.Stderr, -1)
		fixture.AssertEqual(t, "lines of "+name, len(lines), 101)
		for i, line := range lines[:min(100, len(lines))] {
			fixture.AssertEqual(t, "length of a line", len(line[1]), (i+1)*(i+1))
		}
	}
}

func TestWhatARunLeavesToRead(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	first, second := f.Node("first", ""), f.Node("second", `dependsOn = [ "first" ];`)
	third := f.Node("third", `dependsOn = [ "second" ];`)
	gate := f.Gate()
	second.OnActivate(lab.Activation{Gate: gate, Print: "nginx would not start", Exit: 4, Once: true})
	process := f.StartScript(lab.Shells["dash"], f.Compile(), "--joblog", "/tmp/job log", "--events", "/tmp/events")
	gate.Await(1)
	fixture.AssertEqual(t, "first in the report so far", fixture.ReadReport(t, d.Machine, fixture.ReportFile).Nodes["first"].Status, "done")
	gate.Open()
	run := f.Finish(process, 1)

	result := run.Nodes["first"]
	fixture.AssertEqual(t, "first's result", fmt.Sprint(run.Version, result.System, result.PreviousSystem, result.Steps, result.Ended >= result.Started),
		fmt.Sprint(1, first.Running(), first.Initial, []string{"copy", "profile", "activate", "verify"}, true))
	joblog := regexp.MustCompile(`^Seq\tHost\tStarttime\tJobRuntime\tSend\tReceive\tExitval\tSignal\tCommand
1\tfirst\t\d+\.\d{3}\t\d+\.\d{3}\t0\t0\t0\t0\tswitch
2\tsecond\t\d+\.\d{3}\t\d+\.\d{3}\t0\t0\t1\t0\tswitch
$`)
	if text := d.ReadFile("/tmp/job log"); !joblog.MatchString(text) {
		t.Errorf("the job log is:\n%s", text)
	}
	var kinds []string
	for line := range strings.Lines(d.ReadFile("/tmp/events")) {
		var e struct {
			Version     int
			Event, Node string
		}
		if err := json.Unmarshal([]byte(line), &e); err != nil || e.Version != 1 {
			t.Errorf("%q is no event of version 1: %v", line, err)
		}
		kinds = append(kinds, e.Event+":"+e.Node)
	}
	fixture.AssertEqual(t, "events", strings.Join(slices.Compact(kinds), " "), "start: step:first end:first step:second end:second end:third finish:")

	fixture.AssertContains(t, run.Stdout, "second: failed at step activate", "  | nginx would not start\n", "blocked: third")
	fixture.AssertContains(t, d.ReadFile(regexp.MustCompile(`log: (.*)`).FindStringSubmatch(run.Stdout)[1]), "nginx would not start")
	f.ClearEvents()
	_, retry, _ := strings.Cut(run.Stdout, "Retry the rest with:\n")
	retry, outcome, _ := strings.Cut(retry, "\n")
	fixture.AssertEqual(t, "the last line", outcome, "The run has failed: 1 done, 1 failed, 1 skipped.\n")
	d.Sh(retry)
	f.AssertNone(first.Anything())
	f.AssertDeployed(second, third)
}
