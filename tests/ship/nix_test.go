package ship

import (
	"fmt"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestShipUnderPureEvaluation(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "buildOnTarget = true;")
	f.Deployer.Sh("echo 'pure-eval = true' >>/etc/nix/nix.conf")
	f.Apply(0)
	f.AssertDeployed(h)
}

func TestShipAContentAddressedClosure(t *testing.T) {
	f := fixture.New(t)
	d, h := f.Deployer, f.Host(lab.Spec{Name: "web"})
	d.Sh("echo 'extra-experimental-features = ca-derivations' >>/etc/nix/nix.conf")
	if d.Run("sh", "-c", "nix --version | grep -q Lix").Exit == 0 {
		t.Skip("Lix has no content-addressed derivations")
	}
	write := func(command string) {
		d.WriteFlakeWith(nil, "", fmt.Sprintf(`colmena.web.config.system.build.toplevel = import ./system.nix (%s // { script = "ln -s ${derivation {
			name = "floating"; system = %q; builder = "/bin/sh"; args = [ "-c" %q ];
			__contentAddressed = true; outputHashMode = "recursive"; outputHashAlgo = "sha256";
		}} floating"; });`, lab.System{}.Nix("web"), lab.NativePlatform, command))
	}
	write("echo afloat >$out")
	f.Finish(d.StartWaggle("compile"), 2).Says("web: its system depends on a content-addressed derivation")
	f.Apply(2, "--build-on-target").Says("--no-build-on-target")
	fixture.AssertOn(t, h, f.Apply(0).Nodes["web"].System)
	fixture.AssertEqual(t, "the file", h.Sh("cat /run/current-system/floating"), "afloat")
	f.Apply(0).Ends(fixture.Statuses{"web": "unchanged"})

	write("echo it sinks; exit 1")
	f.Apply(2).Says("web: the build failed", "it sinks")
}

func TestShipTheStorePathsThatSSHNeeds(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	config := func(host string) string {
		return fmt.Sprintf(`targetHost = "alias-%[1]s"; sshOptions = [ "-F" "${derivation {
			name = "config"; system = %[2]q; builder = "/bin/sh"; args = [ "-c" "echo HostName %[1]s >$out" ];
		}}" ];`, host, lab.NativePlatform)
	}
	h := f.Add(lab.Spec{Name: "web", Behind: f.Node("router", config("router"))}, config("web")+`jumpHost = "router";`)
	f.SetSystem(lab.System{Broken: true})
	for _, command := range [][]string{{"exec", "--on", "web", "--", "true"}, {"upload-keys", "--on", "web"}} {
		d.Sh("nix-store --gc")
		d.Waggle(command...).Expect(0)
	}
	f.SetSystem(lab.System{})
	addDeploy(f)
	d.Sh("nix-store --delete /nix/store/*-config")
	d.Nix("run", ".#deploy.nodes.web").Expect(0)
	f.AssertDeployed(h)
}

func TestShipADerivationBesideABrokenNode(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", `tags = [ "web" ]; maxUnavailable."@web" = 1;`)
	f.Declare("broken", `tags = throw "on purpose";`)
	addDeploy(f)
	f.Finish(f.Deployer.Start(lab.Cmd{Args: []string{f.Deployer.Nix("build", ".#deploy.nodes.web", "-o", "/tmp/deploy").Expect(0).Stdout + "/tmp/deploy/bin/deploy"}}), 1).
		Says("broken counts as down, since its options cannot be read")
	f.AssertUntouched(h)

	f.Declare("web", `tags = [ "web" ]; maxUnavailable."@web" = 2;`)
	f.Apply(0, "--on", "w*")
	f.AssertDeployed(h)
}

func TestShipADerivationThatNamesTheHivesFiles(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", `keys.own.keyFile = ./key; keys.far.keyFile = "${inputs.waggle}/flake.nix";
		hooks.before = [ { command = [ "sh" "${./hook}" ]; } { command = [ "sh" "${self}/hook" ]; } { command = [ "cat" "${inputs.waggle}/flake.lock" ]; } ];`)
	f.Deployer.WriteFile("key", "sesame")
	f.Deployer.WriteFile("hook", "lab-note hooked")
	addDeploy(f)
	f.Deployer.Nix("run", ".#deploy").Expect(0)
	f.AssertCount(2, lab.Event{Text: "hooked"})
	fixture.AssertEqual(t, "the key", h.ReadFile("/run/keys/own"), "sesame")
	fixture.AssertContains(t, h.ReadFile("/run/keys/far"), "lib.mkDeploy")
}
