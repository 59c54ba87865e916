package rollout

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

const (
	// onOldSystem passes only on a host's initial system.
	onOldSystem = `test "$(cat /run/current-system/nixos-version)" = 0`
	// lockOut has every system but the initial one refuse new logins.
	lockOut = `cd /etc/ssh; case $1 in *-initial-0) mv authorized_keys.off authorized_keys ;; *) mv authorized_keys authorized_keys.off ;; esac`
)

func TestANodeReturnsByItself(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		options    string
		activation lab.Activation
		args       []string
	}{
		"failed activation":      {activation: lab.Activation{Exit: 2, Once: true}},
		"failed boot loader":     {activation: lab.Activation{Exit: 1, Early: true, Once: true}, args: []string{"--reboot"}},
		"failed check":           {options: check(onOldSystem)},
		"failed check, test":     {options: check(onOldSystem), args: []string{"test"}},
		"failed check, rebooted": {options: check(onOldSystem), args: []string{"--reboot"}},
		"lock-out":               {options: "rollback.timeout = 2;", activation: lab.Activation{Script: lockOut, SSH: lab.SSHDropped}},
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			h := f.Node("router", "rollback.enable = true; healthTimeout = 1;"+c.options)
			f.Declare("web", `dependsOn = [ "router" ];`)
			h.OnActivate(c.activation)
			f.Apply(1, c.args...).Ends(fixture.Statuses{"router": "rolled-back", "web": "skipped"})
			fixture.AssertOn(t, h, h.Initial)
			fixture.AssertEqual(t, "the booted system", h.Booted(), h.Initial)
		})
	}
}

func TestRollbackNeedsNoDeployer(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("router", "rollback = { enable = true; timeout = 1; };")
	gate := f.Gate()
	h.OnActivate(lab.Activation{Gate: gate, Once: true})
	run := f.StartApply()
	gate.Await(1)
	run.SignalGroup(syscall.SIGKILL)
	run.Wait()
	gate.Open()
	f.Await(lab.Event{Kind: lab.ActivationEnded, System: h.Initial})
	fixture.AssertOn(t, h, h.Initial)
}

func TestASlowActivationIsNotUndone(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("db", "rollback = { enable = true; timeout = 3000; };"+check("true"))
	isCounting := func() bool {
		return slices.ContainsFunc(h.Processes(), func(line string) bool { return strings.HasSuffix(line, "sleep 3000") })
	}
	gate := f.Gate()
	h.OnActivate(lab.Activation{Gate: gate})
	run := f.StartApply()
	gate.Await(1)
	fixture.AssertEqual(t, "the node counts down during its activation", isCounting(), false)
	h.StopSSH()
	gate.Open()
	f.Eventually("the node counts down its whole timeout", isCounting)
	h.StartSSH()
	f.Finish(run, 0)
	f.Eventually("the node has stopped waiting", func() bool { return h.Sh("find /nix/var/waggle -name ended") != "" })
	f.AssertCount(1, h.Did(lab.ActivationStarted))
	f.AssertDeployed(h)
}

func TestRollingBackARun(t *testing.T) {
	f := fixture.New(t)
	db, web, same := f.Node("db", ""), f.Node("web", `dependsOn = [ "db" ];`), f.Node("same", "")
	f.Apply(0, "--on", "same")
	f.Apply(0)
	f.Deployer.Sh(`cp "$1" /tmp/run.json`, fixture.ReportFile)
	f.ClearEvents()
	f.SetSystem(lab.System{Broken: true})
	f.Apply(0, "--rollback", "/tmp/run.json").Ends(fixture.Statuses{"db": "done", "web": "done"})
	f.AssertOrder(web.Did(lab.ActivationEnded), db.Did(lab.LoggedIn))
	f.AssertNone(same.Anything())
	fixture.AssertOn(t, db, db.Initial)
	fixture.AssertOn(t, web, web.Initial)

	f.SetSystem(lab.System{Version: "later"})
	f.Apply(0, "--on", "web")
	f.Apply(1, "--rollback", "/tmp/run.json").Says("it has been given another system since that run")
	f.AssertDeployed(web)
}
