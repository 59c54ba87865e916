package team

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestNoHooksGetsPastAHookThatFails(t *testing.T) {
	f := fixture.New(t)
	const balancer = "[ ! -e /tmp/down ] && lab-note "
	h, d := f.Node("web", fixture.Hook("before", "deployer", balancer+"before")+fixture.Hook("after", "deployer", balancer+"after")+
		fixture.Hook("onFailure", "deployer", "lab-note failure")+fixture.Hook("duringReboot", "deployer", "lab-note unlock")), f.Deployer
	away := f.Gate()
	h.OnReboot(lab.Reboot{Until: away})
	p := f.StartApply("--no-hooks", "--reboot")
	f.Await(fixture.Noted("unlock"))
	away.Open()
	fixture.AssertEqual(t, "hooks are owed", f.Finish(p, 0).Nodes["web"].HooksOwed, false)
	f.Apply(0).Ends(statuses{"web": "unchanged"})
	f.AssertNone(fixture.Noted("before"), fixture.Noted("after"))

	d.WriteFile("/tmp/down", "")
	fixture.AssertContains(t, d.Waggle("rollback").Expect(1).Stdout, "add --no-hooks")
	f.ClearEvents()
	fixture.AssertContains(t, d.Waggle("rollback", "--no-hooks").Expect(1).Stdout, "its after hooks are owed", "1 done.")
	fixture.AssertOn(t, h, h.Initial)
	f.AssertNone(fixture.Noted("failure"))
	d.Sh("rm /tmp/down")
	d.Waggle("rollback").Expect(0)
	f.AssertCount(1, fixture.Noted("after"))
}

func TestAnIgnoredUnitIsAWarning(t *testing.T) {
	f := fixture.New(t)
	h := f.Add(lab.Spec{Name: "web", Systemd: true}, `ignoreFailedUnits = [ "acme-*" "backup" ];`)
	h.AwaitSettled()
	f.Node("app", `dependsOn = [ "web" ];`)
	const failing = "[Service]\nType=oneshot\nExecStart=/bin/sh -c false\n[Install]\nWantedBy=multi-user.target\n"
	units := map[string]string{"acme-x.service": failing, "backup.service": failing}
	const warning = "web: these units fail, which deployment.ignoreFailedUnits allows: acme-x.service backup.service"
	f.SetSystem(lab.System{Units: units}, "web")
	f.Apply(0, "--waves", "1,2", "--soak", "1s").Says(warning)
	f.Apply(0, "--reboot", "--on", "web").Says(warning)
	fixture.AssertContains(t, f.Deployer.Waggle("status", "--exit-code").Expect(0).Stdout, "failing units that are ignored: acme-x.service")
	units["nginx.service"] = failing
	f.SetSystem(lab.System{Units: units}, "web")
	fixture.AssertContains(t, f.Apply(1).Nodes["web"].Cause, "(units failed: nginx.service)")
}

func TestTargetHostGivesOneNodeAnotherAddress(t *testing.T) {
	f := fixture.New(t)
	web := f.Add(lab.Spec{Name: "web", User: "admin", Port: 2222}, `targetHost = "gone.invalid"; sshOptions = [ "-p" "9" ];`)
	db, d := f.Node("db", ""), f.Deployer
	address := "admin@" + web.Address + ":2222"
	fixture.AssertContains(t, f.Apply(2, "--target-host", address).Stderr, "--target-host is for one node, and 2 nodes are selected")
	fixture.AssertContains(t, f.Apply(2, "--on", "web", "--target-host", "a:b").Stderr, `the destination "a:b" has a port that is not a number`)
	fixture.AssertContains(t, d.Waggle("compile", "--on", "web", "--target-host", address).Expect(2).Stderr, "is for one run")
	f.Apply(0, "--on", "web", "--target-host", address)
	f.AssertDeployed(web)
	fixture.AssertEqual(t, "the login", d.Waggle("ssh", "web", "--target-host", address, "--", "id", "-un").Expect(0).Stdout, "admin\n")
	for _, command := range []string{"status", "history", "rollback"} {
		d.Waggle(command, "--on", "web", "--target-host", address).Expect(0)
	}
	fixture.AssertOn(t, web, web.Initial)
	f.Apply(1, "--on", "db", "--target-host", address).Says("this machine is the node web of the hive")
	f.AssertUntouched(db)
}

