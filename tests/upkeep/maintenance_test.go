package upkeep

import (
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

const member = `tags = [ "etcd" ]; maxUnavailable."@etcd" = 1;`

func TestARollingCommandStopsAtAFailure(t *testing.T) {
	f := fixture.New(t)
	first, second := f.Node("etcd-1", member+checked+`dependsOn = [ "etcd-2" ];`), f.Node("etcd-2", member+checked)
	f.Node("web", "")
	run(f, 1, "exec", "--rolling", "--", "touch /tmp/ill").
		Ends(fixture.Statuses{"etcd-2": "failed", "etcd-1": "skipped", "web": "skipped"}).Stops("etcd-2", "health")

	// The failed member still holds the limit's one place, although it has recovered.
	second.Sh("rm /tmp/ill")
	run(f, 1, "exec", "--rolling", "--on", "etcd-1", "--", "lab-note ran").Says("etcd-2 has an unfinished change")
	f.AssertNone(lab.Event{Kind: lab.Noted})

	done := run(f, 0, "exec", "--rolling", "--on", "@etcd", "--", "lab-note", "ran;", "uname", "-n").Ends(fixture.Statuses{"etcd-1": "done", "etcd-2": "done"})
	fixture.AssertContains(t, done.Stdout, "etcd-2\tetcd-2\netcd-1\tetcd-1\n")
	f.AssertOrder(second.Did(lab.Noted), first.Did(lab.Noted))
	f.AssertUntouched(first, second)
	history := ask(t, f.Deployer, 0, "history", "etcd-2")["etcd-2"]
	fixture.AssertEqual(t, "the history", outline(history)+": "+history.Changes[0].Message, "exec done, exec failed, other-tool: lab-note ran; uname -n")
	ask(t, f.Deployer, 0, "status", "--quick", "--exit-code")
}

func TestRebootsObeyLimitsAndDeployNothing(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	first, second := f.Node("etcd-1", member+checked+keyed), f.Node("etcd-2", member+checked)
	never := f.Node("pet", `reboot = "never";`)
	d.WriteFile(tokenSource, "sesame")
	f.Apply(0, "test")
	run(f, 0, "reboot", "--if-needed").Ends(fixture.Statuses{"etcd-1": "unchanged", "etcd-2": "unchanged", "pet": "unchanged"})
	f.ClearEvents()

	d.Sh("rm " + tokenSource)
	run(f, 2, "reboot").Says("the key token cannot be read")
	d.WriteFile(tokenSource, "sesame")
	run(f, 0, "reboot").Ends(fixture.Statuses{"etcd-1": "done", "etcd-2": "done", "pet": "unchanged"}).Says(`not rebooted: deployment.reboot is "never"`)
	f.AssertOrder(first.Did(lab.Booted), second.Did(lab.RebootRequested))
	f.AssertNone(lab.Event{Kind: lab.ActivationStarted}, never.Did(lab.RebootRequested))
	assertVersions(t, "0", first, second)
	fixture.AssertEqual(t, "the key", first.ReadFile(tokenPath), "sesame")
}
