package upkeep

import (
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestWhatAFailedCanaryLeavesToRead(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	d.WriteFile("/tmp/drain.sh", "exit 3\n")
	f.Node("db", "")
	f.Node("web", `dependsOn = [ "db" ];`)
	f.Apply(0)
	script := f.Compile()
	d.Run(script, "status", "--exit-code").Expect(0)
	fixture.AssertLacks(t, d.Waggle("history", "6463").Expect(2).Stderr, "did you mean")

	f.Declare("db", `hooks.before = [ { command = [ "sh" "/tmp/drain.sh" ]; } ];`)
	f.Declare("web", "")
	f.SetSystem(lab.System{Version: "2"})
	d.Run(f.Compile(), "status", "--exit-code").Expect(3)
	failed := f.Apply(1, "--canary", "web", "--rollback-on-failure").Says("  web  rolled-back  switched\n")
	fixture.AssertEqual(t, "the times that the cause is told", strings.Count(failed.Output(), "the before hook drain.sh failed: it exited 3"), 1)
	lines := strings.Split(strings.TrimSpace(failed.Stdout), "\n")
	fixture.AssertEqual(t, "the last line", lines[len(lines)-1], "The run has failed, and was rolled back: 1 failed, 1 rolled-back.")
}
