package team

import (
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestADeployUndoesNoWorkThatItHasNotSeen(t *testing.T) {
	m := newTeam(t, map[string]string{"db": "", "web": `dependsOn = [ "db" ];`})
	ann, bob := m.join("ann"), m.join("bob")
	fix := ann.commit("db=fixed")
	ann.waggle(0, "apply")
	bob.commit("web=2")
	m.ClearEvents()
	conflict := "it runs the commit " + fix + ", which ann@deployer deployed at 20"
	fixture.AssertContains(t, bob.waggle(0, "plan"), "x db   conflict   "+conflict, "--overwrite")
	fixture.AssertContains(t, bob.waggle(1, "apply"), conflict, "1 failed, 1 skipped.")
	t.Log("fetching it is not enough, and neither is another goal")
	ann.sh("git push -q")
	bob.sh("git fetch -q")
	for _, goal := range []string{"switch", "test", "boot"} {
		fixture.AssertContains(t, bob.waggle(1, "apply", goal), "the commit "+fix)
	}
	m.AssertNone(m.hosts["db"].Did(lab.ActivationStarted))
	m.assertVersions("db=fixed", "web=1")

	bob.waggle(0, "apply", "--overwrite", "--on", "db")
	m.assertVersions("db=1")
	bob.sh("git merge -q --no-edit origin/main")
	fixture.AssertLacks(t, bob.waggle(0, "apply"), "lacks", doubt)
	m.assertVersions("db=fixed", "web=2")
}

func TestAStagedSystemIsWorkToo(t *testing.T) {
	m := newTeam(t, map[string]string{"web": ""})
	ann, bob := m.join("ann"), m.join("bob")
	bob.waggle(0, "apply")
	staged := ann.commit("web=2")
	ann.waggle(0, "apply", "boot")
	fixture.AssertContains(t, bob.waggle(1, "apply"), "it has installed the commit "+staged)
}

// In each case, ann deploys two commits of a branch while main moves on. Then main is deployed from a new clone.
func TestTheChangesOfACommitAreRecognised(t *testing.T) {
	t.Parallel()
	const (
		rebase = "git rebase -q main; git checkout -q main; git merge -q branch"
		squash = "git checkout -q main; git merge -q --squash branch; git commit -qm Squashed"
	)
	for name, c := range map[string]struct {
		land  string
		exit  int
		knows bool
	}{
		"a merge":                  {land: "git checkout -q main; git merge -q --no-edit branch"},
		"a rebase":                 {land: rebase},
		"a squash":                 {land: squash},
		"a squash of more commits": {land: "git push -q origin branch; echo >more; git add more; git commit -qm More; " + squash, knows: true},
		"half of them":             {land: "git checkout -q main; git cherry-pick branch", exit: 1},
		"none of them":             {land: "git checkout -q main", exit: 1},
	} {
		t.Run(name, func(t *testing.T) {
			m := newTeam(t, map[string]string{"web": "", "db": ""})
			ann := m.join("ann")
			ann.commit("other=1")
			ann.sh("git checkout -qb branch HEAD~")
			ann.commit("notes=1")
			deployed := ann.commit("web=2", "db=2")
			ann.waggle(0, "apply")
			ann.sh(c.land)
			ann.commit("db=3")
			ann.sh("git push -q origin main")
			if c.knows {
				ann.sh("git revert --no-edit HEAD; printf '{ }' >notes.nix; sed -i 's/{ version = /{ kernel = \"7\"; version = /' flake.nix; git commit -qam Kernel; git push -q origin main")
			}
			ci := m.join("ci")
			fixture.AssertEqual(t, "git knows the commit", ci.sh("git cat-file -t "+deployed+" || :") == "commit", c.knows || name == "a merge")
			output := ci.waggle(c.exit, "apply")
			fixture.AssertLacks(t, output, "warning: ")
			fixture.AssertEqual(t, "it names the commit", strings.Contains(output, deployed), c.exit != 0)
		})
	}
}

func TestAChangeThatWasRevertedAndMadeAgainIsNew(t *testing.T) {
	m := newTeam(t, map[string]string{"web": ""})
	ann := m.join("ann")
	ann.commit("web=2")
	ann.sh("git revert --no-edit HEAD; git push -q")
	bob := m.join("bob")
	again := ann.commit("web=2")
	ann.waggle(0, "apply")
	fixture.AssertContains(t, bob.waggle(1, "apply"), again)
}

func TestWhatGivesOnlyAWarning(t *testing.T) {
	m := newTeam(t, map[string]string{"web": "", "db": ""})
	ann := m.join("ann")
	amended := ann.commit("web=2", "db=2")
	ann.waggle(0, "apply")
	ann.sh("printf 3 >web; git commit -qa --amend --no-edit")
	fixture.AssertContains(t, ann.waggle(0, "apply"), "warning: web: it runs the commit "+amended, "as that was you, it is replaced")

	t.Log("a shallow clone")
	ann.commit("web=4", "db=4")
	ann.sh("git push -q")
	fixture.AssertEqual(t, "the warnings", strings.Count(m.join("ci", "--depth=1").waggle(0, "apply"), doubt), 1)

	t.Log("uncommitted changes")
	ann.sh("printf 5 >web; printf 5 >db")
	fixture.AssertLacks(t, ann.waggle(0, "apply"), doubt)
	ann.sh("git checkout -q .")
	fixture.AssertContains(t, ann.waggle(0, "plan"), doubt, "was deployed with changes that were not committed")
	fixture.AssertEqual(t, "the warnings", strings.Count(ann.waggle(0, "apply"), doubt), 1)

	t.Log("a hive outside git, and then nodes that have no commit")
	ann.sh("rm -rf .git; printf 6 >web")
	fixture.AssertLacks(t, ann.waggle(0, "apply"), "warning")
	fixture.AssertLacks(t, m.join("bob").waggle(0, "apply", "--on", "web"), doubt, "lacks")
}

func TestEveryWayOfDeployingRecordsItsCommit(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ make, run string }{
		"a saved plan":          {"waggle plan -o /tmp/plan", "cd /; waggle apply --plan /tmp/plan"},
		"a compiled plan":       {"waggle plan -o /tmp/plan; waggle compile --plan /tmp/plan -o /tmp/deploy", "cd /; /tmp/deploy"},
		"a bundle":              {"waggle bundle -o /tmp/bundle", "cd /; /tmp/bundle/deploy"},
		"a compiled script":     {"waggle compile -o /tmp/deploy", "/tmp/deploy"},
		"a checked-in script":   {"waggle compile -o deploy; git add deploy; git commit -qm Script", `script=$PWD/deploy; cd /; "$script"`},
		"a script in the store": {"waggle compile -o /tmp/deploy", `"$(nix-store --add /tmp/deploy)"`},
	} {
		t.Run(name, func(t *testing.T) {
			m := newTeam(t, map[string]string{"web": ""})
			ann, bob := m.join("ann"), m.join("bob")
			waggle := `waggle() { '` + m.WagglePath() + `' "$@"; }; `
			first := bob.commit("web=2")
			bob.waggle(0, "apply")
			bob.sh("git push -q")
			ann.sh("git pull -q")
			ann.commit("web=3")
			ann.sh(waggle + "waggle build; " + c.make)
			fixture.AssertLacks(t, ann.run(0, "sh", "-ec", waggle+c.run).Output(), "warning: ", first)
			m.assertVersions("web=3")
			fixture.AssertEqual(t, "the commit", ann.commitOn("web"), ann.sh("git rev-parse --short=8 HEAD"))

			t.Log("it is refused once a colleague has deployed")
			ann.sh("git push -q")
			bob.sh("git pull -q")
			later := bob.commit("web=4")
			bob.waggle(0, "apply")
			if strings.Contains(name, "plan") {
				fixture.AssertContains(t, ann.run(2, "sh", "-ec", waggle+c.run).Output(), "the plan is stale")
			} else {
				fixture.AssertContains(t, ann.run(1, "sh", "-ec", waggle+c.run).Output(), "it runs the commit "+later)
			}
			m.assertVersions("web=4")
		})
	}
}

