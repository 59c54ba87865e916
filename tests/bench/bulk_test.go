package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"waggle/nixeval/nixtest"
	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// BenchmarkKey uploads a key of 32 MB, and then finds it unchanged.
func BenchmarkKey(b *testing.B) {
	l := lab.New(b)
	l.Patience = 20 * time.Minute
	d, h, s := l.Deployer, l.Host(lab.Spec{Name: "router", SSHDConfig: keyExchange}), samples{}
	d.WriteSystemNix()
	nixtest.Nixpkgs(b, d.Path("nixpkgs"))
	d.WriteFile("hive.nix", `{ meta.nixpkgs = import ./nixpkgs { }; router = { deployment.keys.big.keyFile = "/tmp/big";
		system.build.toplevel = import ./system.nix `+lab.System{}.Nix("router")+`; }; }`)
	tools := commandsOf(b, l, []string{"upload-keys"})
	for b.Loop() {
		for tool, commands := range tools {
			want := d.Sh("head -c 32000000 /dev/urandom | tee /tmp/big | sha256sum")
			for _, unit := range []string{"-s", "-unchanged-s"} {
				s.add(tool+unit, seconds(func() { d.Run(commands[0]...).Expect(0) }))
			}
			if h.Sh("sha256sum </run/keys/big") != want {
				b.Fatalf("%s left another key", tool)
			}
		}
	}
	s.ratio("ratio", "waggle-s", "colmena-s")
	s.report(b)
}

// BenchmarkOutput runs a command that prints 100 MB, in lines of 80 bytes, under each awk.
func BenchmarkOutput(b *testing.B) {
	l := lab.New(b)
	l.Patience = 20 * time.Minute
	d, h, s := l.Deployer, l.Host(lab.Spec{Name: "node"}), samples{}
	d.WriteFlake(lab.Nodes{"node": {}})
	h.Sh("seq -f '%079.0f' 1250000 >/tmp/text")
	for b.Loop() {
		for _, awk := range []string{"gawk", "mawk"} {
			var lines string
			s.add(awk+"-s", seconds(func() {
				lines = d.Sh(`mkdir -p /tmp/$1; ln -sf "$(command -v $1)" /tmp/$1/awk; PATH=/tmp/$1:$PATH "$2" exec cat /tmp/text | grep -c '^node	'`, awk, l.WagglePath())
			}))
			if lines != "1250000" {
				b.Fatalf("%s lines arrived", lines)
			}
		}
	}
	s.report(b)
}

// BenchmarkLargeClosure sends 2 GB as deltas: one path of 1 GB, and 100 of 10 MB. It gives the
// most that the node's processes, and its temporary files, take at any time.
func BenchmarkLargeClosure(b *testing.B) {
	l := lab.New(b)
	l.Patience = 20 * time.Minute
	d, h, s := l.Deployer, l.Host(lab.Spec{Name: "node"}), samples{}
	d.Sh("head -c 2000000000 /dev/urandom >/tmp/noise")
	const parts = `${toString (builtins.genList (n: derivation {
		name = "part${toString n}"; version = %d; system = %q; builder = "/bin/sh"; PATH = "/lab/sw/bin";
		args = [ "-ec" "{ echo $out; dd if=/tmp/noise bs=10000000 skip=${toString n} count=${if n < 100 then "1" else "100"} status=none; } >$out" ];
	}) 101)}`
	build := func(version int) {
		d.WriteFlake(lab.Nodes{"node": {System: lab.System{Script: "echo PARTS >parts"}}})
		d.WriteFile("flake.nix", strings.Replace(d.ReadFile("flake.nix"), "PARTS", fmt.Sprintf(parts, version, lab.NativePlatform), 1))
		d.Waggle("build").Expect(0)
	}
	build(0)
	d.Waggle("apply", "--no-gzip").Expect(0)
	for b.Loop() {
		build(len(s["s"]) + 1)
		var memory, disk float64
		s.add("s", seconds(func() {
			run := d.StartWaggle("apply", "--report", "/tmp/report")
			for ; !run.Ended(); time.Sleep(200 * time.Millisecond) {
				var processes, kibibytes, temporary float64
				_, err := fmt.Sscan(h.Sh(census+"; du -sk /tmp 2>/dev/null || :"), &processes, &kibibytes, &temporary)
				must(b, err)
				memory, disk = max(memory, kibibytes/1024), max(disk, temporary/1024)
			}
			run.Wait().Expect(0)
		}))
		s.add("node-MiB", memory)
		s.add("node-tmp-MiB", disk)
		s.add("sent-MB", float64(fixture.ReadReport(b, d.Machine, "/tmp/report").Nodes["node"].Copy.Sent)/1e6)
		h.Sh("nix-env --profile /nix/var/nix/profiles/system --delete-generations old; nix-store --gc")
	}
	s.report(b)
}
