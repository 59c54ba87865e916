package ship

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// carry moves a folder between two deployers.
func carry(t *testing.T, from, to string) {
	t.Helper()
	if err := os.Rename(from, to); err != nil {
		t.Fatal(err)
	}
}

func TestShipABundle(t *testing.T) {
	f, z := fixture.NewZones(t)
	d, far := f.Deployer, f.NewDeployer("far")
	d.WriteFile("well.sh", "#!/bin/sh\nlab-note well\n")
	d.Sh("chmod +x well.sh")
	f.Declare("zone-a-router", `tags = [ "routers" ]; buildOnTarget = true; keys.token.text = "sesame"; healthChecks.cmd = [ { cmd = [ "${./well.sh}" ]; } ];`)
	d.Waggle("bundle", "--reboot", "-o", "bundle").Expect(0)
	fixture.AssertEqual(t, "compressed copies of the shared kernel", d.Sh("grep -l -e '^StorePath.*linux' bundle/cache/*.narinfo | xargs grep -c '^Compression: [xz]'"), "1")
	d.Sh("cd bundle; sha256sum --check --quiet SHA256SUMS")
	carry(t, d.Path("bundle"), far.Path("from #1 stick"))

	// Whoever asks this cache for a path is seen to.
	const cache = "substituters = http://127.0.0.1:8080"
	for _, m := range []*lab.Machine{far.Machine, z.Router.Machine} {
		m.Sh(`echo "$1" >>/etc/nix/nix.conf`, cache)
	}
	deploy := far.Path("from #1 stick/deploy")
	f.Finish(far.Start(lab.Cmd{Args: []string{deploy}}), 2).Says("the key token is text in the hive", "--keys-dir")
	far.WriteFile("keys/zone-a-router/token", "other")
	output := far.Run(deploy, "--keys-dir", "keys", "-v").Expect(0).Output()
	fixture.AssertEqual(t, "a cache was asked in\n"+output, strings.Contains(output, "127.0.0.1"), false)
	z.AssertRebootedInOrder(f.Lab)
	f.AssertOrder(lab.Event{Text: "well"}, z.ServerA.Did(lab.LoggedIn))
	f.AssertDeployed(z.Hosts()...)
	fixture.AssertEqual(t, "the key", z.Router.ReadFile("/run/keys/token"), "other")
}

func TestADamagedBundleChangesNothing(t *testing.T) {
	f := fixture.New(t)
	h, d := f.Node("web", ""), f.Deployer
	d.Waggle("bundle", "-o", "/tmp/bundle").Expect(0)
	d.Sh("nix-store --gc; cd /tmp/bundle")
	nar, info := d.Sh("cd /tmp/bundle; ls cache/nar/* | head -n 1"), d.Sh("cd /tmp/bundle; ls cache/*.narinfo | head -n 1")
	for damage, says := range map[string]string{
		"echo >>" + nar:                       nar + " does not match",
		"rm " + info:                          info + " is missing",
		"rm SHA256SUMS":                       "SHA256SUMS is missing",
		"sed -i '$d' SHA256SUMS":              "SHA256SUMS is cut short",
		"sed -i 's/host web/host db/' deploy": "deploy does not match",
	} {
		d.Sh("rm -rf /tmp/copy; cp -R /tmp/bundle /tmp/copy; cd /tmp/copy; " + damage)
		f.Finish(d.Start(lab.Cmd{Args: []string{"/tmp/copy/deploy"}}), 2).Says(says)
	}
	f.AssertNone(h.Anything())
}

