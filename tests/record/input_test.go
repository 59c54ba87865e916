package record

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestExecEndsWhenItsOutputIsClosed(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	fixture.AssertEqual(t, "the output", startTyped(f, "waggle exec -- yes 2>/dev/null | head -n 2").Wait().Expect(0).Stdout, "web\ty\nweb\ty\n")
	f.Eventually("yes has ended on the node", func() bool {
		return !slices.ContainsFunc(h.Processes(), func(line string) bool { return strings.HasSuffix(line, " yes") })
	})
}

func TestALongActivationLogDoesNotDelayTheConfirmation(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "rollback = { enable = true; timeout = 3000; };")
	h.OnActivate(lab.Activation{Script: "yes 'migrating one more row of a very large table' | head -n 100000 >&2", Once: true})
	// No terminal is slower than this one, which takes nothing before the confirmation.
	run := startTyped(f, f.Compile()+" 2>&1 | { until test -e /tmp/go; do sleep 0.2; done; grep -c 'migrating one more row'; }")
	f.Eventually("the change is confirmed", func() bool { return h.Run("sh", "-c", "readlink /nix/var/waggle/v2/runs/*/verdict").Stdout == "keep\n" })
	f.Deployer.WriteFile("/tmp/go", "")
	fixture.AssertEqual(t, "the lines that were shown", run.Wait().Expect(0).Stdout, "100000\n")
	f.AssertCount(1, h.Did(lab.ActivationStarted))
	f.AssertDeployed(h)
}

func TestANodesBytesStayText(t *testing.T) {
	f := fixture.New(t)
	// A line of this form becomes part of the failure's cause.
	f.Node("web", "").OnActivate(lab.Activation{Exit: 4})
	f.SetSystem(lab.System{Activate: `printf 'Failed to start caf\351 \033[2J\033]0;title\007 au lait\n' >&2`})
	run := f.Apply(1, "--events", "/tmp/events")
	_, summary, _ := strings.Cut(run.Stdout, "Summary")
	for what, text := range map[string]string{
		"report":  f.Deployer.ReadFile(fixture.ReportFile),
		"events":  f.Deployer.ReadFile("/tmp/events"),
		"summary": summary,
	} {
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x1b\a") || !strings.Contains(text, "au lait") {
			t.Errorf("the %s should hold the node's line as plain UTF-8: %q", what, text)
		}
	}
}

func TestAScriptRefusesAHugeReport(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	script := f.Compile()
	f.Deployer.Sh("truncate -s 200M /tmp/huge.json")
	for _, flag := range []string{"--resume", "--rollback"} {
		f.Finish(f.StartScript(lab.Shells["dash"], script, flag, "/tmp/huge.json"), 2).Says("32 MiB")
	}
	f.AssertNone(h.Anything())
}

func TestTheRetryParsesWhenANameStartsWithADash(t *testing.T) {
	f := fixture.New(t)
	h := f.Host(lab.Spec{Name: "web"})
	f.Declare("-rf", `targetHost = "web";`)
	h.StopSSH()
	run := f.Apply(1)
	h.StartSSH()
	f.Finish(startTyped(f, printedRetry(t, run)), 0)
	fixture.AssertOn(t, h, f.Deployer.SystemOf("-rf"))
}

func TestAHookThatNamesAMissingFileIsRefusedBeforeAnyLogin(t *testing.T) {
	f := fixture.New(t)
	db := f.Node("db", "")
	web := f.Node("web", `dependsOn = [ "db" ]; hooks.after = [ { command = [ ./undrain.sh ]; } ];`)
	f.Apply(2).Says("undrain.sh")

	// A script can also be run away from its hive.
	f.Deployer.WriteFile("undrain.sh", "#!/bin/sh\n")
	f.Deployer.Sh("chmod +x undrain.sh")
	f.Finish(f.StartScript(lab.Shells["dash"], f.Compile(), "--hive-dir", "/var/tmp"), 2).Says("undrain.sh")
	f.AssertNone(db.Anything(), web.Anything())
}