func TestHistoryListsReleases(t *testing.T) {
	m := newTeam(t, map[string]string{"db": "", "web": fixture.Hook("before", "target", "[ ! -e /tmp/blocked ]"), "cafe": ""})
	ann := m.join("ann")
	first := ann.commit("db=2")
	ann.waggle(0, "apply", "-m", "the first")
	second := ann.commit("db=3", "web=3")
	m.hosts["web"].WriteFile("/tmp/blocked", "")
	ann.waggle(1, "apply", "-m", "the second")
	ann.waggle(0, "apply", "--no-hooks")
	ann.commit("db=4", "cafe=4")
	ann.waggle(0, "apply")

	rows := strings.Split(strings.TrimSpace(strings.ReplaceAll(ann.run(0, m.WagglePath(), "history").Stdout, "\n  ", "  ")), "\n")
	fixture.AssertEqual(t, "the rows", len(rows), 4)
	fixture.AssertContains(t, strings.Join(strings.Fields(rows[2]), " "), "ann@deployer "+second+" switch, 2 runs db, web done the second")
	fixture.AssertContains(t, rows[3], first, "cafe, db, web done")
	one := ann.waggle(0, "history", rows[2][:4])
	fixture.AssertEqual(t, "the results of the release", strings.Join(regexp.MustCompile(`(?m)^\w+|done|failed`).FindAllString(one[strings.Index(one, "NODE"):], 7), " "), "NODE db done web failed web done")
	fixture.AssertContains(t, ann.waggle(0, "history", "cafe"), "cafe\n  RUN")
	fixture.AssertContains(t, ann.waggle(2, "history", "0000000f"), "is no node, and no run")
	var all struct {
		Nodes    []struct{ Name string }
		Releases []struct{ Runs []string }
	}
	if err := json.Unmarshal([]byte(ann.run(0, m.WagglePath(), "history", "--json").Stdout), &all); err != nil || len(all.Nodes) != 3 || len(all.Releases[1].Runs) != 2 {
		t.Errorf("got %+v, %v", all, err)
	}

	t.Log("--to takes a commit")
	ann.waggle(0, "rollback", "--to", ann.sh("git rev-parse "+second))
	m.assertVersions("db=3", "web=3", "cafe=1")
	ann.waggle(0, "rollback", "--no-hooks", "--to", first)
	m.assertVersions("db=2", "web=1")
	fixture.AssertContains(t, ann.waggle(2, "rollback", "--to", ann.commit("db=5")), "has the run or the commit")
}

func TestAWorkingTreeThatDoesNotEvaluate(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]string{
		"flake.nix": ":",
		"hive.nix":  `git mv flake.nix old.nix; echo '((import ./old.nix).outputs { }).nixosConfigurations' >hive.nix; git add hive.nix; git commit -qm Plain`,
	} {
		t.Run(name, func(t *testing.T) {
			m := newTeam(t, map[string]string{"web": ""})
			ann := m.join("ann", "--depth=1")
			ann.sh(prepare)
			ann.waggle(0, "apply")
			fixture.AssertLacks(t, ann.waggle(2, "rollback", "--on", "wbe"), "last commit")
			ann.sh("echo '<<<<<<< HEAD' >>" + name)
			var hint []string
			for _, command := range [][]string{{"status", "--quick"}, {"ssh", "web"}, {"rollback"}} {
				output := ann.waggle(2, command...)
				if hint = regexp.MustCompile(`to read its last commit, (?:run (.*), and then )?add (-f .*)`).FindStringSubmatch(output); hint == nil {
					t.Fatalf("there is no hint in:\n%s", output)
				}
			}
			ann.sh(hint[1] + "\n" + m.WagglePath() + " rollback " + hint[2])
			m.assertVersions("web=0")
		})
	}
}
