package deploy

import (
	"fmt"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestRequestsShareASession(t *testing.T) {
	f := fixture.New(t)
	const options = `keys.token.text = "sesame"; healthChecks.cmd = [ { cmd = [ "true" ]; description = "all is well"; } ];`
	h := f.Add(lab.Spec{Name: "web", SSHDConfig: "LogLevel VERBOSE"}, options)
	sessions := func() int { return strings.Count(h.SSHLog(), "Starting session") }
	f.Apply(0)
	// The second is the new login's.
	fixture.AssertEqual(t, "the sessions of a switch", sessions(), 2)
	f.Apply(0).Ends(fixture.Statuses{"web": "unchanged"})
	fixture.AssertEqual(t, "the sessions of a run that changes nothing", sessions()-2, 1)
}

func TestOutputIsNeverAnAnswer(t *testing.T) {
	t.Parallel()
	for name, shell := range lab.Shells {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			h := f.Add(lab.Spec{Name: "web", User: "admin"}, `targetUser = "admin";`)
			h.Sh(`echo 'echo the login shell chatters' >~admin/.bashrc`)
			const command = `cat; echo waggle end 0; (sleep 1; printf "afterwards\nunfinished") & exit 3`
			run := f.Deployer.Start(lab.Cmd{Args: shell.Args(f.Compile(), "exec", "--", command)}).Wait().Expect(1)
			fixture.AssertContains(t, run.Output(), "web\twaggle end 0\n", "web\tunfinished\n", "web\tafterwards\n", "the command exited 3")
			fixture.AssertEqual(t, "the chatter is shown", strings.Contains(run.Output(), "chatters"), false)
		})
	}
}

func TestEscalationsThatFailOrHideErrors(t *testing.T) {
	t.Parallel()
	for name, shell := range lab.Shells {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			refusing := f.Add(lab.Spec{Name: "refusing"}, `targetUser = null; privilegeEscalationCommand = [ "sh" "-c" "echo no entry >&2; exit 1" ];`)
			curt := f.Add(lab.Spec{Name: "curt"}, `targetUser = null; privilegeEscalationCommand = [ "sh" "-c" "printf 'no newline' >&2; exit 1" ];`)
			mute := f.Add(lab.Spec{Name: "mute"}, `targetUser = null; privilegeEscalationCommand = [ "sh" "-c" "exec $0 \"$@\" 2>/dev/null" ];`)
			f.Finish(f.StartScript(shell, f.Compile()), 1).
				Ends(fixture.Statuses{"refusing": "failed", "curt": "failed", "mute": "done"}).
				Says("cannot become root: no entry").Says("cannot become root: no newline")
			f.AssertUntouched(refusing)
			f.AssertUntouched(curt)
			f.AssertDeployed(mute)
		})
	}
}

func TestACommandInheritsNothingFromItsSession(t *testing.T) {
	f := fixture.New(t)
	const hook = `[ { on = "target"; command = [ "sh" "-c" "pwd; ls /proc/self/fd | xargs" ]; } ]`
	f.Node("web", "hooks.before = "+hook+";")
	log := f.Apply(0).Stderr
	// The last descriptor is that of the folder being listed.
	fixture.AssertContains(t, log, "web\t/root\nweb\t0 1 2 3\nweb\tupdating the boot loader")
}

func TestALargeKeyReachesALockedNode(t *testing.T) {
	t.Parallel()
	for name, shell := range lab.Shells {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			h := f.Add(lab.Spec{Name: "web", User: "admin"}, `targetUser = "admin"; keys.large.keyFile = "/tmp/large";`)
			f.Deployer.Sh("head -c 300000 /dev/urandom >/tmp/large")
			f.Finish(f.StartScript(shell, f.Compile()), 0)
			fixture.AssertEqual(t, "the key's hash", h.Sh("sha256sum </run/keys/large"), f.Deployer.Sh("sha256sum </tmp/large"))
		})
	}
}

func TestAHopTakesOverOnlyALoginLikeItsOwn(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		router, jump string
		logins       int
	}{
		"the same":       {"", "router", 2},
		"another user":   {"", "jumper@router", 3},
		"another option": {`sshOptions = [ "-o" "ForwardAgent=yes" ];`, "router", 3},
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			router := f.Add(lab.Spec{Name: "router", User: "jumper"}, c.router)
			jump := fmt.Sprintf(`sshOptions = [ "-J" %q ];`, c.jump)
			web, db := f.Add(lab.Spec{Name: "web", Behind: router}, jump), f.Add(lab.Spec{Name: "db", Behind: router}, jump)
			for _, flags := range [][]string{nil, {"--reboot"}} {
				f.ClearEvents()
				f.Apply(0, flags...)
				f.AssertDeployed(router, web, db)
				fixture.AssertEqual(t, "the router's logins", router.Logins(), c.logins)
			}
		})
	}
}

func TestAHopsLoginOutlivesTheJobThatBeganIt(t *testing.T) {
	f := fixture.New(t)
	bastion := f.Host(lab.Spec{Name: "bastion"})
	for _, name := range []string{"web", "db", "cache"} {
		f.Add(lab.Spec{Name: name, Behind: bastion}, `jumpHost = "bastion";`)
	}
	// The first login kills the job that is making it, from the worker down.
	f.Deployer.WriteFile("/tmp/proxy", `if mkdir /tmp/once 2>/dev/null; then
		sleep 1
		set -- "$PPID"
		while [ "$1" != "$(cat /tmp/script)" ]; do set -- $(ps -o ppid= -p "$1") "$@"; done
		shift 2
		kill -KILL "$@"
	else
		exec busybox nc bastion 22
	fi`)
	f.Deployer.WriteFile("/root/.ssh/config", "Host bastion\n  ProxyCommand sh /tmp/proxy\n")
	run := f.Finish(f.Deployer.Start(lab.Cmd{Args: []string{"sh", "-c", `echo $$ >/tmp/script; exec "$0" --report "$1"`, f.Compile(), fixture.ReportFile}}), 1)
	counts := map[string]int{}
	for _, node := range run.Nodes {
		counts[node.Status]++
	}
	fixture.AssertEqual(t, "the statuses", fmt.Sprint(counts), "map[done:2 unknown:1]")
	fixture.AssertEqual(t, "the bastion's logins", bastion.Logins(), 1)
}
