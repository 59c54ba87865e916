package upkeep

import (
	"fmt"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

const listState = `find /nix/var/waggle /nix/var/nix/gcroots /nix/var/nix/profiles /run/keys /nix/store -printf '%p %T@\n'`

func TestStatusNamesWhatIsWrongAndChangesNothing(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	h := f.Node("web", keyed+checked+`keys.text.text = "words"; keys.old.text = "x";`)
	d.WriteFile(tokenSource, "sesame")
	d.Commit()
	f.SetSystem(lab.System{Kernel: "6.12"})
	f.Apply(0)

	f.Declare("web", keyed+checked+`keys.text.text = "words"; keys.lost.keyCommand = [ "false" ];`)
	f.SetSystem(lab.System{Version: "2", Broken: true})
	f.Declare("away", "")
	h.Sh("echo other >/run/keys/text; rm " + tokenPath + "; touch /tmp/ill")
	before := h.Sh(listState)
	nodes := ask(t, d, 3, "status", "--exit-code")
	web := nodes["web"]
	fixture.AssertEqual(t, "web", fmt.Sprint(web.Verdict, web.Keys, web.LeftoverKeys, web.FailingChecks, web.RebootPending, web.LastDeploy.Dirty),
		"differs[{lost unread} {text differs} {token missing}] [/run/keys/old] [serves]kernel 6.6 -> 6.12true")
	fixture.AssertEqual(t, "away", nodes["away"].Verdict, "unreachable")
	fixture.AssertEqual(t, "the node's files", h.Sh(listState), before)
	fixture.AssertEqual(t, "away's history", ask(t, d, 1, "history")["away"].Problem != "", true)

	d.Sh(`sed -i 's|system.build.toplevel = |&throw "evaluated" |' flake.nix`)
	fixture.AssertContains(t, d.Waggle("status", "--quick", "--on", "web").Expect(0).Stdout, "not-compared", "-dirty", "failing checks: serves", "the key token is missing")
}

func TestStatusNamesTheLocksHolderAndAnUnfinishedChange(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	h, gate := f.Node("web", ""), f.Gate()
	h.OnActivate(lab.Activation{Gate: gate, Exit: 2})
	const message = "it's \"$(odd)\"\t`text` é\nand more"
	deploy := d.Start(lab.Cmd{Args: []string{f.WagglePath(), "apply", "-m", message}, Env: []string{"WAGGLE_REVISION=v1 $x", "USER=ana"}})
	gate.Await(1)
	during := ask(t, d, 3, "status", "--exit-code")["web"]
	fixture.AssertContains(t, during.LockedBy, "ana@"+d.Name)
	table := d.Waggle("status").Expect(0).Stdout
	fixture.AssertContains(t, table, "being deployed by ana@"+d.Name)
	fixture.AssertLacks(t, table, "not seen to end well", "did not succeed")
	gate.Open()
	deploy.Wait().Expect(1)

	after := ask(t, d, 3, "status", "--exit-code")["web"]
	fixture.AssertEqual(t, "the node", after.LockedBy+after.Unfinished, "its last activation did not succeed")
	fixture.AssertEqual(t, "the deploy", after.LastDeploy, change{
		Run: during.LastDeploy.Run, By: "ana@" + d.Name, Commit: "v1 $x", Action: "switch", Result: "failed",
		Message: strings.NewReplacer("\t", " ", "\n", " ").Replace(message), System: d.SystemOf("web"),
	})
	run(f, 1, "reboot").Says("its last activation did not succeed")
	f.AssertNone(h.Did(lab.RebootRequested))
}

func TestTheHistoryIsBoundedAndOutlastsDamage(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	f.Apply(0)
	const history = "/nix/var/waggle/v2/history"
	h.Sh(`for n in $(seq 1001 1150); do sed "s/run=[0-9a-f]*/run=000000000000$n/" "$1"; done >/tmp/long; printf 'change\tcut sh' >>/tmp/long; cat /tmp/long >"$1"`, history)
	fixture.AssertEqual(t, "the changes", len(ask(t, f.Deployer, 0, "history")["web"].Changes), 151)
	f.SetSystem(lab.System{Version: "2"})
	f.Apply(0)
	fixture.AssertContains(t, f.Deployer.Waggle("history").Expect(0).Stdout, "Some nodes have dropped older changes.")
	fixture.AssertEqual(t, "the changes, with 25 older systems", len(ask(t, f.Deployer, 0, "history")["web"].Changes), 126)
	f.Deployer.Waggle("rollback").Expect(0)
	assertVersions(t, "1", h)
}

func TestTheSummaryTellsOfAnotherDeploy(t *testing.T) {
	f := fixture.New(t)
	first, second := f.Node("etcd-1", ""), f.Node("etcd-2", `dependsOn = [ "etcd-1" ];`)
	gate := f.Gate()
	second.OnActivate(lab.Activation{Gate: gate, Script: "sleep 2"})
	slow := f.StartApply()
	gate.Await(1)
	f.SetSystem(lab.System{Version: "2"})
	f.Deployer.Start(lab.Cmd{Args: []string{f.WagglePath(), "apply", "--on", "etcd-1"}, Env: []string{"USER=ben"}}).Wait().Expect(0)
	gate.Open()
	f.Finish(slow, 0).Says("warning: etcd-1: after this run had finished it, it was given " + first.Running() + " by ben@")
}
