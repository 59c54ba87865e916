package record

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// crashDuringChecks deploys db and its dependent app, and cuts db's power once its
// check has failed on the new system. The check passes on any later boot.
func crashDuringChecks(f *fixture.Fleet, goal, options string) (db, app *lab.Host, run *lab.Process) {
	db, app = f.Node("db", ""), f.Node("app", `dependsOn = [ "db" ];`)
	f.Declare("db", options+fixture.Checks(fmt.Sprintf(`! grep -q %s /proc/sys/kernel/random/boot_id || { lab-note ill on %s; false; }`, db.BootID(), version)))
	// With this, ssh learns within a second that the host has forgotten its connection.
	f.Deployer.WriteFile("/root/.ssh/config", "ServerAliveInterval 1\nServerAliveCountMax 60\n")
	run = f.StartApply(goal)
	f.Await(fixture.Noted("ill on 1"))
	db.PowerOn()
	return db, app, run
}

func TestACheckThatPassesOnTheOldSystemAfterACrashIsNotDone(t *testing.T) {
	f := fixture.New(t)
	db, app, run := crashDuringChecks(f, "test", "")
	f.Finish(run, 1).Ends(fixture.Statuses{"db": "failed", "app": "skipped"})
	fixture.AssertOn(t, db, db.Initial)
	f.AssertNone(app.Anything())
}

func TestANodeThatLostItsKeysInACrashIsNotDoneWithoutThem(t *testing.T) {
	f := fixture.New(t)
	f.Deployer.WriteFile(tokenSource, "sesame")
	db, app, run := crashDuringChecks(f, "switch", keyed)
	if run.Wait().Exit != 0 {
		f.Finish(run, 1).Ends(fixture.Statuses{"db": "failed", "app": "skipped"})
		f.AssertNone(app.Anything())
		return
	}
	f.AssertDeployed(db, app)
	fixture.AssertEqual(t, "the key of a node that is done", db.Run("cat", tokenPath).Stdout, "sesame")
}

func TestAFullTemporaryDiskReleasesNoDependent(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	// The node slow keeps the first layer open until the disk has space again.
	slow, app := f.Node("slow", ""), f.Node("app", `dependsOn = [ "db" ];`)
	f.Node("db", fixture.Hook("before", "deployer", pause+"; lab-note failing; exit 1"))
	layer := f.Gate()
	slow.OnActivate(lab.Activation{Gate: layer})
	d.Sh("mkdir /small; mount -t tmpfs -o size=16m small /small")
	run := startApplyWith(f, []string{"TMPDIR=/small"}, "--events", "/tmp/events")
	f.Await(fixture.Noted("paused"))
	layer.Await(1)

	d.Sh("test -d /small/waggle.*")
	// The filler also takes whatever the run frees.
	filler := d.Start(lab.Cmd{Args: []string{"sh", "-c", "cp /dev/zero /small/filler; until test -e /tmp/enough; do printf %4096s x; done >>/small/filler 2>/dev/null; rm /small/filler"}})
	filler.AwaitOutput("No space left")
	proceed(f)
	f.Await(fixture.Noted("failing"))
	// A run may wait for space, so the fault also ends by itself.
	for end := time.Now().Add(8 * time.Second); time.Now().Before(end) && !run.Ended(); time.Sleep(200 * time.Millisecond) {
		if strings.Contains(d.ReadFile("/tmp/events"), `"event":"end","node":"db"`) {
			break
		}
	}
	d.WriteFile("/tmp/enough", "")
	filler.Wait().Expect(0)
	layer.Open()

	run.Wait()
	f.AssertNone(app.Anything())
	nodes := f.Finish(run, 1).Nodes
	fixture.AssertEqual(t, "app", nodes["app"].Status, "skipped")
	if status := nodes["db"].Status; status != "failed" && status != "unknown" {
		t.Errorf("the report has db as %q", status)
	}
}

func TestResumingARunThatWasRolledBackDeploysAgain(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	f.Apply(0)
	report := keepReport(f)
	f.Apply(0, "--rollback", report)
	fixture.AssertOn(t, h, h.Initial)
	f.Apply(0, "--resume", report).Ends(fixture.Statuses{"web": "done"})
	f.AssertDeployed(h)
}

func TestResumeLooksAtFinishedNodesAndRebootsNoneAgain(t *testing.T) {
	f := fixture.New(t)
	db, app := f.Node("db", hasty+fixture.Checks(well)), f.Node("app", `dependsOn = [ "db" ];`)
	app.StopSSH()
	f.Apply(1, "--reboot").Ends(fixture.Statuses{"db": "done", "app": "unreachable"})
	report := keepReport(f)
	app.StartSSH()
	f.ClearEvents()

	db.WriteFile("/tmp/ill", "")
	f.Apply(1, "--reboot", "--resume", report).Ends(fixture.Statuses{"db": "failed", "app": "skipped"})
	f.AssertNone(app.Anything())
	db.Sh("rm /tmp/ill")
	f.Apply(0, "--reboot", "--resume", report)
	f.AssertNone(db.Did(lab.ActivationStarted), db.Did(lab.RebootRequested))
	f.AssertCount(1, app.Did(lab.Booted))
}

func TestAChangedHostKeyIsNotAnOfflineNode(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("edge", "")
	f.Deployer.Trust(h)
	replaceHostKey(h)
	f.Apply(1, "--allow-unreachable", "edge").Ends(fixture.Statuses{"edge": "failed"}).Says("host key")
	f.AssertNone(h.Anything())
}

func TestANodeWhoseRecordCannotBeWrittenFailsUntouched(t *testing.T) {
	f := fixture.New(t)
	f.Deployer.WriteFile(tokenSource, "sesame")
	db := f.Node("db", drains+keyed)
	f.Declare("app", `dependsOn = [ "db" ];`)
	db.Sh("mkdir -p /nix/var/waggle; mount -t tmpfs -o ro record /nix/var/waggle")
	f.Apply(1).Ends(fixture.Statuses{"db": "failed", "app": "skipped"}).Stops("db", "record")
	f.AssertUntouched(db)
	f.AssertNone(fixture.Noted("drain db"))
	fixture.AssertEqual(t, "it has the key", db.Exists(tokenPath), false)
}

func TestARecordThatDisagreesWithTheLinksIsOutOfDate(t *testing.T) {
	f := fixture.New(t)
	first, second := startPair(f, hasty+fixture.Checks(well))
	first.OnActivate(sickens)
	f.Apply(1, "--on", "etcd-1").Stops("etcd-1", "health")

	// Someone takes it back by hand, so the change that its record tells of is over.
	first.Sh(`nix-env --profile /nix/var/nix/profiles/system --set "$1"; "$1/bin/switch-to-configuration" switch; rm /tmp/ill`, first.Initial)
	f.Apply(0, "--on", "etcd-2")
	f.Apply(0).Ends(fixture.Statuses{"etcd-1": "done", "etcd-2": "unchanged"})
	f.AssertDeployed(first, second)
}
