package record

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestALimitHoldsWhenTheJumpHostRebootsUnderALock(t *testing.T) {
	f := fixture.New(t)
	jump := f.Host(lab.Spec{Name: "jump"})
	const options = member + `jumpHost = "jump";`
	first := f.Add(lab.Spec{Name: "etcd-1", Behind: jump}, options+fixture.Hook("before", "deployer", "lab-note drain etcd-1; "+pause)+undrains)
	second := f.Add(lab.Spec{Name: "etcd-2", Behind: jump}, options+drains)
	activation := f.Gate()
	second.OnActivate(lab.Activation{Gate: activation})

	a := f.Deployer.StartWaggle("apply", "--on", "etcd-1")
	f.Await(fixture.Noted("paused"))
	jump.Sh("reboot")
	jump.AwaitBoot()
	b := f.Deployer.StartWaggle("apply", "--on", "etcd-2")
	f.Eventually("B has ended or activates", func() bool { return b.Ended() || activation.Arrivals() > 0 })
	proceed(f)
	f.Eventually("A has ended or activates", func() bool { return a.Ended() || f.Events().Count(first.Did(lab.ActivationStarted)) > 0 })
	activation.Open()

	for h, run := range map[*lab.Host]*lab.Process{first: a, second: b} {
		if run.Wait().Exit == 0 {
			f.AssertDeployed(h)
		}
	}
	fixture.AssertEqual(t, "the most activations at once", f.Events().MostAtOnce(), 1)
	assertDrainedInTurn(t, f)
}

func TestAPlanThatLostItsLockToAnotherDeployIsStale(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", fixture.Hook("before", "deployer", pause))
	f.Deployer.Waggle("plan", "-o", "/tmp/plan.json").Expect(0)
	a := f.StartApply("--plan", "/tmp/plan.json")
	f.Await(fixture.Noted("paused"))
	a.SignalGroup(syscall.SIGSTOP)
	// This frees the lock as 40 seconds of silence would.
	h.DropConnections()

	f.Declare("web", "")
	f.SetSystem(lab.System{Version: "hotfix"})
	f.Deployer.Waggle("apply").Expect(0)
	proceed(f)
	a.SignalGroup(syscall.SIGCONT)

	a.Wait()
	f.AssertDeployed(h)
	f.AssertCount(1, h.Did(lab.ActivationStarted))
	f.Finish(a, 1).Says("stale")
}

func TestANodeCountsAsChangingAcrossItsReboot(t *testing.T) {
	f := fixture.New(t)
	first, second := startPair(f, "")
	// It answers again and nobody holds its lock, but its deploy has yet to see it.
	a := suspendOverReboot(f, first)
	f.Deployer.Waggle("apply", "--on", "etcd-2").Expect(1)
	f.AssertUntouched(second)

	a.SignalGroup(syscall.SIGCONT)
	f.Finish(a, 0)
	f.Apply(0, "--on", "etcd-2")
	f.AssertDeployed(first, second)
}

func TestUnderAnothersLockAKeyIsRestoredButNotReplaced(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	h := f.Node("web", keyed+fixture.Hook("before", "deployer", pause))
	d.WriteFile(tokenSource, "old")
	holder := f.StartApply()
	f.Await(fixture.Noted("paused"))

	d.Waggle("upload-keys").Expect(0)
	fixture.AssertEqual(t, "the key that was missing", h.ReadFile(tokenPath), "old")
	d.WriteFile(tokenSource, "new")
	d.Waggle("upload-keys").Expect(1)
	fixture.AssertEqual(t, "the key that was there", h.ReadFile(tokenPath), "old")
	proceed(f)
	f.Finish(holder, 0)
}

func TestNothingIsActivatedAfterTheLockWasLostInAWaitForNix(t *testing.T) {
	t.Parallel()
	for name, endSession := range map[string]func(*lab.Process, *lab.Host){
		"the link is dropped": func(run *lab.Process, h *lab.Host) {
			run.SignalGroup(syscall.SIGKILL)
			h.DropConnections()
		},
		"its shell is not yet reaped": func(run *lab.Process, h *lab.Host) {
			h.Sh(`read -r _ shell </run/waggle.lock; kill -STOP $(ps -o ppid= -p "$shell"); kill -TERM "$shell"`)
			run.SignalGroup(syscall.SIGKILL)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			h := f.Node("web", "")
			runs := func(program string) bool { return strings.Contains(strings.Join(h.Processes(), "\n"), program) }
			holder := h.Start(lab.Cmd{Args: []string{"flock", "-F", "/nix/var/nix/profiles/system.lock", "sh", "-c", "echo held; exec sleep 600"}})
			holder.AwaitOutput("held")
			run := f.StartApply()
			f.Eventually("nix-env waits", func() bool { return runs("nix-env") })
			h.Run("flock", "-n", "/run/waggle.lock", "true").Expect(1)
			endSession(run, h)
			h.Sh("flock /run/waggle.lock true")
			holder.Signal(syscall.SIGKILL)

			f.Eventually("the request has ended", func() bool { return !runs("nix-env") && !runs("/bin/sh") })
			f.AssertNone(h.Did(lab.ActivationStarted))
			h.DropConnections()
			f.Apply(0)
			f.AssertDeployed(h)
		})
	}
}

func TestEarlyKeysGoBackWhenTheProfileCannotBeSet(t *testing.T) {
	f := fixture.New(t)
	const options = `rollback.enable = true; keys.token.text = %q;`
	h := f.Node("web", fmt.Sprintf(options, "old"))
	f.Apply(0)
	f.Declare("web", fmt.Sprintf(options, "new"))
	f.SetSystem(lab.System{Version: "2"})
	h.JamProfile()
	f.ClearEvents()

	run := f.Apply(1).Ends(fixture.Statuses{"web": "failed"}).Stops("web", "profile")
	fixture.AssertEqual(t, "whether an activation is listed", slices.Contains(run.Nodes["web"].Steps, "activate"), false)
	f.AssertNone(h.Did(lab.ActivationStarted))
	fixture.AssertEqual(t, "the key", h.ReadFile("/run/keys/token"), "old")
}
