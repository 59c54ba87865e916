package upkeep

import (
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestOnlyWagglesOwnLeftoverKeysArePruned(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	h := f.Node("web", checked+`keys = { "it's gone".text = "1"; adopted.text = "2"; moved.text = "3"; };`)
	f.Apply(0)
	h.Sh("cd /run/keys; echo theirs >foreign; echo theirs >new; mv new adopted; ln -s /run/keys /run/same")
	f.Declare("web", checked+`keys.moved = { text = "3"; destDir = "/run/same"; };`)
	keys := func() string { return h.Sh("ls -m /run/keys") }
	all := keys()

	fixture.AssertContains(t, d.Waggle("plan", "--exit-code").Expect(0).Stdout, "which stay on the node: /run/keys/it's gone; --prune-keys removes them")
	f.SetSystem(lab.System{Version: "2"})
	f.Apply(0, "boot", "--prune-keys").Says("pruned only once it runs and boots the hive's system")
	h.WriteFile("/tmp/ill", "")
	f.Apply(1, "--prune-keys").Stops("web", "health")
	fixture.AssertEqual(t, "the keys", keys(), all)

	h.Sh("rm /tmp/ill")
	f.Apply(0, "--prune-keys").Says("removed the key /run/keys/it's gone", "keys pruned")
	fixture.AssertEqual(t, "the keys", keys(), "adopted, foreign, moved")
	f.Apply(0, "--prune-keys").Ends(fixture.Statuses{"web": "unchanged"})

	f.Declare("web", "")
	f.Apply(0, "keys", "--prune-keys").Ends(fixture.Statuses{"web": "done"})
	fixture.AssertEqual(t, "the keys", keys(), "adopted, foreign")
	f.Declare("web", `keys.foreign.text = "ours";`)
	f.Apply(0)
	fixture.AssertContains(t, outline(ask(t, d, 0, "history")["web"]), "keys done, keys done, switch done")
}
