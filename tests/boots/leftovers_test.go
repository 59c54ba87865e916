package boots

import (
	"strings"
	"syscall"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// moments are those at which the deployer dies. Each is held by an event of the router.
var moments = map[string]func(e lab.Event, h *lab.Host) bool{
	"arming":     func(e lab.Event, _ *lab.Host) bool { return e.Kind == lab.ActivationStarted },
	"rebooting":  func(e lab.Event, _ *lab.Host) bool { return e.Kind == lab.RebootRequested },
	"checking":   func(e lab.Event, h *lab.Host) bool { return e.Text == "check" && h.Running() != h.Initial },
	"confirming": func(e lab.Event, h *lab.Host) bool { return e.Kind == lab.ActivationStarted && e.System != h.Initial },
}

// dieWhile starts a router's trial boot by that command, and kills the deployer. It returns once the router is at rest.
func dieWhile(t *testing.T, moment string, command ...string) (*fixture.Fleet, *lab.Host) {
	f, h := newRouter(t, lab.Spec{}, protected+fixture.Checks("lab-note check"))
	if command[0] == "reboot" {
		f.Apply(0, "boot")
		f.ClearEvents()
	}
	gate := f.Hold(func(e lab.Event) bool { return moments[moment](e, h) })
	p := f.Deployer.Start(lab.Cmd{Args: append([]string{f.WagglePath()}, command...)})
	gate.Await(1)
	p.SignalGroup(syscall.SIGKILL)
	p.Wait()
	gate.Open()
	if moment == "rebooting" {
		h.AwaitBoot()
	}
	h.DropConnections()
	h.Sh(`while pgrep -f '/nix/var/[w]aggle/.' || ! flock -n /run/waggle.lock true; do sleep 0.2; done`)
	f.ClearEvents()
	return f, h
}

func fallBack(t *testing.T, h *lab.Host) {
	t.Helper()
	fixture.AssertEqual(t, "the timer reboots it", h.ExpireTimer(), true)
	h.AwaitBoot()
	fixture.AssertEqual(t, "what it runs and boots", h.Running()+h.BootDefault(), h.Initial+h.Initial)
}

func status(f *fixture.Fleet) string { return f.Deployer.Waggle("status").Expect(0).Stdout }

func TestTheDeployerDiesBeforeItConfirms(t *testing.T) {
	t.Parallel()
	for _, moment := range []string{"rebooting", "checking"} {
		t.Run(moment, func(t *testing.T) {
			f, h := dieWhile(t, moment, "apply", "--reboot")
			fixture.AssertContains(t, status(f), "is not confirmed, so the node falls back")
			fallBack(t, h)
			fixture.AssertContains(t, status(f), "was not confirmed, and the node has fallen back", "1 needs attention")
			f.Apply(0, "--reboot-if-needed").Says("was not confirmed, and the node has fallen back")
			f.AssertDeployed(h)
			assertNoTraces(t, h)
		})
	}
}

func TestTheDeployerDiesWhileItConfirms(t *testing.T) {
	f, h := dieWhile(t, "confirming", "apply", "--reboot")
	fixture.AssertEqual(t, "the timer reboots it", h.ExpireTimer(), false)
	f.AssertDeployed(h)
	assertNoTraces(t, h)
	f.Apply(0, "--reboot-if-needed")
	f.AssertNone(h.Did(lab.RebootRequested))
}

func TestTheNextRunConfirmsATrialBoot(t *testing.T) {
	t.Parallel()
	for _, command := range [][]string{{"apply", "--reboot"}, {"reboot"}} {
		t.Run(command[0], func(t *testing.T) {
			f, h := dieWhile(t, "checking", command...)
			fixture.AssertContains(t, f.Deployer.Waggle(command...).Expect(0).Output(), "trial boot confirmed")
			f.AssertOrder(fixture.Noted("check"), h.Did(lab.ActivationStarted))
			f.AssertNone(h.Did(lab.RebootRequested))
			fixture.AssertEqual(t, "the timer reboots it", h.ExpireTimer(), false)
			f.AssertDeployed(h)
			assertNoTraces(t, h)
		})
	}
}

func TestAnyChangeClearsWhatATrialBootHasLeft(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ moment, command string }{
		{"arming", "rollback"}, {"arming", "apply test"}, {"arming", "reboot"}, {"checking", "rollback"}, {"checking", "apply test"}, {"fallen", "rollback"}, {"fallen", "reboot --if-needed"},
	} {
		t.Run(c.moment+" "+c.command, func(t *testing.T) {
			f, h := dieWhile(t, strings.Replace(c.moment, "fallen", "checking", 1), "apply", "--reboot")
			if c.moment == "fallen" {
				fallBack(t, h)
			}
			f.Deployer.Waggle(strings.Fields(c.command)...).Expect(0)
			fixture.AssertEqual(t, "the timer reboots it", h.ExpireTimer(), false)
			fixture.AssertEqual(t, "it runs the new system", h.Running() != h.Initial, c.command == "apply test")
			h.PowerOn()
			assertAsAtFirst(t, h)
		})
	}
}

// The default is the old system by then, but a reboot that ended there would release the node's dependents.
func TestARebootTriesAStagedSystemAgain(t *testing.T) {
	t.Parallel()
	for _, moment := range []string{"arming", "checking"} {
		t.Run(moment, func(t *testing.T) {
			f, h := dieWhile(t, moment, "reboot")
			if moment == "checking" {
				fallBack(t, h)
			}
			f.Deployer.Waggle("reboot", "--if-needed").Expect(0)
			f.AssertDeployed(h)
			assertNoTraces(t, h)
		})
	}
}
