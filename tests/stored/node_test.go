package stored

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// nodeFile holds a node's state after the commands of node.live. A name that begins with a slash
// is one of the node's files. The others are what links lists, and what that release printed.
const nodeFile = "testdata/node-93bded7.txtar"

const (
	keys       = "/var/keys"
	appProfile = "/nix/var/nix/profiles/per-user/root/app"
)

// A node is the host web, which has a system and the profile app.
type node struct {
	*fixture.Fleet
	*lab.Host
	t *testing.T
	// history is what the release printed for history --json.
	history map[string][]change
}

// declare writes a version of the hive. Its check and its profile's command say which version they
// came with. The last version has lost a key, and a new token.
func (n *node) declare(version string) {
	declared := fmt.Sprintf(`keys.token = { text = "first"; destDir = %q; }; keys."it's old" = { text = "old"; destDir = %[1]q; };`, keys)
	if version == "4" {
		declared = fmt.Sprintf(`keys.token = { text = "second"; destDir = %q; };`, keys)
	}
	deployment := declared + fixture.Checks(`lab-note "check `+version+`"`, "true\n: it\\'s on two lines") +
		fixture.Hook("before", "target", "lab-note $WAGGLE_NODE drained") + fixture.Hook("after", "target", "lab-note $WAGGLE_NODE back") +
		fmt.Sprintf(`profiles.app = { path = %s; activate = "lab-note start %s"; healthChecks = { }; };`, lab.Package{Version: version}.Expr(), version)
	n.Deployer.WriteFile("flake.nix", fmt.Sprintf("{ outputs = _: { colmena.web.config = { system.build.toplevel = %s; deployment = { %s }; }; }; }",
		fixture.Specialised("web", lab.System{Version: version}), deployment))
}

// live gives the node its past. It ends on system 4, whose activation failed, and drained.
// Before that it ran the specialisation of system 2, and the profile is still at 2.
func (n *node) live() {
	waggle := func(exit int, revision string, args ...string) {
		env := []string{"WAGGLE_REVISION=" + revision}
		n.Deployer.Start(lab.Cmd{Args: append([]string{n.WagglePath()}, args...), Env: env}).Wait().Expect(exit)
	}
	n.declare("1")
	waggle(0, strings.Repeat("1", 40), "apply", "-m", "the first")
	waggle(0, "", "exec", "--rolling", "--", "true")
	n.declare("2")
	waggle(0, strings.Repeat("2", 40)+"-dirty", "apply", "--specialisation", "gpu", "-m", `it's "$(quoted)" \n für gpu`)
	n.declare("3")
	waggle(0, strings.Repeat("3", 40), "apply", "--reboot-if-needed")
	waggle(0, "", "rollback", "-m", "too slow")
	n.declare("4")
	waggle(0, strings.Repeat("4", 40), "upload-keys")
	n.OnActivate(lab.Activation{Exit: 2, Once: true})
	waggle(1, strings.Repeat("4", 40), "apply", "-m", "the last")
}

func (n *node) archive() string {
	const folders = "/nix/var/waggle /var/lib/waggle /nix/var/nix/gcroots/waggle-* /nix/var/nix/profiles " + keys
	a := txtar.Archive{Comment: []byte("What Waggle left on a node, and what it then printed. node_test.go gives the commands.\n")}
	add := func(name, text string) { a.Files = append(a.Files, txtar.File{Name: name, Data: []byte(text)}) }
	add("history", n.Deployer.Waggle("history", "--json").Expect(0).Stdout)
	add("identity", n.identity())
	add("links", n.Sh("find "+folders+` -type l -printf '%T@ %p %l\n' | sort -k 2`))
	// The program of an activation is a part of the runtime, and no later run reads it.
	for file := range strings.SplitSeq(n.Sh("find "+folders+" -type f ! -name '*.lock' ! -name 'activate.[0-9]*' | sort"), "\n") {
		add(file, n.ReadFile(file))
	}
	return string(txtar.Format(&a))
}

// identity has a line for each thing that a node's state names, and that differs from lab to lab: its
// boot id, its host key, and the inode, size and time of each key.
func (n *node) identity() string {
	return n.BootID() + "\n" + n.Sh(`cut -d ' ' -f 2 /etc/ssh/ssh_host_*_key.pub; stat -c %i:%s:%.9Y "$1"/*`, keys)
}

// restored gives a new host that is as the release left the frozen one.
func restored(t *testing.T) *node {
	f := newFleet(t)
	n := &node{Fleet: f, Host: f.Host(lab.Spec{Name: "web"}), t: t}
	n.WriteFile("/etc/machine-id", "5f0c1d2e3a4b49c8a7d6e5f4a3b2c1d0\n")
	text := frozen(t, nodeFile, func() string { n.live(); return n.archive() })

	for _, version := range []string{"1", "2", "3", "4"} {
		n.declare(version)
		n.Deployer.Waggle("build").Expect(0)
	}
	store := n.Deployer.Run("sh", "-c", "nix-store --export $(nix-store --query --requisites /nix/store/*-web-? /nix/store/*-app-?)").Expect(0).Stdout
	n.Start(lab.Cmd{Args: []string{"nix-store", "--import"}, Stdin: store}).Wait().Expect(0)

	files := map[string]string{}
	for _, file := range txtar.Parse([]byte(withTodaysPaths(t, text, n.Machine))).Files {
		files[file.Name] = string(file.Data)
	}
	n.history = readHistory(t, files["history"])
	n.Sh(`printf %s "$1" | while read -r time link target; do
		mkdir -p "${link%/*}"; ln -sfn "$target" "$link"; touch -h -d "@$time" "$link"
	done; /nix/var/nix/profiles/system/bin/switch-to-configuration switch`, files["links"])
	for name, content := range files {
		if strings.HasPrefix(name, keys) {
			// The archive has ended each file with a line end, which the keys had not.
			n.Sh(`umask 077; mkdir -p "${1%/*}"; printf %s "$2" >"$1"`, name, strings.TrimSuffix(content, "\n"))
		}
	}
	var pairs []string
	now := strings.Fields(n.identity())
	for i, then := range strings.Fields(files["identity"]) {
		pairs = append(pairs, then, now[i])
	}
	for name, content := range files {
		if strings.HasPrefix(name, "/") && !strings.HasPrefix(name, keys) {
			n.WriteFile(name, strings.NewReplacer(pairs...).Replace(content))
		}
	}
	n.ClearEvents()
	return n
}

