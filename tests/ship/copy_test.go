package ship

import (
	"fmt"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// sizeable has paths of every length modulo eight, and a file that is far larger than a pipe.
func sizeable(version string) lab.System {
	system := lab.System{Version: version, Script: "seq 1000000 >numbers"}
	for i := range 8 {
		system.Packages = append(system.Packages, version+strings.Repeat("x", i))
	}
	return system
}

func TestShipTheCopyUnderEveryShellAndAwk(t *testing.T) {
	f := fixture.New(t)
	d, h := f.Deployer, f.Node("web", "")
	for shell, awk := range map[string]string{"dash": "mawk", "bash": "gawk", "ash": "busybox", "mksh": "original-awk"} {
		f.SetSystem(sizeable(shell))
		d.Sh(`mkdir /tmp/$1; ln -s "$(command -v $2)" /tmp/$1/awk`, shell, awk)
		env := []string{"PATH=/tmp/" + shell + ":" + lab.Path}
		run := f.Finish(d.Start(lab.Cmd{Args: lab.Shells[shell].Args(f.Compile(), "-v"), Env: env}), 0)
		fixture.AssertEqual(t, "the paths that were sent", strings.Count(run.Stderr, "copying path '"), 9)
		f.AssertDeployed(h)
		const describe = `for query in --hash --size --references --deriver; do nix-store --query $query $(nix-store -qR "$1" | grep -e "-$2") | sort; done`
		fixture.AssertEqual(t, "the node's record of them", h.Sh(describe, h.Running(), shell), d.Sh(describe, h.Running(), shell))
	}
	h.Sh("nix-store --verify --check-contents")
}

func TestShipManyPathsInOneStream(t *testing.T) {
	f := fixture.New(t)
	h := f.Add(lab.Spec{Name: "web", SSHDConfig: "LogLevel VERBOSE"}, "")
	f.Deployer.WriteFlakeWith(nil, "", `colmena.web.config.system.build.toplevel =
		builtins.foldl' (before: n: builtins.toFile "link-${toString n}" "${before}") "" (builtins.genList (n: n) 250);`)
	system := f.Apply(0, "push").Nodes["web"].System
	fixture.AssertEqual(t, "the paths on the node", h.Sh(`nix-store -qR "$1" | wc -l`, system), "250")
	fixture.AssertEqual(t, "sessions", strings.Count(h.SSHLog(), "Starting session"), 1)
}

func TestShipTheCopyIsCompressed(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	received := func() (bytes int) {
		if _, err := fmt.Sscan(h.Sh(`awk '$1 == "eth0:" { print $2 }' /proc/net/dev`), &bytes); err != nil {
			t.Fatal(err)
		}
		return bytes
	}
	const size = 6_888_896
	for version, c := range map[string]struct {
		script     string
		compressed bool
	}{
		"zstd":  {`"$1" apply`, true},
		"ssh":   {`mkdir /tmp/bin; cp -P "$2"/* /tmp/bin; rm /tmp/bin/zstd; PATH=/tmp/bin "$1" apply`, true},
		"plain": {`"$1" apply --no-gzip`, false},
	} {
		f.SetSystem(sizeable(version))
		before := received()
		f.Deployer.Sh(c.script, f.WagglePath(), lab.Path)
		fixture.AssertEqual(t, version+" took less than half the size", received()-before < size/2, c.compressed)
		f.AssertDeployed(h)
	}
}

func TestShipToAStrictOrTalkativeSSHD(t *testing.T) {
	f := fixture.New(t)
	const options = `keys.token.text = "sesame"; healthChecks.cmd = [ { cmd = [ "/bin/sh" (builtins.toFile "check" "true") ]; } ];`
	hosts := []*lab.Host{
		f.Add(lab.Spec{Name: "root", SSHDConfig: "MaxSessions 1"}, options),
		f.Add(lab.Spec{Name: "admin", SSHDConfig: "MaxSessions 1", User: "admin"}, options+`targetUser = "admin";`),
		f.Add(lab.Spec{Name: "builder", SSHDConfig: "MaxSessions 1", User: "admin"}, `buildOnTarget = true; targetUser = "admin";`),
	}
	for _, h := range hosts {
		h.Sh(`for home in /root /home/*; do [ ! -d $home ] || echo 'echo Welcome; printf unfinished' >$home/.bashrc; done`)
	}
	for _, version := range []string{"1", "2"} {
		f.SetSystem(lab.System{Version: version})
		f.Apply(0)
		f.AssertDeployed(hosts...)
	}
}

func TestShipSignedPathsToAnUntrustedUser(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	// A key's name is the user's text.
	public := d.Sh(`nix-store --generate-binary-cache-key 'fleet%s\n-1' /tmp/secret /tmp/public; cat /tmp/public`)
	h := f.Add(lab.Spec{Name: "web", User: "admin", Untrusted: true, NixConf: "trusted-public-keys = " + public}, `targetUser = "admin";`)
	f.SetSystem(sizeable("1"))
	fixture.AssertContains(t, f.Apply(1).Stops("web", "copy").Nodes["web"].Hint, "trusted-users")
	f.AssertUntouched(h)

	d.Nix("store", "sign", "--recursive", "--key-file", "/tmp/secret", d.SystemOf("web")).Expect(0)
	f.Apply(0)
	f.AssertDeployed(h)
	fixture.AssertContains(t, h.Sh(`nix --extra-experimental-features nix-command path-info --sigs "$1"`, h.Running()), `fleet%s\n-1:`)
}

func TestShipNoDamagedPath(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	system := f.Deployer.Build("web")
	for _, damage := range []string{"printf 9 >nixos-version", "echo longer >nixos-version", "rm nixos-version"} {
		f.Deployer.Sh(`cd "$1"; `+damage, system)
		f.Apply(1).Stops("web", "copy")
		fixture.AssertEqual(t, "the node holds it as valid", h.Run("nix-store", "--check-validity", system).Exit == 0, false)
	}
	f.AssertUntouched(h)
}

func TestShipACopyThatIsCutOffGoesOn(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", "")
	writeRelease(f, release{parts: 4, size: 1_000_000})
	link := f.Deployer.Link(h, lab.LinkSpec{CutAfter: 3_500_000, Megabits: 20})
	f.Apply(0).Says("the connection was lost")
	fixture.AssertEqual(t, "what had arrived was sent again", link.Sent() > 7_000_000, false)
	f.AssertDeployed(h)
}

func TestALongCopyShowsItsProgress(t *testing.T) {
	f := fixture.New(t)
	h, d := f.Node("web", ""), f.Deployer
	writeRelease(f, release{parts: 8, size: 250_000})
	// The first line is due after 30 s, and this link takes 35.
	d.Link(h, lab.LinkSpec{Megabits: 0.45})
	f.Finish(f.StartScript(nil, f.Compile(), "--events", "/tmp/events"), 0).Says(" of 1 MiB, at ", "Sent 1.9 MiB for 1.9 MiB of store paths.")
	fixture.AssertContains(t, d.ReadFile("/tmp/events"), `{"version":1,"event":"copy","node":"web","bytes":`, `"total":200`)
}
