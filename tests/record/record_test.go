// Package record tests in the lab what must hold across runs, deployers and faults:
// that done is seen, that limits hold, and that a node's own record lets a later
// run finish or undo a change.
package record

import (
	"path"
	"strings"
	"syscall"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// Shell text for checks and hooks.
const (
	version = `$(cat /run/current-system/nixos-version)`
	// well fails on a host that has /tmp/ill.
	well = `! test -e /tmp/ill`
	// pause notes "paused", and waits for proceed.
	pause = `lab-note paused; until test -e /tmp/proceed; do sleep 0.1; done`
)

// Options of a node.
const (
	member = `tags = [ "etcd" ]; maxUnavailable."@etcd" = 1;`
	// hasty gives up on a failing check soon.
	hasty = `healthTimeout = 2;`
	// keyed has the key at tokenPath, which is read from tokenSource on the deployer.
	keyed       = `keys.token.keyFile = "` + tokenSource + `";`
	tokenSource = "/tmp/token"
	tokenPath   = "/run/keys/token"
)

var (
	// drains gives a node hooks that note "drain NAME" and "undrain NAME".
	drains   = fixture.Hook("before", "deployer", "lab-note drain $WAGGLE_NODE") + undrains
	undrains = fixture.Hook("after", "deployer", "lab-note undrain $WAGGLE_NODE")
	// sickens is an activation after which the check well fails.
	sickens = lab.Activation{Script: "touch /tmp/ill", Once: true}
)

// onVersion gives a check that only that version of a system passes. A host starts on "0".
func onVersion(want string) string { return `test "` + version + `" = ` + want }

// startPair starts etcd-1 and etcd-2, of which one may be unavailable.
func startPair(f *fixture.Fleet, options string) (first, second *lab.Host) {
	declarePair(f, options)
	hosts := f.Hosts(lab.Spec{Name: "etcd-1"}, lab.Spec{Name: "etcd-2"})
	return hosts[0], hosts[1]
}

func declarePair(f *fixture.Fleet, options string) {
	f.Declare("etcd-1", member+options)
	f.Declare("etcd-2", member+options)
}

// proceed lets every pause on the deployer end.
func proceed(f *fixture.Fleet) { f.Deployer.WriteFile("/tmp/proceed", "") }

// startApplyWith is Fleet.StartApply with settings for the environment.
func startApplyWith(f *fixture.Fleet, env []string, args ...string) *lab.Process {
	return f.Deployer.Start(lab.Cmd{Args: append([]string{f.WagglePath(), "apply", "--report", fixture.ReportFile}, args...), Env: env})
}

// keepReport copies the last report out of the next run's way, and gives the copy's path.
func keepReport(f *fixture.Fleet) string {
	const kept = "/tmp/earlier.json"
	f.Deployer.WriteFile(kept, f.Deployer.ReadFile(fixture.ReportFile))
	return kept
}

// startTyped starts a command line as a user with waggle on their PATH would type it.
func startTyped(f *fixture.Fleet, line string) *lab.Process {
	return f.Deployer.Start(lab.Cmd{Args: []string{"sh", "-c", line}, Env: []string{"PATH=" + path.Dir(f.WagglePath()) + ":" + lab.Path}})
}

// printedRetry gives the command for a retry that is in a run's summary.
func printedRetry(t *testing.T, run fixture.Run) string {
	t.Helper()
	_, rest, found := strings.Cut(run.Output(), "Retry the rest with:\n")
	if !found {
		t.Fatalf("no retry was printed:\n%s", run.Output())
	}
	line, _, _ := strings.Cut(rest, "\n")
	return line
}

// suspendOverReboot starts a deploy that reboots a host, and returns with the host
// back and the deploy suspended since before that.
func suspendOverReboot(f *fixture.Fleet, h *lab.Host) *lab.Process {
	away := f.Gate()
	h.OnReboot(lab.Reboot{Until: away, Once: true})
	run := f.StartApply("--reboot", "--on", h.Name)
	away.Await(1)
	run.SignalGroup(syscall.SIGSTOP)
	away.Open()
	h.AwaitBoot()
	return run
}

// assertDrainedInTurn fails the test if a node was drained while another was, or was left so.
func assertDrainedInTurn(t *testing.T, f *fixture.Fleet) {
	t.Helper()
	drained := ""
	for _, e := range f.Events().Matching(lab.Event{Kind: lab.Noted}) {
		switch verb, node, _ := strings.Cut(e.Text, " "); {
		case verb == "drain" && drained != "" && drained != node:
			t.Errorf("%s was drained while %s was", node, drained)
		case verb == "drain":
			drained = node
		case verb == "undrain" && drained == node:
			drained = ""
		}
	}
	fixture.AssertEqual(t, "the node left drained", drained, "")
}

// Such a record goes with the activation's request.
func TestAPlainNodeThatCannotWriteItsRecordFailsUntouched(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "rollback.enable = true;"+fixture.Hook("onFailure", "deployer", "lab-note gave-up"))
	h.Sh("mkdir -p /nix/var/waggle/v2/record.new")
	run := f.Apply(1).Ends(fixture.Statuses{"web": "failed"}).Stops("web", "record").Says("cannot write the node's record", "has not changed its system")
	fixture.AssertEqual(t, "its steps", strings.Join(run.Nodes["web"].Steps, " "), "copy")
	f.AssertUntouched(h)
	f.AssertNone(fixture.Noted("gave-up"))

	h.Sh("rmdir /nix/var/waggle/v2/record.new")
	f.Apply(0).Ends(fixture.Statuses{"web": "done"})
	f.AssertDeployed(h)
}
