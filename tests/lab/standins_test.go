package lab_test

import (
	"strings"
	"testing"

	"waggle/tests/lab"
)

// ship builds a list of stand-ins, copies them to a host, and gives their paths.
func ship(d *lab.Deployer, h *lab.Host, expressions ...string) []string {
	d.WriteStandIns()
	d.WriteSystemNix()
	d.WriteFile("default.nix", "[ ("+strings.Join(expressions, ") (")+") ]")
	return strings.Fields(d.Sh(`paths=$(nix-build --no-out-link); echo "$paths"
		nix-store --export $(nix-store -qR $paths) | ssh "$1" /lab/sw/bin/nix-store --import >/dev/null`, h.Name))
}

func TestDarwin(t *testing.T) {
	l, d := newLab(t)
	mac := l.Host(lab.Spec{Name: "mac", Kind: lab.Mac, User: "ops", Darwin: &lab.Darwin{}})
	contains(t, mac.Running(), "-darwin-system-0")
	contains(t, mac.ReadFile(mac.Initial+"/activate-user"), "\n# nix-darwin: deprecated\n")
	entry := lab.Darwin{ActivateUser: true, Activate: `lab-note "$HOME"`}.Expr("mac")
	paths := ship(d, mac, entry+".system", lab.DeployRS+".darwin "+entry)
	system, wrapper := paths[0], paths[1]

	over(d, "ops@mac", system+"/activate-user && "+system+"/activate").Expect(2)
	mac.OnActivate(lab.Activation{Exit: 3, Once: true})
	over(d, "ops@mac", "sudo "+system+"/activate").Expect(3)
	equal(t, "the system after a failure", mac.Running(), mac.Initial)
	over(d, "ops@mac", "sudo PROFILE="+wrapper+" "+wrapper+"/deploy-rs-activate").Expect(0)
	equal(t, "the system", mac.Running(), system)
	l.AssertOrder(
		lab.Event{Kind: lab.ActivationEnded, Action: "activate-user", System: system, Text: "ops"},
		lab.Event{Kind: lab.Noted, Text: "/Users/ops"},
		lab.Event{Kind: lab.ActivationEnded, Action: "switch", System: system, Text: "root", Exit: 3},
		lab.Event{Kind: lab.Noted, Text: "/var/root"})

	equal(t, "the next boot's system", mac.BootDefault(), mac.Initial)
	over(d, "mac", "/run/current-system/sw/bin/nix-env -p /nix/var/nix/profiles/system --set "+wrapper).Expect(0)
	mac.PowerOn()
	equal(t, "the system after a boot", mac.Running(), system)
}

func TestHome(t *testing.T) {
	l, d := newLab(t)
	box := l.Host(lab.Spec{Name: "box", Kind: lab.PlainLinux, OtherUsers: []string{"ann"}})
	paths := ship(d, box,
		lab.Home{User: "ann", Old: true, Files: map[string]string{".config/it's": "old"}}.Expr()+".activationPackage",
		lab.Home{User: "ann", Version: "2", Files: map[string]string{"note": "new"}}.Expr()+".activationPackage")
	old, next := paths[0], paths[1]
	asAnn := func(command string) lab.Result { return over(d, "ann@box", "PATH=$PATH:"+lab.NixBin+"; "+command) }
	profile := func() string {
		return box.StorePath("/nix/var/nix/profiles/per-user/ann/home-manager") + box.StorePath("/home/ann/.local/state/nix/profiles/home-manager")
	}

	contains(t, over(d, "ann@box", old+"/activate").Expect(1).Stderr, "nix-env")
	contains(t, asAnn("USER=ann HOME=/tmp "+old+"/activate").Expect(1).Stderr, "HOME")
	asAnn("DRY_RUN= " + old + "/activate").Expect(0)
	equal(t, "the profile after a dry run", profile(), "")
	asAnn(old + "/activate").Expect(0)
	equal(t, "a file", box.ReadFile("/home/ann/.config/it's"), "old")

	contains(t, asAnn("echo mine >note; "+next+"/activate").Expect(1).Stderr, "clobbered")
	equal(t, "the generation after a failure", box.CurrentHome("ann"), old)
	asAnn("rm note; " + next + "/activate --driver-version 1").Expect(0)
	equal(t, "the generation", box.CurrentHome("ann"), next)
	equal(t, "the profile", profile(), old)
	equal(t, "the files", box.Sh("cd /home/ann; ls -A .config; cat .home-version note"), "2new")
	l.AssertCount(2, lab.Event{Kind: lab.ActivationEnded, System: next, Text: "ann"})
}

func TestDeployRSWrappers(t *testing.T) {
	l, d := newLab(t)
	web := l.Host(lab.Spec{Name: "web", OtherUsers: []string{"app"}})
	toplevel := "import ./system.nix " + lab.System{}.Nix("web")
	paths := ship(d, web, toplevel,
		lab.DeployRS+".nixos { config.system.build.toplevel = "+toplevel+"; }",
		lab.DeployRS+".custom "+lab.Package{Version: "7"}.Expr()+` "./bin/start"`)
	system, wrapper, app := paths[0], paths[1], paths[2]
	contains(t, wrapper, "-activatable-nixos-system-web-1")
	contains(t, web.ReadFile(wrapper+"/activate"), system)

	const activate = `export PROFILE=/nix/var/nix/profiles/system; nix-env -p $PROFILE --set "$1"; env "$2" $PROFILE/deploy-rs-activate`
	web.Sh(activate, wrapper, "DRY_ACTIVATE=1")
	web.Sh(activate, wrapper, "BOOT=1")
	equal(t, "the running system", web.Running(), web.Initial)
	web.PowerOn()
	web.Sh(activate, wrapper, "BOOT=0")
	equal(t, "the links", [3]string{web.Running(), web.Booted(), web.Profile()}, [3]string{system, system, wrapper})
	l.AssertOrder(lab.Event{Action: "dry-activate"}, lab.Event{Action: "boot"}, lab.Event{Action: "switch", System: system})

	over(d, "app@web", "cd "+app+" && BOOT=1 ./deploy-rs-activate && ./deploy-rs-activate").Expect(0)
	l.AssertCount(1, lab.Event{Kind: lab.ActivationEnded, Action: "start", Text: "app"})
	equal(t, "the version", web.ReadFile(app+"/version"), "7")
}
