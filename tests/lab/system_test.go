package lab_test

import (
	"testing"

	"waggle/tests/lab"
)

// push copies a new system to a host, puts it into the profile, and gives its path.
func push(d *lab.Deployer, h *lab.Host, system lab.System) string {
	d.WriteFlake(lab.Nodes{h.Name: {System: system}})
	path := d.Build(h.Name)
	d.Run("nix-copy-closure", "--to", h.Name, path).Expect(0)
	h.Run("nix-env", "--profile", "/nix/var/nix/profiles/system", "--set", path).Expect(0)
	return path
}

func activate(d *lab.Deployer, h *lab.Host, system, action string) *lab.Process {
	return d.Start(lab.Cmd{Args: []string{"ssh", h.Name, system + "/bin/switch-to-configuration", action}})
}

func TestSystemLayout(t *testing.T) {
	l, d := newLab(t)
	web := l.Host(lab.Spec{Name: "web", System: lab.System{Packages: []string{"nginx-1.26"}}})
	contains(t, web.Sh("nix-store -qR /run/current-system"), "-nginx-1.26")
	equal(t, "the initial system on the deployer", d.Exists(web.Initial), false)

	const odd = "a \"b\" ${c}\n"
	d.WriteFlake(lab.Nodes{
		odd:         {System: lab.System{Kernel: "6.12", Fstab: odd, Inhibitors: map[string]string{"dbus": "broker"}, Platform: "riscv64-linux"}},
		"container": {System: lab.System{Container: true}},
		"broken":    {System: lab.System{Broken: true}},
	})
	system := d.Build(odd)
	equal(t, "the evaluated path", d.SystemOf(odd), system)
	contains(t, d.Sh(`readlink "$1/kernel"`, system), "-linux-6.12/")
	equal(t, "fstab", d.ReadFile(system+"/etc/fstab"), odd)
	equal(t, "the inhibitors", d.ReadFile(system+"/switch-inhibitors"), `{"dbus":"broker"}`)
	equal(t, "the platform", d.ReadFile(system+"/system"), "riscv64-linux")
	equal(t, "a container's kernel", d.Exists(d.Build("container")+"/kernel"), false)
	broken := d.Nix("build", "-L", ".#nixosConfigurations.broken.config.system.build.toplevel")
	contains(t, broken.Stderr, "is broken on purpose")
}

func TestActionsMoveTheirLinks(t *testing.T) {
	l, d := newLab(t)
	for action, moves := range map[string]struct{ running, bootDefault bool }{
		"switch": {true, true}, "test": {true, false}, "boot": {false, true}, "dry-activate": {},
	} {
		h := l.Host(lab.Spec{Name: action})
		system := push(d, h, lab.System{})
		activate(d, h, system, action).Wait().Expect(0)
		equal(t, action+" moving the running system", h.Running() == system, moves.running)
		equal(t, action+" moving the boot default", h.BootDefault() == system, moves.bootDefault)
		equal(t, "the booted system", h.Booted(), h.Initial)
		l.AssertOrder(h.Did(lab.LoggedIn), h.Did(lab.ActivationStarted), lab.Event{Kind: lab.ActivationEnded, Action: action, System: system})
	}
}

func TestHostAsRemoteBuilder(t *testing.T) {
	l, d := newLab(t)
	builder := l.Host(lab.Spec{Name: "builder", NixConf: "extra-platforms = riscv64-linux"})
	d.WriteFlake(lab.Nodes{"web": {System: lab.System{BuildPlatform: "riscv64-linux", Container: true}}})
	const toplevel = ".#nixosConfigurations.web.config.system.build.toplevel"
	contains(t, d.Nix("build", "--no-link", toplevel).Stderr, "riscv64-linux")
	d.Nix("build", "--no-link", "--builders", "ssh://builder riscv64-linux", toplevel).Expect(0)
	equal(t, "the system on the builder", builder.Exists(d.SystemOf("web")), true)
}
