package record

import (
	"encoding/json"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestAReplacedKeyObeysTheLimit(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	// The new key is what a sick member lacks.
	first, second := startPair(f, keyed+drains+fixture.Checks(`key=$(cat `+tokenPath+`); lab-note $(uname -n) checked with $key; `+well+` || test "$key" = new`))
	d.WriteFile(tokenSource, "old")
	f.Apply(0)
	f.ClearEvents()
	second.WriteFile("/tmp/ill", "")
	d.WriteFile(tokenSource, "new")

	for _, command := range []string{"apply", "upload-keys"} {
		f.Finish(d.StartWaggle(command, "--on", "etcd-1", "--report", fixture.ReportFile), 1).Ends(fixture.Statuses{"etcd-1": "skipped"})
		fixture.AssertEqual(t, "the key after "+command, first.ReadFile(tokenPath), "old")
	}
	f.Apply(0).Ends(fixture.Statuses{"etcd-1": "done", "etcd-2": "done"})
	f.AssertOrder(fixture.Noted("etcd-2 checked with new"), fixture.Noted("etcd-1 checked with new"))
	f.AssertNone(lab.Event{Host: d.Name, Kind: lab.Noted}, lab.Event{Kind: lab.ActivationStarted})
}

func TestAMissingKeyIsRestoredWhateverTheLimit(t *testing.T) {
	f := fixture.New(t)
	first, second := startPair(f, keyed+drains)
	f.Deployer.WriteFile(tokenSource, "sesame")
	f.Apply(0, "--on", "etcd-1")
	f.ClearEvents()
	second.StopSSH()
	first.Sh(`rm "$1"`, tokenPath)
	f.Apply(0, "--on", "etcd-1").Ends(fixture.Statuses{"etcd-1": "unchanged"})
	fixture.AssertEqual(t, "the key", first.ReadFile(tokenPath), "sesame")
	f.AssertNone(lab.Event{Kind: lab.Noted})
}

func TestTheRetryKeepsALimitThatAnotherMemberDeclares(t *testing.T) {
	f := fixture.New(t)
	e1 := f.Node("e1", `tags = [ "etcd" ]; dependsOn = [ "e2" ]; keys.token.keyCommand = [ "cat" "`+tokenSource+`" ];`)
	e2 := f.Node("e2", member)
	run := f.Apply(1).Ends(fixture.Statuses{"e1": "failed", "e2": "done"}).Stops("e1", "read-keys")

	f.Deployer.WriteFile(tokenSource, "sesame")
	e2.StopSSH()
	retry := f.Finish(startTyped(f, printedRetry(t, run)), 1)
	fixture.AssertEqual(t, "e1", retry.Nodes["e1"].Status, "skipped")
	f.AssertUntouched(e1)
}

func TestAPlanShowsWhatALimitWillHoldBack(t *testing.T) {
	f := fixture.New(t)
	startPair(f, "")
	// It has no host, so it is down.
	f.Declare("etcd-3", member)
	shown := f.Deployer.Waggle("plan", "-o", "/tmp/plan.json").Expect(0).Stdout
	fixture.AssertContains(t, shown, "2 held back")
	fixture.AssertContains(t, f.Deployer.Run(f.Compile(), "--dry-run").Expect(0).Stdout, "held back: ", "2 held back")

	var saved struct {
		Nodes map[string]struct{ Look struct{ Held string } }
	}
	if err := json.Unmarshal([]byte(f.Deployer.ReadFile("/tmp/plan.json")), &saved); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"etcd-1", "etcd-2"} {
		fixture.AssertContains(t, saved.Nodes[name].Look.Held, "etcd-3")
	}
}

func TestIgnoreLimitFreesTheNodesThatItNames(t *testing.T) {
	f := fixture.New(t)
	first, second := startPair(f, drains)
	// It has no host, so it is down.
	f.Declare("etcd-3", member)
	const pair = "etcd-1,etcd-2"

	run := f.Apply(1, "--on", pair, "--ignore-limit", "etcd-1").Ends(fixture.Statuses{"etcd-1": "done", "etcd-2": "skipped"}).Says("--ignore-limit")
	fixture.AssertContains(t, run.Nodes["etcd-2"].Hint, "--ignore-limit")
	f.AssertUntouched(second)

	f.SetSystem(lab.System{Version: "2"})
	f.Apply(0, "--on", pair, "--ignore-limit", "etcd-1", "--ignore-limit", "etcd-2")
	f.AssertDeployed(first, second)
	assertDrainedInTurn(t, f)
}
