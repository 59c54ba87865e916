package upkeep

import (
	"strings"
	"syscall"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// assertKeys wants just these files in a host's folder of keys, such as "token=old".
func assertKeys(t *testing.T, h *lab.Host, want string) {
	t.Helper()
	fixture.AssertEqual(t, "the keys of "+h.Name, strings.Join(strings.Fields(h.Sh(`cd /run/keys; for key in $(ls -A); do echo "$key=$(cat "$key")"; done`)), " "), want)
}

func TestANodeThatGoesBackByItselfGetsItsOldKey(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	h := f.Node("web", reverts+keyed+`keys.token.permissions = "0640"; healthTimeout = 1;`+fixture.Checks("lab-note checked; ! grep -q bad "+tokenPath))
	d.WriteFile(tokenSource, "old")
	deploy(f, "1", 0)
	d.WriteFile(tokenSource, "bad")
	rolledBack := fixture.Statuses{"web": "rolled-back"}
	f.Apply(1).Ends(rolledBack).Says("it has its earlier keys again")
	assertKeys(t, h, "token=old")
	deploy(f, "2", 1).Ends(rolledBack)
	assertKeys(t, h, "token=old")
	fixture.AssertEqual(t, "its mode", h.Sh("stat -c %a "+tokenPath), "640")

	// The node needs no deployer for that.
	f.Declare("web", `rollback = { enable = true; timeout = 1; };`+keyed)
	gate := f.Gate()
	h.OnActivate(lab.Activation{Gate: gate, Once: true})
	p := f.StartApply()
	gate.Await(1)
	assertKeys(t, h, ".waggle.earlier.token=old token=bad")
	p.SignalGroup(syscall.SIGKILL)
	h.DropConnections()
	f.ClearEvents()
	gate.Open()
	f.Eventually("the way back", func() bool { return f.Events().Count(h.Did(lab.ActivationEnded)) == 2 })
	assertKeys(t, h, "token=old")

	f.Declare("web", reverts+keyed)
	d.WriteFile(tokenSource, "new")
	deploy(f, "3", 0)
	assertKeys(t, h, "token=new")
	run(f, 0, "rollback").Says("a rollback brings none back: " + tokenPath)
	assertKeys(t, h, "token=new")
}

func TestARunThatIsTakenBackGetsItsReplacedAndPrunedKeys(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	const spare = `keys.spare.keyFile = "` + tokenSource + `";`
	a, rekeyed, last := f.Node("a", keyed+spare), f.Node("b", keyed), f.Node("c", checked+`dependsOn = [ "a" "b" ];`)
	d.WriteFile(tokenSource, "old")
	f.Apply(0)
	d.WriteFile(tokenSource, "new")
	f.Declare("a", keyed)
	f.SetSystem(lab.System{Version: "2"}, "a")
	last.WriteFile("/tmp/ill", "")
	f.Apply(1, "--prune-keys", "--rollback-on-failure").Ends(fixture.Statuses{"a": "rolled-back", "b": "rolled-back", "c": "failed"})
	assertKeys(t, a, "spare=old token=old")
	assertKeys(t, rekeyed, "token=old")

	last.Sh("rm /tmp/ill")
	f.Apply(0, "--prune-keys", "--rollback-on-failure")
	assertKeys(t, a, "token=new")
	assertKeys(t, rekeyed, "token=new")
}

func TestAKeyIsPrunedOnlyWhenNothingNeedsIt(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	key := func(name string) string { return `keys.` + name + `.text = "x";` }
	h := f.Node("web", key("one")+key("two"))
	f.Apply(0)
	f.Declare("web", key("two"))
	f.SetSystem(lab.System{Version: "2"})
	run(f, 0, "upload-keys", "--prune-keys").Says("pruned only once it runs and boots the hive's system")
	f.Apply(0, "test", "--prune-keys")
	assertKeys(t, h, "one=x two=x")

	f.Declare("web", "")
	h.Sh("mv /run/keys/two /run/two")
	fixture.AssertContains(t, d.Waggle("plan", "--prune-keys", "-o", "/tmp/plan").Expect(0).Stdout, "removes /run/keys/one")
	h.Sh("mv /run/two /run/keys/two")
	f.Apply(0, "--plan", "/tmp/plan").Says("the plan has not shown them")
	assertKeys(t, h, "two=x")
	run(f, 0, "upload-keys", "--prune-keys")
	assertKeys(t, h, "")
}

func TestAPlanNamesTheKeysThatItReplaces(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	h := f.Node("web", keyed+`keys.other.keyFile = "/tmp/other";`)
	d.Sh("echo old | tee /tmp/other " + tokenSource)
	f.Apply(0)
	d.WriteFile(tokenSource, "new")
	fixture.AssertContains(t, d.Waggle("plan", "--exit-code", "-o", "/tmp/plan").Expect(3).Stdout, "replaces the key token")
	d.WriteFile("/tmp/other", "revoked")
	f.Apply(2, "--plan", "/tmp/plan").Says("it has not shown that the key other is replaced")
	assertKeys(t, h, "other=old token=old")

	d.Sh("mv /tmp/other /tmp/away")
	fixture.AssertContains(t, d.Waggle("plan", "-o", "/tmp/plan").Expect(0).Stdout, "the key other may be replaced")
	d.Sh("mv /tmp/away /tmp/other")
	f.Apply(0, "--plan", "/tmp/plan")
	assertKeys(t, h, "other=revoked token=new")
	d.Waggle("plan", "--exit-code").Expect(0)
}
