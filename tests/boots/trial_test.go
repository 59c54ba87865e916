package boots

import (
	"fmt"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

const (
	protected   = "rollback.enable = true; "
	generations = "cd /nix/var/nix/profiles; echo system-*-link"
)

var newKernel = lab.System{Version: "2", Kernel: "6.12"}

// newRouter starts a fleet whose router is about to get a new kernel.
func newRouter(t *testing.T, spec lab.Spec, deployment string) (*fixture.Fleet, *lab.Host) {
	f := fixture.New(t)
	spec.Name = "router"
	h := f.Add(spec, deployment)
	f.SetSystem(newKernel)
	return f, h
}

func assertNoTraces(t *testing.T, h *lab.Host) {
	t.Helper()
	fixture.AssertEqual(t, "the traces of a trial boot", strings.Join(h.BootTraces(), " ")+h.Sh("ls /nix/var/waggle/v2 | grep ^trial || :"), "")
}

// assertAsAtFirst wants the host as no deploy had touched it, even after a power cycle.
func assertAsAtFirst(t *testing.T, h *lab.Host) {
	t.Helper()
	fixture.AssertOn(t, h, h.Initial)
	assertNoTraces(t, h)
	fixture.AssertEqual(t, "the systems of its generations", h.Sh("readlink /nix/var/nix/profiles/system-*-link | uniq"), h.Initial)
	h.PowerOn()
	fixture.AssertOn(t, h, h.Initial)
}

// awaitOffline waits for a boot without sshd, and has its deadline come.
func awaitOffline(t *testing.T, f *fixture.Fleet, h *lab.Host) {
	t.Helper()
	h.AwaitBoot()
	f.ClearEvents()
	fixture.AssertEqual(t, "the timer reboots it", h.ExpireTimer(), true)
}

func TestATrialBootThatGoesWell(t *testing.T) {
	t.Parallel()
	for name, spec := range map[string]lab.Spec{
		"EFI variables": {}, "none": {NoEFIVariables: true}, "a limit of one": {System: lab.System{ConfigurationLimit: 1}}, "sudo": {User: "admin"},
	} {
		t.Run(name, func(t *testing.T) {
			f, h := newRouter(t, spec, protected+`keys.token.text = "x"; `+fixture.Checks("lab-note check")+map[string]string{"sudo": `targetUser = "admin";`}[name])
			check := f.Hold(func(e lab.Event) bool { return e.Text == "check" && h.Running() != h.Initial })
			p := f.StartApply("--reboot-if-needed")
			check.Await(1)
			fixture.AssertEqual(t, "the default and the profile during the checks", h.BootDefault()+h.Profile(), h.Initial+h.Initial)
			fixture.AssertEqual(t, "the key by then", h.Sh("cat /run/keys/token"), "x")
			check.Open()
			f.Finish(p, 0).Ends(fixture.Statuses{"router": "done"})
			f.AssertDeployed(h)
			assertNoTraces(t, h)
			fixture.AssertEqual(t, "the timer reboots it", h.ExpireTimer(), false)
			f.Apply(0, "--reboot-if-needed").Ends(fixture.Statuses{"router": "unchanged"})
			h.PowerOn()
			f.AssertDeployed(h)
		})
	}
}

func TestATrialBootThatFails(t *testing.T) {
	t.Parallel()
	for _, noVariables := range []bool{false, true} {
		for _, fault := range []lab.BootFault{lab.Panics, lab.StaysOffline, "fails a check"} {
			t.Run(fmt.Sprint(fault, " ", noVariables), func(t *testing.T) {
				f, h := newRouter(t, lab.Spec{NoEFIVariables: noVariables, System: lab.System{ConfigurationLimit: 1}},
					protected+`healthTimeout = 1; keys.token.text = "x"; `+fixture.Checks("grep -qx 0 /run/current-system/nixos-version"))
				web := f.Add(lab.Spec{Name: "web", Behind: h}, `jumpHost = "router";`)
				cause := "did not pass within 1 s"
				if fault != "fails a check" {
					h.BreakBoot("2", fault)
					cause = "the new system has not come up in its trial boot"
				}
				if fault == lab.Panics {
					cause += ": the machine was back before the trial's deadline"
				}
				for _, warning := range []string{"", "this very system failed here in run "} {
					f.ClearEvents()
					p := f.StartApply("--reboot")
					if fault == lab.StaysOffline {
						awaitOffline(t, f, h)
					}
					f.Finish(p, 1).Ends(fixture.Statuses{"router": "rolled-back", "web": "skipped"}).Says(warning, cause, "it is back on its earlier system, and its next boot is as before")
					fixture.AssertEqual(t, "the key", h.Sh("cat /run/keys/token"), "x")
					assertAsAtFirst(t, h)
				}
				f.AssertUntouched(web)
			})
		}
	}
}

func TestTheDeadlineComesByItself(t *testing.T) {
	f, h := newRouter(t, lab.Spec{}, "rollback = { enable = true; timeout = 1; }; rebootTimeout = 20; healthTimeout = 1; "+fixture.Hook("duringReboot", "deployer", "lab-note unlock"))
	h.BreakBoot("2", lab.StaysOffline)
	first, second := f.Gate(), f.Gate()
	h.OnReboot(lab.Reboot{Until: first})
	p := f.StartApply("--reboot")
	f.Await(fixture.Noted("unlock"))
	h.OnReboot(lab.Reboot{Until: second})
	first.Open()
	f.Eventually("the hook to run for the second boot", func() bool { return f.Events().Count(fixture.Noted("unlock")) == 2 })
	second.Open()
	f.Finish(p, 1).Ends(fixture.Statuses{"router": "rolled-back"}).Says("unless it is confirmed within 22 s")
	fixture.AssertEqual(t, "the runs of the hook", f.Events().Count(fixture.Noted("unlock")), 2)
	assertAsAtFirst(t, h)
}

func TestTheDeadlineComesDuringTheChecks(t *testing.T) {
	f, h := newRouter(t, lab.Spec{}, protected+fixture.Checks("lab-note check"))
	check := f.Hold(func(e lab.Event) bool { return e.Text == "check" && h.Running() != h.Initial })
	p := f.StartApply("--reboot")
	check.Await(1)
	f.ClearEvents()
	h.ExpireTimer()
	h.AwaitBoot()
	check.Open()
	f.Finish(p, 1).Ends(fixture.Statuses{"router": "rolled-back"}).Says("its trial boot has ended before it was confirmed")
	f.AssertNone(h.Did(lab.RebootRequested))
	assertAsAtFirst(t, h)
}

func TestTheLinkIsLostDuringTheChecks(t *testing.T) {
	f, h := newRouter(t, lab.Spec{}, protected+"healthTimeout = 1; "+fixture.Checks("lab-note check"))
	check := f.Hold(func(e lab.Event) bool { return e.Text == "check" && h.Running() != h.Initial })
	p := f.StartApply("--reboot")
	check.Await(1)
	h.StopSSH()
	check.Open()
	p.AwaitOutput("waiting for it to return by itself")
	fixture.AssertEqual(t, "the timer reboots it", h.ExpireTimer(), true)
	f.Finish(p, 1).Ends(fixture.Statuses{"router": "rolled-back"})
	assertAsAtFirst(t, h)
}

func TestTheHintForANodeThatStaysAway(t *testing.T) {
	t.Parallel()
	for deployment, hint := range map[string]string{
		"rollback = { enable = true; timeout = 1; };": "a power cycle boots generation 1, and so does a watchdog if it has one",
		"": "a power cycle boots the new system again; at its console, choose generation 1 in the boot menu",
	} {
		t.Run(deployment, func(t *testing.T) {
			f, h := newRouter(t, lab.Spec{}, deployment+"rebootTimeout = 4; healthTimeout = 1;")
			h.BreakBoot("2", lab.Freezes)
			run := f.Apply(1, "--reboot").Ends(fixture.Statuses{"router": "failed"}).Stops("router", "reboot").Says(hint)
			fixture.AssertEqual(t, "it recommends a rollback", strings.Contains(run.Output(), "rollback --run"), false)
			h.PowerOn()
			fixture.AssertEqual(t, "a power cycle brings it back", h.Running() == h.Initial, deployment != "")
		})
	}
}

func TestEveryRebootIntoAnotherSystemIsATrial(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ before, command string }{
		"after apply boot":     {"boot", "reboot"},
		"if needed after boot": {"boot", "reboot --if-needed"},
		"apply after boot":     {"boot", "apply --reboot-if-needed"},
		"after a switch":       {"switch", "reboot --if-needed"},
		"apply after a switch": {"switch", "apply --reboot-if-needed"},
		"after a test":         {"test", "apply --reboot"},
		"with a switch before": {"push", "apply switch --reboot"},
		"by a saved plan":      {"push", "apply --plan /tmp/plan.json"},
	} {
		t.Run(name, func(t *testing.T) {
			f, h := newRouter(t, lab.Spec{}, protected)
			deploy := func(exit int) string {
				f.Apply(0, c.before)
				f.Deployer.Waggle("plan", "--reboot", "-o", "/tmp/plan.json").Expect(0)
				return f.Deployer.Waggle(strings.Fields(c.command)...).Expect(exit).Output()
			}
			h.BreakBoot("2", lab.Panics)
			fixture.AssertContains(t, deploy(1), "1 rolled-back.")
			assertAsAtFirst(t, h)
			h.BreakBoot("", "")
			deploy(0)
			f.AssertDeployed(h)
			fixture.AssertEqual(t, "the booted system", h.Booted(), h.Running())
			assertNoTraces(t, h)
		})
	}
}