// A change has every field that the release printed for one.
type change struct {
	Run, Time, By, Commit, Action, Undoes, To, Result, Message, System, PreviousSystem string
	Dirty, Reboots, ChangesKeys                                                        bool
	Generation                                                                         int
}

func readHistory(t *testing.T, text string) map[string][]change {
	t.Helper()
	var document struct {
		Nodes []struct {
			Name    string
			Changes []change
		}
	}
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	changes := map[string][]change{}
	for _, n := range document.Nodes {
		changes[n.Name] = n.Changes
	}
	return changes
}

// assertHistory wants each part's history to be the frozen one, with so many newer changes.
func (n *node) assertHistory(newer map[string]int) {
	n.t.Helper()
	now := readHistory(n.t, n.Deployer.Waggle("history", "--json").Expect(0).Stdout)
	for _, part := range []string{"web", "web.app"} {
		if diff := cmp.Diff(n.history[part], now[part][min(newer[part], len(now[part])):]); diff != "" {
			n.t.Errorf("the history of %s (-frozen +now):\n%s", part, diff)
		}
	}
}

func (n *node) assertOn(running, profile, app string) {
	n.t.Helper()
	assertEnds(n.t, n.Running(), "-web-"+running)
	assertEnds(n.t, n.Profile(), "-web-"+profile)
	assertEnds(n.t, n.StorePath(appProfile), "-app-"+app)
}

func TestStatusAndHistoryReadAStoredNode(t *testing.T) {
	n := restored(t)
	n.assertHistory(nil)

	var status struct {
		Nodes []struct {
			Name, Unfinished, RecordedAs string
			LeftoverKeys                 []string
			LastDeploy                   change
		}
	}
	// The hive's check is then not the one that was recorded.
	n.declare("1")
	n.Deployer.Sh(`sed -i 's/keys."it.s old" = {[^}]*};//' flake.nix`)
	text := n.Deployer.Waggle("status", "--json", "--on", "web.system").Expect(0).Stdout
	if err := json.Unmarshal([]byte(text), &status); err != nil || len(status.Nodes) != 1 {
		t.Fatalf("%v in:\n%s", err, text)
	}
	web := status.Nodes[0]
	fixture.AssertEqual(t, "the last deploy", web.LastDeploy, n.history["web"][0])
	fixture.AssertEqual(t, "the leftover keys", strings.Join(web.LeftoverKeys, ","), keys+"/it's old")
	fixture.AssertContains(t, web.Unfinished, "after")
	n.AssertCount(1, fixture.Noted("check 4"))
	n.AssertNone(fixture.Noted("check 1"), n.Did(lab.ActivationStarted))

	// The record says whose machine it is.
	n.Deployer.Sh(`sed -i 's/colmena.web.config = {\(.*\) deployment = {/colmena.web.config = { }; colmena.db.config = {\1 deployment = { targetHost = "web";/' flake.nix`)
	n.Apply(1, "--on", "db.system").Says("--take-over")
	n.AssertNone(n.Did(lab.ActivationStarted))
}

func TestAStoredChangeIsFinished(t *testing.T) {
	n := restored(t)
	n.WriteFile(keys+"/foreign", "")
	n.Apply(0, "--on", "web.system", "--prune-keys").Ends(fixture.Statuses{"web": "done"})
	n.AssertOrder(n.Did(lab.ActivationEnded), fixture.Noted("check 4"), fixture.Noted("web back"))
	fixture.AssertEqual(t, "the keys", n.Sh(`ls -m "$1"`, keys), "foreign, token")
	n.Apply(0, "--on", "web.system", "--prune-keys").Ends(fixture.Statuses{"web": "unchanged"})
	n.AssertCount(1, fixture.Noted("web back"))
	n.assertOn("4", "4", "2")
	n.assertHistory(map[string]int{"web": 1})

	// The retry has learnt from the record where the change began.
	n.Deployer.Waggle("rollback").Expect(0)
	n.assertOn("2-gpu", "2", "2")
}

func TestAStoredHistoryIsRolledBack(t *testing.T) {
	n := restored(t)
	n.Deployer.Waggle("rollback").Expect(0)
	n.assertOn("2-gpu", "2", "2")
	n.AssertOrder(n.Did(lab.ActivationEnded), fixture.Noted("check 2"), fixture.Noted("web back"))

	first := slices.IndexFunc(n.history["web"], func(c change) bool { return c.Message == "the first" })
	n.Deployer.Waggle("rollback", "--to", n.history["web"][first].Run).Expect(0)
	n.assertOn("1", "1", "1")
	n.AssertOrder(fixture.Noted("start 1"), fixture.Noted("check 1"))
	n.assertHistory(map[string]int{"web": 2, "web.app": 1})
}
