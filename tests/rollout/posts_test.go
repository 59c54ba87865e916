package rollout

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func startMembers(f *fixture.Fleet, count, limit int) (members []*lab.Host) {
	for i := range count {
		options := fmt.Sprintf(`tags = [ "db" ]; maxUnavailable."@db" = %d; healthTimeout = 1;`, limit)
		members = append(members, f.Node(fmt.Sprint("db-", i), options+check("! test -e /tmp/ill")))
	}
	return members
}

func TestAMemberIsLoggedInToOnceForAllLooks(t *testing.T) {
	f := fixture.New(t)
	members := startMembers(f, 5, 2)
	for _, c := range []struct {
		shell  string
		args   []string
		logins int
	}{
		{"dash", []string{"switch"}, 3},
		{"mksh", []string{"exec", "--rolling", "--", "true"}, 2},
		{"bash", []string{"exec", "--rolling", "--", "true"}, 2},
		{"busybox", []string{"exec", "--rolling", "--", "true"}, 2},
	} {
		f.ClearEvents()
		shells := strings.Count(members[0].SSHLog(), "Starting session")
		f.Deployer.Start(lab.Cmd{Args: slices.Concat(lab.Shells[c.shell], []string{f.Compile()}, c.args)}).Wait().Expect(0)
		for _, h := range members {
			if h.Logins() > c.logins {
				t.Errorf("%s under %s: %d logins to %s, want at most %d", c.args[0], c.shell, h.Logins(), h.Name, c.logins)
			}
		}
		if shells = strings.Count(members[0].SSHLog(), "Starting session") - shells; shells > c.logins {
			t.Errorf("%s under %s: %d shells on %s, want at most %d", c.args[0], c.shell, shells, members[0].Name, c.logins)
		}
	}
}

func TestAnOpenShellGivesFreshAnswers(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		meanwhile func(*lab.Host)
		says      string
	}{
		"it falls ill":      {func(h *lab.Host) { h.WriteFile("/tmp/ill", "") }, "db-2 fails the health check"},
		"it is powered off": {(*lab.Host).PowerOff, "db-2 is unreachable"},
		"it drops the link": {(*lab.Host).DropConnections, ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			members, gate := startMembers(f, 3, 1), f.Gate()
			members[0].OnActivate(lab.Activation{Gate: gate})
			run := f.StartApply("--on", "db-0,db-1")
			gate.Await(1)
			c.meanwhile(members[2])
			gate.Open()
			if c.says == "" {
				f.Finish(run, 0).Ends(fixture.Statuses{"db-0": "done", "db-1": "done"})
				return
			}
			f.Finish(run, 1).Ends(fixture.Statuses{"db-0": "done", "db-1": "skipped"}).Says(c.says)
			f.AssertUntouched(members[1])
		})
	}
}

func TestOpenShellsEndWithAKilledScript(t *testing.T) {
	f := fixture.New(t)
	members, gate := startMembers(f, 2, 1), f.Gate()
	members[0].OnActivate(lab.Activation{Gate: gate})
	hasShell := func() bool {
		return slices.ContainsFunc(members[1].Processes(), func(line string) bool { return strings.HasSuffix(line, "/bin/sh") })
	}
	run := f.StartScript(lab.Shells["dash"], f.Compile(), "--on", "db-0")
	gate.Await(1)
	fixture.AssertEqual(t, "the other member has a shell open", hasShell(), true)
	run.Signal(syscall.SIGKILL)
	f.Eventually("that shell has ended", func() bool { return !hasShell() })
	gate.Open()
}