func TestAScriptThatIsOlderThanItsCheckoutClaimsNoCommit(t *testing.T) {
	m := newTeam(t, map[string]string{"web": ""})
	ann := m.join("ann")
	ann.waggle(0, "build")
	ann.waggle(0, "compile", "-o", "/tmp/deploy")
	later := ann.commit("web=2")
	ann.waggle(0, "apply")
	ann.commit("notes=1")
	fixture.AssertContains(t, ann.run(0, "/tmp/deploy").Output(), doubt)
	fixture.AssertEqual(t, "the commit is marked", ann.commitOn("web") != later && strings.HasSuffix(ann.commitOn("web"), "-dirty"), true)
}

func TestStatusNamesTheCommitThatRuns(t *testing.T) {
	m := newTeam(t, map[string]string{"web": "rollback.enable = true; healthTimeout = 1;" + fixture.Checks("! grep -qx bad /run/current-system/nixos-version") +
		fixture.Hook("before", "target", "[ ! -e /tmp/blocked ]")})
	ann, bob := m.join("ann"), m.join("bob")
	first := ann.commit("web=2")
	ann.waggle(0, "apply")
	ann.sh("git push -q")
	bob.sh("git pull -q")
	bad := bob.commit("web=bad")
	bob.waggle(1, "apply")
	fixture.AssertContains(t, ann.waggle(0, "status", "--quick"), first+"  ann@", "its last deploy ended as rolled-back (commit "+bad+" by bob@")
	t.Log("what was taken back is in nobody's way")
	second := ann.commit("web=3")
	ann.waggle(0, "apply")
	m.hosts["web"].WriteFile("/tmp/blocked", "")
	ann.waggle(1, "rollback")
	fixture.AssertEqual(t, "the commit after a failed rollback", ann.commitOn("web"), second)
	ann.waggle(0, "rollback", "--no-hooks")
	fixture.AssertEqual(t, "the commit after a rollback", ann.commitOn("web"), first)
}