func TestABundleIsWholeOrAbsent(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	f.Declare("arm", "buildOnTarget = true;")
	f.SetSystem(lab.System{Platform: "riscv64-linux", BuildPlatform: "riscv64-linux"})
	f.Finish(d.StartWaggle("bundle", "-o", "/tmp/bundle"), 2).Says("error: arm: the build failed")

	// Compressing this much noise takes long enough to be interrupted.
	f.SetSystem(lab.System{Script: "head -c 200000000 /dev/urandom >noise"})
	for signal, exit := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGKILL: 137} {
		run := d.StartWaggle("bundle", "-o", "/tmp/bundle")
		run.AwaitOutput("Writing the bundle")
		f.Eventually("the copy has begun", func() bool { return d.Exists("/tmp/bundle/.unfinished/cache/nix-cache-info") })
		run.SignalGroup(signal)
		run.Wait().Expect(exit)
		fixture.AssertEqual(t, "what is to be seen", d.Sh("mkdir -p /tmp/bundle; ls /tmp/bundle; rm -rf /tmp/bundle"), "")
	}

	d.WriteFile("/tmp/mine/cache/notes", "mine")
	f.Finish(d.StartWaggle("bundle", "-o", "/tmp/mine"), 2).Says("is not part of a whole bundle")
	fixture.AssertEqual(t, "the user's file", d.ReadFile("/tmp/mine/cache/notes"), "mine")
}

func TestABundleSinceAnother(t *testing.T) {
	f := fixture.New(t)
	h, d, far := f.Node("web", ""), f.Deployer, f.NewDeployer("far")
	bundle := func(version, name string, args ...string) string {
		t.Helper()
		f.SetSystem(lab.System{Version: version, Packages: []string{"base-1", "since-" + version}})
		d.Waggle(append([]string{"bundle", "-o", "/tmp/" + name}, args...)...).Expect(0)
		d.Sh(`cd /tmp/"$1"; sha256sum --check --quiet SHA256SUMS; cp -R . "$2/$1"`, name, d.Dir)
		carry(t, d.Path(name), far.Path(name))
		return d.Sh(`find /tmp/"$1"/cache -name '*.nar.*' | wc -l`, name)
	}
	fixture.AssertEqual(t, "archives in the first", bundle("1", "first"), "6")
	fixture.AssertEqual(t, "archives in the second", bundle("2", "second", "--since", "/tmp/first"), "2")
	fixture.AssertEqual(t, "archives when nothing is new", bundle("2", "same", "--since", "/tmp/second"), "0")
	d.Sh(`{ printf '\357\273\277'; sed 's/$/\r/' /tmp/second/waggle.manifest; } >/tmp/mailed`)
	fixture.AssertEqual(t, "archives in the third", bundle("3", "third", "--since", "/tmp/mailed"), "2")
	// Bundles of the first release have only this.
	fixture.AssertEqual(t, "archives by the checksums", bundle("3", "other", "--since", "/tmp/first/SHA256SUMS"), "2")

	deploy := func(name string, exit int, args ...string) fixture.Run {
		t.Helper()
		return f.Finish(far.Start(lab.Cmd{Args: append([]string{name + "/deploy"}, args...)}), exit)
	}
	id := d.Sh("sed -n '1s/.* //p' /tmp/first/waggle.manifest")
	deploy("second", 2).Says("this bundle needs the bundle " + id + " (/tmp/first)")
	deploy("same", 2).Says("(/tmp/second)")
	f.AssertNone(h.Anything())
	deploy("first", 0, "--dry-run")
	for _, name := range []string{"second", "same", "third"} {
		deploy(name, 0)
	}
	f.AssertDeployed(h)

	for file, says := range map[string]string{
		"sed '$d' /tmp/first/waggle.manifest":          "cut short",
		"sed '1s/ 1 / 2 /' /tmp/first/waggle.manifest": `the version "2"`,
		"sed '$d' /tmp/first/SHA256SUMS":               "not a bundle's manifest",
		":":                                            "not a bundle's manifest",
	} {
		d.Sh(file + " >/tmp/old")
		f.Finish(d.StartWaggle("bundle", "-o", "/tmp/new", "--since", "/tmp/old"), 2).Says(says)
	}
}
