package boots

import (
	"fmt"
	"syscall"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// newKeyedRouter starts a router that has the key "old" on its disk, and is about to get a new kernel with the key "new".
func newKeyedRouter(t *testing.T, uploadAt, more string) (*fixture.Fleet, *lab.Host) {
	const key = protected + `keys.vpn = { text = %q; destDir = "/var/lib/vpn"; uploadAt = %q; };`
	f, h := newRouter(t, lab.Spec{}, fmt.Sprintf(key, "old", uploadAt))
	f.Apply(0, "keys")
	f.Declare("router", fmt.Sprintf(key, "new", uploadAt)+more)
	f.ClearEvents()
	return f, h
}

func assertKey(t *testing.T, h *lab.Host, when, want string) {
	t.Helper()
	fixture.AssertEqual(t, "the key "+when, h.ReadFile("/var/lib/vpn/vpn"), want)
}

func assertOnlyKey(t *testing.T, h *lab.Host, want string) {
	t.Helper()
	fixture.AssertEqual(t, "the folder of the key, and the key", h.Sh("cd /var/lib/vpn; ls -A; cat vpn"), "vpn\n"+want)
}

func TestAKernelThatFailsLeavesTheEarlierKey(t *testing.T) {
	f, h := newKeyedRouter(t, "pre-activation", "")
	h.BreakBoot("2", lab.Panics)
	away := f.Gate()
	h.OnReboot(lab.Reboot{Until: away, Once: true})
	p := f.StartApply("--reboot")
	f.Await(h.Did(lab.RebootRequested))
	p.SignalGroup(syscall.SIGKILL)
	p.Wait()
	away.Open()
	h.AwaitBoot()
	fixture.AssertEqual(t, "the system", h.Running(), h.Initial)
	assertKey(t, h, "without a deployer", "old")

	run := f.Apply(1, "--reboot").Ends(fixture.Statuses{"router": "rolled-back"})
	fixture.AssertLacks(t, run.Output(), "does not come back")
	assertOnlyKey(t, h, "old")
	h.BreakBoot("", "")
	f.Apply(0, "--reboot")
	assertOnlyKey(t, h, "new")
	assertNoTraces(t, h)
}

func TestATrialBootStartsWithTheNewKeyAndEndsWithTheEarlierOne(t *testing.T) {
	f, h := newKeyedRouter(t, "pre-activation", "")
	h.BreakBoot("2", lab.StaysOffline)
	p := f.StartApply("--reboot")
	h.AwaitBoot()
	assertKey(t, h, "before any login", "new")
	away := f.Gate()
	h.OnReboot(lab.Reboot{Until: away})
	h.ExpireTimer()
	assertKey(t, h, "before the old system boots", "old")
	away.Open()
	f.Finish(p, 1).Ends(fixture.Statuses{"router": "rolled-back"})
	assertOnlyKey(t, h, "old")
}

func TestTheDeadlineTakesBackAKeyThatCameAfterTheBoot(t *testing.T) {
	f, h := newKeyedRouter(t, "post-activation", fixture.Checks("lab-note check"))
	check := f.Hold(func(e lab.Event) bool { return e.Text == "check" && h.Running() != h.Initial })
	p := f.StartApply("--reboot")
	check.Await(1)
	assertKey(t, h, "during the checks", "new")
	p.SignalGroup(syscall.SIGKILL)
	p.Wait()
	f.ClearEvents()
	h.ExpireTimer()
	h.AwaitBoot()
	assertOnlyKey(t, h, "old")
}
