package rollout

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// assertNothingIsLeft waits for the deployer to have no process, and then looks
// for files.
func assertNothingIsLeft(t *testing.T, f *fixture.Fleet) {
	t.Helper()
	// A leaked timer or connection would end by itself, given longer.
	patience := f.Patience
	f.Patience = 7 * time.Second
	defer func() {
		f.Patience = patience
		if left := f.Deployer.Processes(); len(left) > 0 {
			t.Logf("left running: %q", left)
		}
	}()
	f.Eventually("the deployer has no process left", func() bool { return len(f.Deployer.Processes()) == 0 })
	fixture.AssertEqual(t, "files left", f.Deployer.Sh("find /tmp /dev/shm -maxdepth 1 '(' -name 'waggle.*' -o -name 'waggle-[0-9]*' -o -name 'report.json.*' ')'"), "")
}

func TestInterrupts(t *testing.T) {
	t.Parallel()
	for name, shell := range fixture.Runners() {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			first, second := f.Node("first", ""), f.Node("second", "")
			script := f.Compile()
			start := func() (*lab.Process, *lab.Gate) {
				f.ClearEvents()
				gate := f.Gate()
				first.OnActivate(lab.Activation{Gate: gate})
				defer gate.Await(1)
				if shell == nil {
					return f.StartApply("-p", "1", "--force"), gate
				}
				return f.StartScript(shell, script, "-p", "1", "--force"), gate
			}
			for signal, exit := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143, syscall.SIGHUP: 143} {
				run, gate := start()
				if signal == syscall.SIGTERM {
					run.Signal(signal)
				} else {
					run.SignalGroup(signal)
				}
				run.AwaitOutput("Interrupted: waiting")
				gate.Open()
				f.Finish(run, exit).Ends(fixture.Statuses{"first": "done", "second": "skipped"}).Says("Summary")
				assertNothingIsLeft(t, f)
			}

			run, gate := start()
			run.SignalGroup(syscall.SIGINT)
			run.AwaitOutput("Interrupted: waiting")
			run.SignalGroup(syscall.SIGINT)
			f.Finish(run, 130).Ends(fixture.Statuses{"first": "unknown", "second": "skipped"}).Says("Summary")
			assertNothingIsLeft(t, f)
			gate.Open()
			f.Await(lab.Event{Host: "first", Kind: lab.ActivationEnded})
			f.AssertDeployed(first)
			f.AssertUntouched(second)
		})
	}
}

func TestAClosedOutput(t *testing.T) {
	f := fixture.New(t)
	first, second := f.Node("first", ""), f.Node("second", `dependsOn = [ "first" ];`)
	for _, command := range []string{f.Compile(), f.WagglePath() + " apply"} {
		gate := f.Gate()
		first.OnActivate(lab.Activation{Gate: gate})
		run := f.Deployer.Start(lab.Cmd{Args: []string{"sh", "-c", command + " --force --report " + fixture.ReportFile + " 2>&1 | { sed '/^first/q'; exec <&-; echo closed; }"}})
		run.AwaitOutput("closed")
		gate.Open()
		f.Finish(run, 0).Ends(fixture.Statuses{"first": "done", "second": "skipped"})
		assertNothingIsLeft(t, f)
	}
	f.AssertUntouched(second)
}

func TestStateOnANodeStaysBounded(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	f.Apply(0)
	h.Sh(`cd /nix/var/waggle/v2/runs; set -- *; for n in $(seq 30); do cp -a "$1" "old$n"; done`)
	f.Apply(0, "--force")
	fixture.AssertEqual(t, "runs kept", len(strings.Fields(h.Sh("ls /nix/var/waggle/v2/runs"))), 10)
	fixture.AssertEqual(t, "roots left", h.Sh("find /nix/var/nix/gcroots -path '*waggle*' -type l -printf '%l '"), h.Initial)
}