func TestAShippedDeployHasTrialBoots(t *testing.T) {
	f, h := newRouter(t, lab.Spec{}, protected)
	f.Deployer.Waggle("bundle", "--reboot", "-o", "/tmp/bundle").Expect(0)
	h.BreakBoot("2", lab.Panics)
	for _, command := range [][]string{{"sh", f.Compile("--reboot")}, {"/tmp/bundle/deploy"}} {
		fixture.AssertContains(t, f.Deployer.Run(command...).Expect(1).Output(), "the new system has not come up in its trial boot", "first fix or revert it", "1 rolled-back.")
		assertAsAtFirst(t, h)
	}
}

// The system that runs has the new kernel too, and has never booted it.
func TestTheFallbackIsKnownToBoot(t *testing.T) {
	f, h := newRouter(t, lab.Spec{}, protected)
	f.Apply(0)
	pending := h.Running()
	f.SetSystem(lab.System{Version: "3", Kernel: "6.12"})
	h.BreakBoot("3", lab.Panics)
	f.Apply(1, "--reboot").Ends(fixture.Statuses{"router": "rolled-back"})
	fixture.AssertEqual(t, "the booted system", h.Booted(), h.Initial)
	fixture.AssertOn(t, h, pending)
	assertNoTraces(t, h)
}

