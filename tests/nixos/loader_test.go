package nixos

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

const doNotReboot = "do not reboot this node: "

// tooLarge gives a system that does not fit in /boot, which only its installer finds out.
func tooLarge(limit int) lab.System {
	return lab.System{Version: "large", Kernel: "6.12", SecretsSize: lab.BootSize, ConfigurationLimit: limit}
}

// beforeTooLarge starts a fleet whose host web is about to get such a system.
func beforeTooLarge(t *testing.T, deployment string, limit int) (*fixture.Fleet, *lab.Host) {
	f := fixture.New(t)
	h := f.Add(lab.Spec{Name: "web", System: lab.System{ConfigurationLimit: limit}}, deployment)
	f.SetSystem(tooLarge(limit))
	return f, h
}

func assertFirstGenerationOnly(t *testing.T, h *lab.Host) {
	t.Helper()
	fixture.AssertOn(t, h, h.Initial)
	fixture.AssertEqual(t, "the profile", h.Sh(listProfiles), "system-1-link\nsystem-1-link")
}

func assertWarnsFirst(t *testing.T, run fixture.Run, why string) {
	t.Helper()
	if cause := run.Nodes["web"].Cause; !strings.HasPrefix(cause, doNotReboot) || !strings.Contains(cause, why) {
		t.Errorf("the cause should start with %q and hold %q, but is: %s", doNotReboot, why, cause)
	}
}

func TestAKernelThatDoesNotFit(t *testing.T) {
	t.Parallel()
	const rollback = "rollback.enable = true;"
	for _, c := range []struct {
		limit            int
		deployment, args string
		status           string
	}{
		{1, "", "switch", "failed"},
		{2, rollback, "switch", "rolled-back"},
		{0, "", "boot", "failed"},
		{1, rollback, "--reboot", "rolled-back"},
		{1, "", "--install-bootloader", "failed"},
	} {
		t.Run(fmt.Sprint(c.limit, " ", c.args), func(t *testing.T) {
			f, h := beforeTooLarge(t, c.deployment, c.limit)
			for range 2 {
				f.Apply(1, c.args).Ends(fixture.Statuses{"web": c.status}).Says("(Failed to install bootloader)", "as before")
				assertFirstGenerationOnly(t, h)
			}
			f.AssertNone(h.Did(lab.RebootRequested))
			f.SetSystem(lab.System{Version: "small", ConfigurationLimit: c.limit})
			f.Apply(0)
			f.AssertDeployed(h)
		})
	}
}

func TestTheRepairNeedsNoDeployer(t *testing.T) {
	f, h := beforeTooLarge(t, "", 1)
	gate := f.Gate()
	h.OnActivate(lab.Activation{Gate: gate, Once: true})
	run := f.StartApply("boot")
	gate.Await(1)
	run.SignalGroup(syscall.SIGKILL)
	h.DropConnections()
	gate.Open()
	f.Await(lab.Event{Kind: lab.ActivationEnded, System: h.Initial})
	assertFirstGenerationOnly(t, h)
}

func TestTheRepairKeepsASpecialisationAsTheDefault(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	base, gpu := specialised(f, "1")
	f.Apply(0, "--specialisation", "gpu")
	fixture.AssertEqual(t, "the default", h.BootDefault(), gpu)
	f.SetSystem(tooLarge(1))
	f.Apply(1)
	fixture.AssertEqual(t, "the default and the profile", h.BootDefault()+" "+h.Profile(), gpu+" "+base)
}

