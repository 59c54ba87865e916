package team

import (
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// CI deploys each commit of main from a new shallow clone, by a script that it compiles.
func TestATeamAndItsCI(t *testing.T) {
	migration := strings.Replace(lab.Package{Version: "X"}.Expr(), `"X"`, "builtins.readFile ./schema", 1)
	m := newTeam(t, map[string]string{
		"lb":  "",
		"db":  `profiles.schema = { path = ` + migration + `; forwardOnly = true; activate = "lab-note migrate"; };`,
		"web": `dependsOn = [ "db.schema" ];` + fixture.Hook("before", "lb", "lab-note drain") + fixture.Hook("after", "lb", "lab-note enable"),
	}, "schema", "1")
	ci := func(exit int) string {
		t.Helper()
		runner := m.join("ci", "--depth=1")
		runner.waggle(0, "build")
		runner.waggle(0, "compile", "-o", "/tmp/deploy")
		return runner.run(exit, "/tmp/deploy").Output()
	}
	ann, bob := m.join("ann"), m.join("bob")
	ci(0)

	t.Log("a stale deploy is refused")
	fix := ann.commit("lb=fixed")
	ann.waggle(0, "apply")
	ann.sh("git push -q")
	bob.commit("web=bad", "schema=2")
	fixture.AssertContains(t, bob.waggle(1, "apply", "--on", "lb"), fix, "ann@")
	m.assertVersions("lb=fixed")

	t.Log("a bad release is rolled back and held")
	m.ClearEvents()
	bad := bob.sh("git pull -q --rebase; git push -q; git rev-parse --short=8 HEAD")
	ci(0)
	fixture.AssertEqual(t, "the commit that CI has recorded", ann.commitOn("web"), bad)
	fixture.AssertContains(t, ann.waggle(0, "rollback", "--hold", "-m", "it loses orders"), "db.schema: it is forwardOnly", "switched, held")
	m.assertVersions("web=1")

	t.Log("CI keeps deploying")
	bob.commit("lb=3")
	bob.sh("git push -q")
	fixture.AssertContains(t, ci(1), "skipped      held by ann@", "it loses orders")
	m.assertVersions("web=1", "lb=3")

	t.Log("the fix is released")
	bob.commit("web=mended")
	bob.sh("git push -q")
	bob.waggle(0, "hold", "--release")
	fixture.AssertContains(t, ci(0), "its first deploy since it was rolled back", "ann@", "it loses orders")
	m.assertVersions("web=mended")
	m.AssertCount(1, fixture.Noted("migrate"))
	m.AssertCount(3, fixture.Noted("enable"))
	history := ann.waggle(0, "history")
	t.Log(history)
	fixture.AssertContains(t, history, "rollback of ", ", hold", "end of hold")
}
