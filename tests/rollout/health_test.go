// Package rollout tests in the lab what makes "done" trustworthy: health checks,
// hooks, limits, rollback, locks and interrupts.
package rollout

import (
	"fmt"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// check gives the option for a health check that runs a shell script.
func check(script string) string {
	return fmt.Sprintf(`healthChecks.cmd = [ { cmd = [ "sh" "-c" %s ]; description = "the service"; period = 1; timeout = 2; } ];`, lab.Quote(script))
}

// onNewSystem opens a check that says nothing when it is tried on a host's initial system.
const onNewSystem = onOldSystem + " && exit 1; "

// hook gives the option for a hook that runs a shell script.
func hook(when, on, script string) string {
	return fmt.Sprintf(`hooks.%s = [ { on = %q; command = [ "sh" "-c" %s ]; } ];`, when, on, lab.Quote(script))
}

func noted(text string) lab.Event { return lab.Event{Kind: lab.Noted, Text: text} }

func TestHealthGatesDependents(t *testing.T) {
	f := fixture.New(t)
	db := f.Node("db", check(onNewSystem+`lab-note checked; test -e /tmp/well && lab-note passed`))
	web := f.Node("web", `dependsOn = [ "db" ];`)
	run := f.StartApply("--reboot")
	f.Eventually("a second try", func() bool { return f.Events().Count(noted("checked")) > 1 })
	db.WriteFile("/tmp/well", "")
	f.Finish(run, 0)
	f.AssertOrder(db.Did(lab.Booted), noted("checked"), noted("passed"), web.Did(lab.LoggedIn))

	f.ClearEvents()
	for script, says := range map[string]string{`echo "disk on fire"; exit 1`: "| disk on fire", "sleep 600": "it was stopped after"} {
		f.Declare("db", check(script)+"healthTimeout = 2;")
		f.Apply(1).Ends(fixture.Statuses{"db": "failed", "web": "skipped"}).Stops("db", "health").Says(`"the service" did not pass within 2 s`, says)
	}
	f.AssertNone(web.Anything(), db.Did(lab.ActivationStarted))
}

func TestHTTPCheck(t *testing.T) {
	f := fixture.New(t)
	h := f.Add(lab.Spec{Name: "web", Deploys: true}, "")
	h.WriteFile("/tmp/www/ready", "")
	h.Start(lab.Cmd{Args: []string{"busybox", "httpd", "-f", "-p", "8080", "-h", "/tmp/www"}})
	f.Declare("web", `healthChecks.http = [ { port = 8080; path = "/ready"; headers.Host = "web"; } ];`)
	f.Apply(0)
	f.Declare("web", `healthChecks.http = [ { port = 8080; path = "/gone"; } ]; healthTimeout = 2;`)
	f.Apply(1).Says("http://localhost:8080/gone", "404")
}

func TestHooks(t *testing.T) {
	f := fixture.New(t)
	const tell = `lab-note $WAGGLE_HOOK; env | grep ^WAGGLE_ >/tmp/$WAGGLE_HOOK`
	f.Node("changed", "")
	f.Node("same", hook("before", "deployer", "lab-note same")+hook("after", "deployer", "lab-note same"))
	f.Apply(0, "--on", "same")
	web := f.Node("web", `dependsOn = [ "changed" "same" ]; reboot = "always";`+hook("before", "deployer", tell)+
		hook("duringReboot", "deployer", tell)+hook("after", "target", tell)+hook("onFailure", "deployer", tell)+check(onNewSystem+"lab-note checked"))
	locked := f.Gate()
	web.OnReboot(lab.Reboot{Meanwhile: lab.OtherHostKey, Until: locked})
	f.ClearEvents()
	run := f.StartApply()
	f.Await(noted("duringReboot"))
	locked.Open()
	f.Finish(run, 0)

	f.AssertOrder(noted("before"), web.Did(lab.ActivationStarted), web.Did(lab.RebootRequested), noted("duringReboot"),
		web.Did(lab.Booted), noted("checked"), noted("after"))
	f.AssertNone(noted("same"), noted("onFailure"))
	for _, variables := range []string{f.Deployer.ReadFile("/tmp/before"), web.ReadFile("/tmp/after")} {
		fixture.AssertContains(t, variables, "WAGGLE_NODE=web\n", "WAGGLE_GOAL=switch\n", "WAGGLE_OLD_SYSTEM="+web.Initial+"\n",
			"WAGGLE_NEW_SYSTEM="+web.Running()+"\n", "WAGGLE_CHANGED_DEPENDENCIES=changed\n")
	}
}

func TestFailingHooks(t *testing.T) {
	f := fixture.New(t)
	onFailure := hook("onFailure", "deployer", `lab-note $WAGGLE_NODE $WAGGLE_FAILED_STEP`)
	early := f.Node("early", hook("before", "deployer", "echo cannot drain; exit 3")+onFailure)
	late := f.Node("late", hook("after", "target", "exit 4")+onFailure)
	f.Declare("dependent", `dependsOn = [ "late" ];`)
	f.Apply(1).Ends(fixture.Statuses{"early": "failed", "late": "failed", "dependent": "skipped"}).Says("| cannot drain", "it exited 3", "it exited 4")
	f.AssertUntouched(early)
	f.AssertDeployed(late)
	f.AssertCount(1, noted("early before"))
	f.AssertCount(1, noted("late after"))
}

func TestHowAnActivationEnds(t *testing.T) {
	f := fixture.New(t)
	cases := map[string]struct {
		activation   lab.Activation
		status, says string
	}{
		"script":  {lab.Activation{Exit: 2}, "failed", "(the activation script failed); the node runs the new system; its next boot is the new system"},
		"reload":  {lab.Activation{Exit: 3}, "failed", "(a reload failed)"},
		"units":   {lab.Activation{Exit: 4, Print: "warning: the following units failed: a.service, b.mount"}, "failed", "(units failed: a.service b.mount); the node runs the new system"},
		"unnamed": {lab.Activation{Exit: 4}, "failed", "(it failed); the node runs the new system"},
		"late":    {lab.Activation{Exit: 1}, "failed", "(it failed); the node runs the new system; its next boot is the new system"},
		"init":    {lab.Activation{Exit: 100, Early: true}, "failed", "cannot take over); the node runs its old system; its next boot is the new system"},
		"crash":   {lab.Activation{Exit: 101, Early: true}, "failed", "(it crashed); the node runs its old system, and its profile and its next boot are as before"},
		"liar":    {lab.Activation{Early: true}, "failed", "it runs /nix/store/"},
		"endless": {lab.Activation{Gate: f.Gate()}, "unknown", "has not ended after 5 s"},
	}
	for name, c := range cases {
		h := f.Node(name, map[string]string{"endless": "activationTimeout = 5;"}[name])
		h.OnActivate(c.activation)
	}
	f.Declare("dependent", `dependsOn = [ "endless" ];`)
	run := f.Apply(1)
	for name, c := range cases {
		if got := run.Nodes[name]; got.Status != c.status || !strings.Contains(got.Cause, c.says) {
			t.Errorf("%s is %s: %s", name, got.Status, got.Cause)
		}
	}
	fixture.AssertEqual(t, "the dependent", run.Nodes["dependent"].Status, "skipped")
	fixture.AssertLacks(t, f.Apply(1, "--on", "crash").Says("are as before").Output(), "undo this run", "left as it is")
}