func TestAFailedInstallerInAWrapperOfDeployRS(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	h := f.Host(lab.Spec{Name: "web"})
	d.WriteStandIns()
	d.WriteSystemNix()
	release := func(system lab.System) {
		d.WriteFile("flake.nix", `{ outputs = _: { deploy.nodes.web = { hostname = "web"; user = "root"; profiles.system.path =
			(import ./standins/deploy-rs.nix).nixos { config.system.build.toplevel = import ./system.nix `+system.Nix("web")+"; }; }; }; }")
	}
	release(lab.System{ConfigurationLimit: 2})
	f.Apply(0)
	profiles, system := h.Sh(listProfiles), h.Running()
	release(tooLarge(1))
	f.Apply(1).Ends(fixture.Statuses{"web": "rolled-back"})
	fixture.AssertEqual(t, "the profile and the default", h.Sh(listProfiles)+h.BootDefault(), profiles+system)
}

// failsFor gives a script that fails one action of one system, as if that were its installer's fault.
func failsFor(system, action string) lab.Activation {
	return lab.Activation{Script: fmt.Sprintf(`[ "$1 $2" != "%s %s" ] || { rm -f /boot/loader/entries/*; false; }`, system, action)}
}

func TestAnInstallerThatFailsOnTheNodesOwnWayBack(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "rollback.enable = true; healthTimeout = 1;"+fixture.Checks("grep -qx 0 /run/current-system/nixos-version"))
	h.OnActivate(failsFor(h.Initial, "switch"))
	f.Apply(1).Ends(fixture.Statuses{"web": "rolled-back"})
	assertFirstGenerationOnly(t, h)

	h.OnActivate(lab.Activation{Script: fmt.Sprintf(`[ "$1" != %s ] || [ "$2" = test ] || { rm -f /boot/loader/entries/*; false; }`, h.Initial)})
	assertWarnsFirst(t, f.Apply(1).Ends(fixture.Statuses{"web": "failed"}), "the rollback failed too")
	fixture.AssertEqual(t, "the running system", h.Running(), h.Initial)
}

func TestAnInstallerThatFailsOnTheWayBackFromAReboot(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "rollback.enable = true; healthTimeout = 1;"+fixture.Checks("grep -qx 0 /run/current-system/nixos-version"))
	h.OnActivate(failsFor(h.Initial, "boot"))
	// With that flag, the reboot is no trial boot.
	f.Apply(1, "--reboot", "--install-bootloader").Ends(fixture.Statuses{"web": "failed"}).Says("the rollback failed too")
	f.AssertDeployed(h)
	f.AssertCount(1, h.Did(lab.RebootRequested))
}

func TestAnInstallerThatFailsInTheCommandRollback(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	f.Apply(0)
	first := h.Running()
	f.SetSystem(lab.System{Version: "2"})
	f.Apply(0)
	h.OnActivate(failsFor(first, "switch"))
	for _, collect := range []string{":", "nix-env --profile /nix/var/nix/profiles/system --delete-generations old"} {
		h.Sh(collect)
		profiles := h.Sh(listProfiles)
		f.Deployer.Waggle("rollback").Expect(1)
		f.AssertDeployed(h)
		fixture.AssertEqual(t, "the profile", h.Sh(listProfiles), profiles)
	}
	h.Sh("nix-store --gc")
	h.OnActivate(lab.Activation{})
	f.Deployer.Waggle("rollback").Expect(0)
	fixture.AssertOn(t, h, first)
}

func TestANodeWithoutAnEntryIsNotRebooted(t *testing.T) {
	f, h := beforeTooLarge(t, "", 1)
	// Something else takes the room of the old kernel, as soon as the installer has deleted that.
	h.OnActivate(lab.Activation{Script: "rm -f /boot/EFI/nixos/*.tmp; cat /dev/zero >>/boot/filler || :"})
	assertWarnsFirst(t, f.Apply(1, "--reboot").Ends(fixture.Statuses{"web": "failed"}), "has no default entry")
	fixture.AssertEqual(t, "the default", h.BootDefault(), "")
	fixture.AssertContains(t, f.Deployer.Waggle("status").Output(), doNotReboot)
	fixture.AssertContains(t, f.Deployer.Waggle("reboot", "--force").Expect(1).Output(), "failed at step look\n  cause: "+doNotReboot)
	f.AssertNone(h.Did(lab.RebootRequested))

	h.OnActivate(lab.Activation{})
	h.Sh("rm /boot/filler")
	f.Declare("web", "rollback.enable = true;")
	f.SetSystem(tooLarge(1))
	f.Apply(1).Ends(fixture.Statuses{"web": "rolled-back"})
	assertFirstGenerationOnly(t, h)
	f.Deployer.Waggle("reboot").Expect(0)
}

