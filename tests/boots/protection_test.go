package boots

import (
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestThePlanSaysWhatProtectsAReboot(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spec       lab.Spec
		system     lab.System
		flag, line string
	}{
		"all":         {line: "protected: unless confirmed within 780 s, it returns to generation 1"},
		"old systemd": {system: lab.System{Systemd: "255.9"}, line: "partly protected: it returns to generation 1 after a crash or a power cycle; there is no timer before systemd 256"},
		"Secure Boot": {spec: lab.Spec{SecureBoot: true}, line: "there is no timer under Secure Boot"},
		"parameters":  {system: lab.System{KernelParams: strings.Repeat("quiet ", 200)}, line: "there is no timer for lack of room among its kernel parameters"},
		"loader":      {spec: lab.Spec{System: lab.System{OtherLoader: true}}, system: lab.System{OtherLoader: true}, line: "not protected: its boot loader is not"},
		"reinstall":   {flag: "--install-bootloader", line: "not protected: its boot loader is installed anew"},
		"room": {
			spec: lab.Spec{System: lab.System{KernelSize: 1200}}, system: lab.System{Kernel: "6.12", KernelSize: 1200, ConfigurationLimit: 1},
			line: "not protected: /boot has no room for both systems: it needs 1.2 MiB, and has",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, h := newRouter(t, c.spec, protected+fixture.Hook("after", "target", "true"))
			f.SetSystem(c.system)
			flags := strings.Fields("--reboot " + c.flag)
			fixture.AssertContains(t, f.Deployer.Waggle(append([]string{"plan"}, flags...)...).Expect(0).Stdout, c.line)
			fixture.AssertContains(t, f.Deployer.Run("sh", f.Compile(flags...), "--dry-run").Expect(0).Stdout, c.line)
			_, summary, _ := strings.Cut(f.Apply(0, flags...).Stdout, "\nSummary")
			fixture.AssertEqual(t, "there is just one warning", strings.Count(summary, "warning: ") == 1, name != "all")
			f.AssertDeployed(h)
			assertNoTraces(t, h)
		})
	}
}

func TestNoTimerIsArmedWhereNoneIsClaimed(t *testing.T) {
	f, h := newRouter(t, lab.Spec{SecureBoot: true}, protected)
	h.BreakBoot("2", lab.StaysOffline)
	p := f.StartApply("--reboot")
	h.AwaitBoot()
	fixture.AssertEqual(t, "a timer reboots it", h.ExpireTimer(), false)
	h.PowerOn()
	f.Finish(p, 1).Ends(fixture.Statuses{"router": "rolled-back"})
	assertAsAtFirst(t, h)
}

func TestThePlanNotesAJumpHostWithoutRollback(t *testing.T) {
	f, h := newRouter(t, lab.Spec{}, "")
	f.Add(lab.Spec{Name: "web", Behind: h}, `jumpHost = "router";`)
	const note = "not protected, though it is a jump host: deployment.rollback.enable is off"
	fixture.AssertContains(t, f.Deployer.Waggle("plan", "--reboot", "--on", "router").Expect(0).Stdout, note)
	plan := f.Deployer.Waggle("plan", "--reboot").Expect(0).Stdout
	fixture.AssertContains(t, plan, note, "not protected: deployment.rollback.enable is off")
}

func TestAPlanThatPromisedATrialBootHoldsToIt(t *testing.T) {
	f, h := newRouter(t, lab.Spec{}, protected)
	f.Deployer.Waggle("plan", "--reboot", "-o", "/tmp/plan.json").Expect(0)
	h.PinBootDefault()
	fixture.AssertContains(t, f.Deployer.Waggle("apply", "--plan", "/tmp/plan.json").Expect(2).Output(), "expected a trial boot", "LoaderEntryDefault")
	f.AssertUntouched(h)
}
