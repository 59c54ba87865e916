package ship

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestShipACheckedInScript(t *testing.T) {
	f, z := fixture.NewZones(t)
	d := f.Deployer
	d.WriteFile("drain.sh", "#!/bin/sh\nlab-note drained\n")
	d.WriteFile("token", "sesame")
	d.Sh("chmod +x drain.sh")
	f.Declare("zone-a-router", `tags = [ "routers" ]; hooks.before = [ { command = [ ./drain.sh ]; } ]; keys.token.keyFile = ./token;`)
	d.Commit()
	d.Waggle("compile", "-o", "deploy.sh").Expect(0)
	d.Commit()
	d.Waggle("compile", "--check", "-o", "deploy.sh").Expect(0)

	d.Sh("git clone -q . '/tmp/a clone'")
	start := func() *lab.Process {
		return d.Start(lab.Cmd{Args: []string{"./deploy.sh", "--reboot"}, Dir: "/tmp/a clone"})
	}
	refusal := f.Finish(start(), 2).Says("is not in this machine's store", "run: waggle build --on")
	f.AssertNone(lab.Event{Kind: lab.LoggedIn})
	_, build, _ := strings.Cut(refusal.Stderr, "run: waggle")
	d.Sh(f.WagglePath() + build)
	f.Finish(start(), 0)
	f.AssertOrder(lab.Event{Text: "drained"}, z.Router.Did(lab.ActivationStarted))
	z.AssertRebootedInOrder(f.Lab)
	f.AssertDeployed(z.Hosts()...)
	fixture.AssertEqual(t, "the key", z.Router.ReadFile("/run/keys/token"), "sesame")
}

func TestShipAScriptAndItsRuntime(t *testing.T) {
	f := fixture.New(t)
	h, d := f.Node("web", ""), f.Deployer
	d.Waggle("build").Expect(0)
	d.Waggle("compile", "-o", "/tmp/deploy.sh", "--runtime", "/tmp/the runtime").Expect(0)
	f.Finish(d.Start(lab.Cmd{Args: []string{"/tmp/deploy.sh", "--reboot"}, Dir: "/"}), 0)
	f.AssertDeployed(h)
}

func TestShipSubstitutesMissingSystems(t *testing.T) {
	f := fixture.New(t)
	h, d := f.Node("web", ""), f.Deployer
	script := f.Compile()
	d.Nix("copy", "--to", "file:///tmp/cache", d.SystemOf("web")).Expect(0)
	d.Sh("nix-store --gc")
	cached := []string{"NIX_CONFIG=substituters = file:///tmp/cache\nrequire-sigs = false"}
	f.Finish(d.Start(lab.Cmd{Args: []string{script, "--no-substitute"}, Env: cached}), 2).Says("waggle build")
	f.Finish(d.Start(lab.Cmd{Args: []string{script}, Env: cached}), 0)
	f.AssertDeployed(h)
}

func TestAMissingDerivationIsMadeWithoutItsSystem(t *testing.T) {
	f := fixture.New(t)
	h, d := f.Node("arm", "buildOnTarget = true;"), f.Deployer
	script := f.Compile()
	d.Sh("nix-store --gc")
	_, remedy, _ := strings.Cut(f.Finish(d.Start(lab.Cmd{Args: []string{script}}), 2).Stderr, "run: waggle")
	d.Sh(f.WagglePath() + remedy)
	d.Run(script).Expect(0)
	f.AssertDeployed(h)
	fixture.AssertEqual(t, "the deployer has the system", d.Exists(h.Running()), false)
}

func TestTheSameBytesAnywhere(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	f.Nodes = fixture.ZonesHive(lab.System{})
	f.Declare("Zürich", `tags = [ "b" "a" ]; sshOptions = [ "-i" ./system.nix ]; keys.b.text = "x"; keys.a.text = "y";`)
	want := d.Waggle("compile").Expect(0).Stdout

	var reversed string
	f.Nodes["Zürich"] = lab.Node{Deployment: `keys.a.text = "y"; keys.b.text = "x"; sshOptions = [ "-i" ./system.nix ]; tags = [ "a" "b" ];`}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(f.Nodes))) {
		reversed += lab.Nodes{name: f.Nodes[name]}.Nix() + " // "
	}
	const elsewhere = "/tmp/élan vital/"
	d.WriteFile(elsewhere+"flake.nix", strings.ReplaceAll("{\n outputs = _: { nixosConfigurations = "+reversed+"{ }; };\n}\n", "\n", "\r\n"))
	d.WriteFile(elsewhere+"system.nix", d.ReadFile("system.nix"))
	got := d.Start(lab.Cmd{
		Args: []string{f.WagglePath(), "compile", "-f", elsewhere}, Dir: "/",
		Env: []string{"USER=other", "HOME=/tmp", "LC_ALL=C.UTF-8", "LANG=tr_TR.UTF-8", "TZ=Asia/Kathmandu"},
	}).Wait().Expect(0)
	fixture.AssertEqual(t, "the script", got.Stdout, want)
}

func TestCheck(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	f.Nodes = fixture.ZonesHive(lab.System{})
	f.SetSystem(lab.System{})
	check := func(exit int, flags ...string) string {
		return d.Waggle(append([]string{"compile", "--check", "-o", "/tmp/deploy.sh"}, flags...)...).Expect(exit).Stdout
	}
	fixture.AssertContains(t, check(3), "does not exist")
	before := d.ReadFile(f.Compile())

	f.SetSystem(lab.System{Version: "2"}, "site-storage")
	diff := check(3)
	fixture.AssertEqual(t, "changed lines in\n"+diff, fmt.Sprint(strings.Count(diff, "\n- "), strings.Count(diff, "\n+ ")), "1 1")
	check(0, "--ignore-systems")
	f.Declare("site-storage", `targetPort = 2222;`)
	fixture.AssertContains(t, check(3, "--ignore-systems"), "+  port 2222")

	f.Declare("site-storage", `dependsOn = [ "site-storage" ];`)
	d.Waggle("compile", "-o", "/tmp/deploy.sh").Expect(2)
	fixture.AssertEqual(t, "the old script", d.ReadFile("/tmp/deploy.sh"), before)
}

func TestATruncatedScriptDoesNothing(t *testing.T) {
	f := fixture.New(t)
	h, d := f.Node("web", ""), f.Deployer
	script := d.ReadFile(f.Compile())
	for _, cut := range []int{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 40, len(script) / 2, len(script) - 700} {
		d.WriteFile("/tmp/cut.sh", script[:len(script)-cut])
		for _, shell := range lab.Shells {
			if result := d.Run(shell.Args("/tmp/cut.sh", "--on", "web")...); result.Exit == 0 {
				t.Errorf("%s took a script that lacks %d bytes:\n%s", shell, cut, result.Output())
			}
		}
	}
	f.AssertNone(h.Anything())
}