func TestAnInstallerThatIsKilledWithItsActivation(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	h.OnActivate(lab.Activation{Script: "rm /boot/loader/entries/*; kill -KILL 0", Once: true})
	assertWarnsFirst(t, f.Apply(1, "--reboot").Ends(fixture.Statuses{"web": "unknown"}), "cut short")
	f.AssertNone(h.Did(lab.RebootRequested))
	f.Apply(0)
	f.AssertDeployed(h)
}

func TestAFailedInstallerOfALoaderThatCannotBeRead(t *testing.T) {
	f := fixture.New(t)
	h := f.Add(lab.Spec{Name: "web", System: lab.System{OtherLoader: true}}, "")
	f.SetSystem(lab.System{OtherLoader: true})
	h.OnActivate(lab.Activation{Exit: 1, Early: true, Once: true})
	assertWarnsFirst(t, f.Apply(1), "has succeeded, but Waggle cannot read")
	assertFirstGenerationOnly(t, h)
	f.Deployer.Waggle("reboot", "--force").Expect(1)
	f.AssertNone(h.Did(lab.RebootRequested))
	f.Apply(0, "--reboot")
	f.AssertDeployed(h)
}

// leaveFailedGeneration leaves the host as a run did that made no repair: with the generation, the
// marks and the history of a switch to a system that does not fit. That run may have gone back with --set.
func leaveFailedGeneration(f *fixture.Fleet, h *lab.Host, wentBack bool) {
	f.Apply(0, "push")
	h.Sh(`cd /nix/var; mkdir -p waggle/v2
		nix-env --profile nix/profiles/system --set "$1"
		[ "$3" = false ] || nix-env --profile nix/profiles/system --set "$2"
		echo "$1" >waggle/v2/unfinished-boot
		cat /proc/sys/kernel/random/boot_id >waggle/v2/unfinished-live
		printf '\nchange\t%s\t%s\t%s\t%s\t1\t2026-01-01T00:00:00.0Z\tme\t\tswitch\t\tswitch\t\tcopy profile activate verify\t\t\t\t\tend\n' \
			0123456789abcdef "$1" "$2" "$2" >waggle/v2/history
		printf '\nresult\t%s\tfailed\t%s\t%s\t2\t\tend\n' 0123456789abcdef "$2" "$(readlink -f nix/profiles/system)" >>waggle/v2/history`,
		f.Deployer.SystemOf("web"), h.Initial, fmt.Sprint(wentBack))
}

func TestAFailedGenerationOfAnEarlierRun(t *testing.T) {
	t.Parallel()
	t.Run("the same system again", func(t *testing.T) {
		f, h := beforeTooLarge(t, "", 0)
		leaveFailedGeneration(f, h, false)
		f.Apply(1)
		assertFirstGenerationOnly(t, h)
	})
	t.Run("rollback", func(t *testing.T) {
		f, h := beforeTooLarge(t, "", 2)
		leaveFailedGeneration(f, h, false)
		f.Deployer.Waggle("rollback").Expect(0)
		fixture.AssertOn(t, h, h.Initial)
	})
	t.Run("another system, after a failed way back", func(t *testing.T) {
		f, h := beforeTooLarge(t, "", 0)
		leaveFailedGeneration(f, h, true)
		f.SetSystem(lab.System{})
		f.Apply(0).Says("never installed: generation 2")
		f.AssertDeployed(h)
		fixture.AssertEqual(t, "the profile", h.Sh(listProfiles), "system-4-link\nsystem-1-link system-3-link system-4-link")
	})
}
