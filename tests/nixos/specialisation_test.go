package nixos

import (
	"fmt"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// specialised gives the node web a system of that version, which has the specialisation gpu. As in
// NixOS, that is a link to a system of its own.
func specialised(f *fixture.Fleet, version string) (base, gpu string) {
	d := f.Deployer
	f.SetSystem(lab.System{Version: version + "-gpu"})
	gpu = d.Build("web")
	f.SetSystem(lab.System{Version: version, Script: "mkdir specialisation; ln -s GPU specialisation/gpu"})
	d.Sh(`sed -i "s|GPU|$1|" flake.nix`, fmt.Sprintf("${import ./system.nix { name = \"web\"; buildPlatform = %q; version = %q; }}", lab.NativePlatform, version+"-gpu"))
	return d.SystemOf("web"), gpu
}

func TestASpecialisation(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	h := f.Node("web", "healthTimeout = 1; rollback.enable = true;"+fixture.Checks("test ! -e /tmp/ill"))
	assertOn := func(running, profile string) {
		t.Helper()
		fixture.AssertEqual(t, "the running system and the profile", h.Running()+" "+h.Profile(), running+" "+profile)
	}
	base, gpu := specialised(f, "1")
	f.Apply(1, "--specialisation", "gpv").Says("its system has no specialisation gpv")
	f.AssertUntouched(h)

	f.Apply(0, "test", "--specialisation", "gpu")
	assertOn(gpu, h.Initial)
	fixture.AssertContains(t, h.Sh(`nix-store --query --roots "$1"`, base), "waggle-activated")
	f.Apply(0, "--specialisation", "gpu")
	assertOn(gpu, base)
	for _, flags := range [][]string{nil, {"--specialisation", "gpu"}} {
		f.Apply(0, flags...).Ends(fixture.Statuses{"web": "unchanged"})
	}
	fixture.AssertContains(t, d.Waggle("status", "--exit-code").Expect(0).Stdout, "current", "it runs the specialisation gpu")

	f.Apply(0, "--no-specialisation").Says("leaves the specialisation gpu")
	assertOn(base, base)
	d.Waggle("rollback").Expect(0)
	assertOn(gpu, base)

	// Both kinds of rollback return to the specialisation, and not to its base.
	next, _ := specialised(f, "2")
	h.OnActivate(lab.Activation{Script: "touch /tmp/ill", Once: true})
	f.Apply(1).Ends(fixture.Statuses{"web": "rolled-back"})
	assertOn(gpu, base)
	h.Sh("rm /tmp/ill")
	f.Apply(0)
	assertOn(next, next)
	d.Waggle("rollback").Expect(0)
	assertOn(gpu, base)

	f.Declare("web", `specialisation = "gpu";`)
	next, gpu = specialised(f, "3")
	f.Apply(0, "--reboot")
	assertOn(gpu, next)
	d.Waggle("reboot").Expect(0)
	d.Waggle("status", "--exit-code").Expect(0)
	f.Apply(0, "--reboot", "--no-specialisation")
	assertOn(next, next)
	fixture.AssertContains(t, d.Waggle("status", "--exit-code").Expect(3).Stdout, "it does not run the specialisation gpu")
	f.Apply(0, "boot")
	d.Waggle("reboot", "--if-needed").Expect(0)
	assertOn(gpu, next)
}

func TestASpecialisationUnderALoaderThatCannotBeRead(t *testing.T) {
	f := fixture.New(t)
	system := lab.System{Version: "1", OtherLoader: true}
	h := f.Host(lab.Spec{Name: "web", System: system})
	f.Deployer.WriteSystemNix()
	f.Deployer.WriteFile("flake.nix", "{ outputs = _: { nixosConfigurations.web.config.system.build.toplevel = "+fixture.Specialised("web", system)+"; }; }")
	f.Apply(0, "boot", "--specialisation", "gpu")
	gpu := h.BootDefault()
	f.Apply(0, "boot", "--specialisation", "gpu").Ends(fixture.Statuses{"web": "unchanged"})
	f.Apply(0, "--reboot", "--no-specialisation")
	fixture.AssertOn(t, h, h.Profile())
	f.Deployer.Waggle("rollback").Expect(0)
	fixture.AssertEqual(t, "the next boot", h.BootDefault(), gpu)
}

func TestInstallingTheBootLoader(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	// The lab's activation gives its scripts an environment of their own, so this reads the program's.
	h.OnActivate(lab.Activation{Script: `lab-note "$2" $(grep -az ^NIXOS_INSTALL_BOOTLOADER= /proc/$PPID/environ | tr -d '\0')`})
	f.Apply(0)
	f.Apply(2, "test", "--install-bootloader")
	f.Apply(0, "boot", "--install-bootloader").Ends(fixture.Statuses{"web": "done"}).Says("installs the boot loader")
	f.AssertOrder(fixture.Noted("switch"), fixture.Noted("boot NIXOS_INSTALL_BOOTLOADER=1"))
	f.AssertCount(2, h.Did(lab.Noted))
}
