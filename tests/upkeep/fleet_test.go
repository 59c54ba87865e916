// Package upkeep tests in the lab what follows a deploy: status, history, rollback,
// reboot, rolling commands and waves.
package upkeep

import (
	"encoding/json"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

const (
	tokenSource = "/tmp/token"
	tokenPath   = "/run/keys/token"
	keyed       = `keys.token.keyFile = "` + tokenSource + `";`
)

// checked fails on a host that has /tmp/ill, and drains notes the hooks of a change.
var (
	checked = `healthTimeout = 1; healthChecks.cmd = [ { description = "serves"; cmd = [ "test" "!" "-e" "/tmp/ill" ]; } ];`
	drains  = fixture.Hook("before", "target", "lab-note $WAGGLE_NODE drained") + fixture.Hook("after", "target", "lab-note $WAGGLE_NODE back")
)

// A change and a standing are what the tests read of history --json and status --json.
type change struct {
	Run, By, Commit, Action, Undoes, To, Result, Message, System string
	Dirty, Reboots                                               bool
	Generation                                                   int
}

type standing struct {
	Name, Verdict, Problem, RebootPending, Unfinished, LockedBy string
	NeedsAttention                                              bool
	Keys                                                        []struct{ Name, Fault string }
	LeftoverKeys, FailingChecks, FailingUnits                   []string
	LastDeploy                                                  change
	Changes                                                     []change
}

// ask runs status or history, and gives each node's part.
func ask(t *testing.T, d *lab.Deployer, exit int, args ...string) map[string]standing {
	t.Helper()
	var document struct {
		Version int
		Kind    string
		Nodes   []standing
	}
	text := d.Waggle(append(args, "--json")...).Expect(exit).Stdout
	if err := json.Unmarshal([]byte(text), &document); err != nil || document.Version != 1 || document.Kind != "waggle-"+args[0] {
		t.Fatalf("%v in:\n%s", err, text)
	}
	nodes := map[string]standing{}
	for _, n := range document.Nodes {
		nodes[n.Name] = n
	}
	return nodes
}

// outline gives a history's actions and results, newest first.
func outline(s standing) string {
	var parts []string
	for _, c := range s.Changes {
		parts = append(parts, strings.TrimSpace(c.Action+" "+c.Result))
	}
	return strings.Join(parts, ", ")
}

// run runs any command that writes a report.
func run(f *fixture.Fleet, exit int, command string, args ...string) fixture.Run {
	return f.Finish(f.Deployer.StartWaggle(append([]string{command, "--report", fixture.ReportFile}, args...)...), exit)
}

// assertVersions wants each host to run, and to have as its profile, the system of that version.
func assertVersions(t *testing.T, version string, hosts ...*lab.Host) {
	t.Helper()
	for _, h := range hosts {
		fixture.AssertOn(t, h, h.Running())
		if !strings.HasSuffix(h.Running(), "-"+version) {
			t.Errorf("%s runs %s, not version %s", h.Name, h.Running(), version)
		}
	}
}

// printedRetry gives the command for a retry that is in a summary.
func printedRetry(t *testing.T, r fixture.Run) string {
	t.Helper()
	_, command, found := strings.Cut(r.Stdout, "Retry the rest with:\n")
	if !found {
		t.Fatalf("no retry in:\n%s", r.Output())
	}
	command, _, _ = strings.Cut(command, "\n")
	return command
}
