package team

import (
	"fmt"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

var notingHooks = fixture.Hook("before", "target", "lab-note before") + fixture.Hook("after", "target", "lab-note after")

func hold(f *fixture.Fleet, args ...string) string {
	return f.Deployer.Waggle(append([]string{"hold"}, args...)...).Expect(0).Output()
}

func TestNothingChangesAHeldNode(t *testing.T) {
	f := fixture.New(t)
	const options = `keys.token.text = %q; healthTimeout = 1; %s`
	checked := notingHooks + fixture.Checks("[ ! -e /tmp/stopped ]")
	db, web, other := f.Node("db", fmt.Sprintf(options, "old", checked)), f.Node("web", `dependsOn = [ "db" ];`), f.Node("other", "")
	d := f.Deployer
	f.Apply(0)
	fixture.AssertContains(t, d.Waggle("hold", "--on", "db").Expect(2).Stderr, "a hold needs a reason")
	fixture.AssertContains(t, hold(f, "--on", "db", "-m", "a new $disk\tcomes"), "db  done         held")
	db.WriteFile("/tmp/stopped", "")
	f.ClearEvents()
	const words = ": a new $disk comes"

	t.Log("with the planned system it holds up nobody, although it is out of service")
	f.SetSystem(lab.System{Version: "2"}, "web")
	f.Apply(0, "--canary", "db", "--soak", "1s").Ends(statuses{"db": "unchanged", "web": "done", "other": "unchanged"}).Says("warning: db: it is held by root@deployer since 20", words)

	for _, command := range [][]string{{"reboot"}, {"apply", "--reboot"}, {"apply", "--force"}, {"exec", "--rolling", "--", "lab-note", "command"}} {
		fixture.AssertContains(t, d.Waggle(append([]string{command[0], "--on", "db,web"}, command[1:]...)...).Expect(1).Output(), words, "2 skipped.")
	}
	f.Declare("db", fmt.Sprintf(options, "new", checked))
	fixture.AssertContains(t, d.Waggle("upload-keys", "--on", "db").Expect(1).Output(), words)
	f.SetSystem(lab.System{Version: "3"})
	fixture.AssertContains(t, d.Waggle("plan", "--no-keys", "-o", "/tmp/plan").Expect(0).Stdout, "| db     held       by root@", words, "1 held")
	run := f.Apply(1, "--push-first", "--rollback-on-failure", "--waves", "1,100%").Ends(statuses{"db": "skipped", "web": "skipped", "other": "done"})
	run.Says("hint: db: once its reason is gone, use hold --release --on 'db'\n")
	fixture.AssertContains(t, run.Nodes["web"].Cause, "db is not done: held by", words)
	fixture.AssertContains(t, d.Waggle("status", "--exit-code").Expect(3).Stdout, "held by root@", words)
	f.AssertNone(db.Did(lab.ActivationStarted), db.Did(lab.RebootRequested), db.Did(lab.Noted))
	fixture.AssertEqual(t, "the key", db.ReadFile("/run/keys/token"), "old")

	t.Log("it outlasts a boot, and a script ends it")
	db.PowerOn()
	db.Sh("rm -f /tmp/stopped")
	script := f.Compile()
	fixture.AssertContains(t, d.Run(script, "--no-keys", "--on", "db").Expect(1).Output(), words)
	fixture.AssertContains(t, d.Run(script, "hold", "--release").Expect(0).Output(), "released; it was held by root@", "1 done, 2 unchanged.")
	fixture.AssertContains(t, d.Waggle("apply", "--plan", "/tmp/plan").Expect(2).Output(), "db: the plan is stale")
	f.Apply(0)
	f.AssertDeployed(db, web, other)
	fixture.AssertContains(t, d.Waggle("history", "db").Expect(0).Stdout, "end of hold", "a new $disk comes")
}

func TestAHeldNodeWhoseChangeHasFailedIsNotDone(t *testing.T) {
	f := fixture.New(t)
	db := f.Node("db", "healthTimeout = 1;"+notingHooks+fixture.Checks("[ -e /tmp/well ]"))
	f.Node("web", `dependsOn = [ "db" ];`)
	f.Apply(1)
	hold(f, "--on", "db", "-m", "being looked at")
	db.WriteFile("/tmp/well", "")
	f.Apply(1).Ends(statuses{"db": "skipped", "web": "skipped"})
	f.AssertNone(fixture.Noted("after"))
}

func TestARollbackPassesHoldsAndSetsThem(t *testing.T) {
	f := fixture.New(t)
	db, web, d := f.Node("db", ""), f.Node("web", ""), f.Deployer
	f.Node("other", "")
	f.Apply(0, "--on", "other")
	f.Apply(0)
	hold(f, "--on", "db", "-m", "first")
	fixture.AssertContains(t, d.Waggle("rollback", "-m", "it leaks").Expect(0).Stdout, "use the command hold --on 'db,web' -m WHY")
	fixture.AssertOn(t, db, db.Initial)
	fixture.AssertLacks(t, d.Waggle("rollback", "--hold", "-m", "it still leaks").Expect(0).Stdout, "hint")
	f.SetSystem(lab.System{Version: "2"})
	f.Apply(1).Ends(statuses{"db": "skipped", "web": "skipped", "other": "done"}).Says("it still leaks")
	hold(f, "--release")
	f.Apply(0).Says(`web: this is its first deploy since it was rolled back by run `, `(root@deployer, `, `"it leaks")`)
	f.AssertDeployed(db, web)
	f.SetSystem(lab.System{Version: "3"})
	fixture.AssertLacks(t, f.Apply(0).Output(), "rolled back")
}

func TestAHeldProfileKeepsItsMachineFromRebooting(t *testing.T) {
	f := fixture.New(t)
	f.Deployer.WriteStandIns()
	h := f.Add(lab.Spec{Name: "web", OtherUsers: []string{"ann"}}, `profiles.app = { path = `+lab.Package{}.Expr()+`; user = "ann"; };`)
	f.Apply(0)
	hold(f, "--on", "web.app", "-m", "a long import")
	f.SetSystem(lab.System{Version: "2"})
	const words = "its reboot would take down web.app, which is held by"
	fixture.AssertContains(t, f.Deployer.Waggle("plan", "--reboot", "--on", "web.system").Expect(0).Stdout, words)
	f.Apply(1, "--reboot", "--on", "web.system").Ends(statuses{"web": "skipped"}).Says(words, "hold --release --on 'web.app'\n")
	f.AssertNone(h.Did(lab.RebootRequested))
	f.Apply(0).Ends(statuses{"web": "done", "web.app": "unchanged"})
}

func TestAHoldWaitsForNoDeployAndReachesEveryNode(t *testing.T) {
	f := fixture.New(t)
	f.Node("web", notingHooks)
	f.Node("laptop", "optional = true;").StopSSH()
	before := f.Hold(func(e lab.Event) bool { return e.Text == "before" })
	p := f.StartApply()
	before.Await(1)
	fixture.AssertContains(t, f.Deployer.Waggle("hold", "-m", "stop").Expect(1).Output(), "the hold does not stop the change that is under way", "1 done, 1 unreachable.")
	before.Open()
	f.Finish(p, 0)
}

func TestAHoldDoesNotComeWithAClonedImage(t *testing.T) {
	f := fixture.New(t)
	web, clone := f.Node("web", ""), f.Node("clone", "")
	web.WriteFile("/etc/machine-id", "a\n")
	clone.WriteFile("/etc/machine-id", "b\n")
	hold(f, "--on", "web", "-m", "mine")
	const file = "/nix/var/waggle/v2/holds"
	clone.Sh(`mkdir -p "${1%/*}"; printf %s "$2" >"$1"`, file, web.ReadFile(file))
	f.Apply(1).Ends(statuses{"web": "skipped", "clone": "done"})
}