func TestATrialBootOfASpecialisation(t *testing.T) {
	f, h := newRouter(t, lab.Spec{}, protected)
	f.Deployer.WriteSystemNix()
	f.Deployer.WriteFile("flake.nix", fmt.Sprintf(`{ outputs = _: { nixosConfigurations.router.config = { system.build.toplevel = %s; deployment = { %s }; }; }; }`,
		fixture.Specialised("router", newKernel), protected))
	f.Deployer.Waggle("apply", "--reboot").Expect(0)
	base := h.Running()
	h.BreakBoot("2-gpu", lab.Panics)
	fixture.AssertContains(t, f.Deployer.Waggle("apply", "--reboot", "--specialisation", "gpu").Expect(1).Output(), "1 rolled-back.")
	fixture.AssertOn(t, h, base)
	h.BreakBoot("", "")
	f.Deployer.Waggle("apply", "--reboot", "--specialisation", "gpu").Expect(0)
	fixture.AssertEqual(t, "it runs and boots the specialisation", strings.HasSuffix(h.Running(), "-gpu") && h.BootDefault() == h.Running(), true)
	fixture.AssertEqual(t, "the profile", h.Profile(), base)
	assertNoTraces(t, h)
}

func TestARollbackThatRebootsIsATrial(t *testing.T) {
	f, h := newRouter(t, lab.Spec{}, protected+"healthTimeout = 1; "+fixture.Checks("[ ! -e /var/lib/sick ]"))
	f.Apply(0, "--reboot")
	h.BreakBoot("0", lab.Panics)
	fixture.AssertContains(t, f.Deployer.Waggle("rollback").Expect(1).Output(), "it is back on the system that it was to leave", "1 failed.")
	f.AssertDeployed(h)
	assertNoTraces(t, h)

	t.Log("a failing check does not cancel the way back")
	h.BreakBoot("", "")
	h.WriteFile("/var/lib/sick", "")
	fixture.AssertContains(t, f.Deployer.Waggle("rollback").Expect(1).Output(), "at step health")
	fixture.AssertOn(t, h, h.Initial)
	assertNoTraces(t, h)
}

