package rollout

import (
	"fmt"
	"slices"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// startEtcd starts three members, each of which is well unless it has /tmp/ill.
func startEtcd(f *fixture.Fleet) []*lab.Host {
	var members []*lab.Host
	for i := range 3 {
		members = append(members, f.Node(fmt.Sprint("etcd-", i), `tags = [ "etcd" ]; maxUnavailable."@etcd" = 1; healthTimeout = 1;`+check("! test -e /tmp/ill")))
	}
	return members
}

// assertInTurn fails unless each host was back from its reboot before the next
// one's activation, in whichever order they went.
func assertInTurn(t *testing.T, f *fixture.Fleet, hosts ...*lab.Host) {
	t.Helper()
	changing := ""
	for _, e := range f.Events() {
		switch {
		case !slices.ContainsFunc(hosts, func(h *lab.Host) bool { return h.Name == e.Host }):
		case e.Kind == lab.ActivationStarted && changing != "":
			t.Errorf("%s was changed while %s was away", e.Host, changing)
		case e.Kind == lab.ActivationStarted:
			changing = e.Host
		case e.Kind == lab.Booted:
			changing = ""
		}
	}
}

func TestMembersGoInTurnWhileOthersUseTheSlots(t *testing.T) {
	f := fixture.New(t)
	members, together := startEtcd(f), f.Rendezvous(2)
	members[0].OnActivate(lab.Activation{Gate: together})
	f.Node("web", "").OnActivate(lab.Activation{Gate: together})
	f.Apply(0, "--reboot", "-p", "2")
	assertInTurn(t, f, members...)
	f.AssertDeployed(members...)
}

func TestOverlappingLimitsUnderEager(t *testing.T) {
	f := fixture.New(t)
	const limits = `maxUnavailable = { "@db" = 1; "@rack" = 1; };`
	db, both := f.Node("db", `tags = [ "db" ];`+limits), f.Node("in-both", `tags = [ "db" "rack" ];`)
	rack, later := f.Node("rack", `tags = [ "rack" ];`), f.Node("later", `tags = [ "rack" ]; dependsOn = [ "db" ];`)
	together := lab.Activation{Gate: f.Rendezvous(2)}
	db.OnActivate(together)
	rack.OnActivate(together)
	f.Apply(0, "--reboot", "--eager")
	assertInTurn(t, f, db, both)
	assertInTurn(t, f, both, rack, later)
	f.AssertDeployed(db, both, rack, later)
}

func TestAFailedMemberKeepsItsPlaceAndMayBeRepaired(t *testing.T) {
	f := fixture.New(t)
	members := startEtcd(f)
	members[1].OnActivate(lab.Activation{Script: "touch /tmp/ill"})
	f.Apply(1).Ends(fixture.Statuses{"etcd-0": "done", "etcd-1": "failed", "etcd-2": "skipped"}).Says("at most 1 of @etcd may be unavailable")
	f.AssertUntouched(members[2])

	f.ClearEvents()
	f.SetSystem(lab.System{Version: "2"})
	members[1].OnActivate(lab.Activation{Script: "rm /tmp/ill"})
	f.Apply(0)
	f.AssertOrder(members[1].Did(lab.ActivationEnded), members[0].Did(lab.ActivationStarted))
	f.AssertOrder(members[1].Did(lab.ActivationEnded), members[2].Did(lab.ActivationStarted))
}

func TestAnUnselectedMemberCounts(t *testing.T) {
	f := fixture.New(t)
	members := startEtcd(f)
	refused := func(why string) {
		t.Helper()
		f.Apply(1, "--on", "etcd-0").Ends(fixture.Statuses{"etcd-0": "skipped"}).Says("etcd-2 " + why)
		f.AssertUntouched(members[0])
	}
	members[2].StopSSH()
	refused("is unreachable")
	members[2].StartSSH()
	members[2].WriteFile("/tmp/ill", "")
	refused("fails the health check")
	members[2].Sh("rm /tmp/ill")

	gate := f.Gate()
	members[2].OnActivate(lab.Activation{Gate: gate})
	other := f.Deployer.StartWaggle("apply", "--on", "etcd-2")
	gate.Await(1)
	refused("is being deployed by root@")
	gate.Open()
	other.Wait().Expect(0)
	f.Apply(0, "--on", "etcd-0")
}