func TestPreSwitchChecksComeBeforeTheReboot(t *testing.T) {
	f, h := newRouter(t, lab.Spec{System: lab.System{Inhibitors: map[string]string{"dbus": "1"}}}, protected)
	f.SetSystem(lab.System{Inhibitors: map[string]string{"dbus": "2"}, PreSwitchCheck: `lab-note "asked $2"; [ -e /var/lib/allowed ]`})
	f.Apply(1, "--reboot").Stops("router", "arm").Says("the new system's pre-switch checks have failed")
	f.AssertNone(h.Did(lab.RebootRequested))
	assertAsAtFirst(t, h)
	h.WriteFile("/var/lib/allowed", "")
	f.ClearEvents()
	f.Apply(0, "--reboot")
	f.AssertOrder(fixture.Noted("asked boot"), h.Did(lab.RebootRequested))
}

func TestASwitchBeforeATrialBootLeavesTheDefault(t *testing.T) {
	f, h := newRouter(t, lab.Spec{}, protected)
	f.SetSystem(lab.System{Version: "2", PreSwitchCheck: `lab-note "asked $2"`})
	arming := f.Hold(func(e lab.Event) bool { return e.Text == "asked boot" })
	p := f.StartApply("switch", "--reboot")
	arming.Await(1)
	fixture.AssertEqual(t, "what runs", h.Running(), f.Deployer.SystemOf("router"))
	fixture.AssertEqual(t, "the default and the profile", h.BootDefault()+h.Profile(), h.Initial+h.Initial)
	arming.Open()
	f.Finish(p, 0).Says("switched, rebooted")
	f.AssertDeployed(h)
	assertNoTraces(t, h)
	f.Deployer.Waggle("rollback").Expect(0)
	fixture.AssertOn(t, h, h.Initial)
}

func TestASwitchIsTakenBackIfItsTrialBootIsRefused(t *testing.T) {
	f, h := newRouter(t, lab.Spec{}, protected)
	f.SetSystem(lab.System{PreSwitchCheck: `[ "$2" = test ]`})
	f.Apply(1, "switch", "--reboot").Ends(fixture.Statuses{"router": "rolled-back"}).Stops("router", "arm")
	f.AssertNone(h.Did(lab.RebootRequested))
	fixture.AssertOn(t, h, h.Initial)
	assertNoTraces(t, h)
}

func TestAnInstallerThatFailsInATrial(t *testing.T) {
	t.Parallel()
	for step, system := range map[string]string{"arm": "0", "confirm": "2"} {
		t.Run(step, func(t *testing.T) {
			f, h := newRouter(t, lab.Spec{}, protected)
			h.OnActivate(lab.Activation{Script: fmt.Sprintf(`grep -qx %s "$1/nixos-version" && mkdir /var/lib/once 2>/dev/null || exit 0; exit 1`, system)})
			run := f.Apply(1, "--reboot").Ends(fixture.Statuses{"router": "rolled-back"}).Stops("router", step)
			fixture.AssertEqual(t, "the hint names the old installer", strings.Contains(run.Nodes["router"].Hint, "needs the old system's installer"), step == "arm")
			assertAsAtFirst(t, h)
			fixture.AssertEqual(t, "its generations", h.Sh(generations), "system-1-link")
		})
	}
}
