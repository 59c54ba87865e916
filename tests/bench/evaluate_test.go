package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"waggle/nixeval/nixtest"
	"waggle/tests/lab"
)

// realNodes is a hive of minimal NixOS systems. The overlay keeps a Haskell
// compiler out of the evaluation, for both tools.
const realNodes = `nixpkgs:
{
  meta.nixpkgs = import nixpkgs {
    system = "x86_64-linux";
    config = { };
    overlays = [ (final: _: { shellcheck-minimal = final.emptyDirectory // { compiler.bootstrapAvailable = false; }; }) ];
  };
  defaults = { name, ... }: {
    networking.hostName = name;
    boot.loader.grub.devices = [ "/dev/vda" ];
    fileSystems."/" = { device = "/dev/vda1"; fsType = "ext4"; };
    services.openssh.enable = true;
    documentation.enable = false;
    system.stateVersion = "26.05";
    %s
  };
}
// builtins.listToAttrs (builtins.genList (n: { name = "node-${toString n}"; value = { }; }) %d)
`

// ownPackages keeps the nodes from sharing a package set.
const ownPackages = `nixpkgs.overlays = [ (_: _: { nodeName = name; }) ];`

func realNixpkgs(b *testing.B) string {
	checkout := os.Getenv("WAGGLE_BENCH_NIXPKGS")
	if checkout == "" {
		b.Skip("set WAGGLE_BENCH_NIXPKGS to a checkout of nixpkgs")
	}
	return checkout
}

// realHives gives waggle, and a function that writes such a hive as a flake and as
// a hive.nix.
func realHives(b *testing.B) (string, func(nodes int, options string) string) {
	checkout, waggle := realNixpkgs(b), buildWaggle(b)
	nixtest.Isolate(b)
	b.Setenv("NIX_CONFIG", "experimental-features = nix-command flakes")
	nixpkgs := nixtest.Run(b, "/", "nix", "store", "add-path", "--name", "source", checkout)
	return waggle, func(nodes int, options string) string {
		dir := nixtest.TempDir(b)
		nixtest.Write(b, dir, map[string]string{
			"nodes.nix": fmt.Sprintf(realNodes, options, nodes),
			"hive.nix":  "import ./nodes.nix " + nixpkgs,
			"flake.nix": fmt.Sprintf(`{ inputs.nixpkgs = { url = "path:%s"; flake = false; }; outputs = i: { colmena = import ./nodes.nix i.nixpkgs.outPath; }; }`, nixpkgs),
		})
		nixtest.Run(b, dir, "nix", "flake", "lock")
		nixtest.Commit(b, dir)
		return dir
	}
}

// BenchmarkEvaluate gives both tools the hive in the same form.
func BenchmarkEvaluate(b *testing.B) {
	for _, work := range []struct{ name, file, options string }{
		{"flake", "flake.nix", ""}, {"hive", "hive.nix", ""}, {"hive-own-pkgs", "hive.nix", ownPackages},
	} {
		b.Run(work.name, func(b *testing.B) {
			waggle, write := realHives(b)
			dir, s := write(8, work.options), samples{}
			// This writes the derivations, which both tools then find, and fills the cache.
			script := measure(b, dir, "", waggle, "compile", "-f", work.file, "--build-on-target").stdout
			peer := []string{colmena(), "build", "-v", "-f", work.file, "--eval-node-limit", "0"}
			if work.file == "flake.nix" {
				peer = append(peer, "--legacy-flake-eval", "--impure")
			}
			for b.Loop() {
				cold := measure(b, dir, "", waggle, "compile", "-f", work.file, "--no-cache")
				s.add("waggle-s", cold.seconds)
				s.add("waggle-MiB", cold.mebibytes)
				if work.file == "flake.nix" {
					s.add("cached-s", measure(b, dir, "", waggle, "compile").seconds)
				}
				if colmena() != "" {
					c := measure(b, dir, "Evaluated ", peer...)
					s.add("colmena-s", c.seconds)
					s.add("colmena-MiB", c.mebibytes)
				}
			}
			if colmena() != "" && work.file == "flake.nix" {
				compareDerivations(b, dir, script)
			}
			s.ratio("ratio", "waggle-s", "colmena-s")
			s.ratio("memory-ratio", "waggle-MiB", "colmena-MiB")
			s.report(b)
		})
	}
}

func compareDerivations(b *testing.B, dir, script string) {
	const function = `{ nodes, ... }: map (n: n.config.system.build.toplevel.drvPath) (builtins.attrValues nodes)`
	var paths []string
	must(b, json.Unmarshal([]byte(nixtest.Run(b, dir, colmena(), "eval", "-f", "hive.nix", "-E", function)), &paths))
	for _, path := range paths {
		if !strings.Contains(script, path) {
			b.Errorf("Colmena's %s is not among Waggle's", path)
		}
	}
}

// BenchmarkOneOfMany compiles one node by name, in hives of 1 and of 100.
func BenchmarkOneOfMany(b *testing.B) {
	waggle, write := realHives(b)
	dirs, s := map[string]string{"of-1-s": write(1, ""), "of-100-s": write(100, "")}, samples{}
	for b.Loop() {
		for unit, dir := range dirs {
			s.add(unit, measure(b, dir, "", waggle, "compile", "--no-cache", "--on", "node-0").seconds)
		}
	}
	s.ratio("ratio", "of-100-s", "of-1-s")
	s.report(b)
}

// BenchmarkHundredSystems takes as much memory as is free: run it under a limit.
func BenchmarkHundredSystems(b *testing.B) {
	waggle, write := realHives(b)
	dir, s := write(100, ""), samples{}
	for b.Loop() {
		c := measure(b, dir, "", waggle, "compile", "--no-cache")
		s.add("s", c.seconds)
		s.add("MiB", c.mebibytes)
	}
	s.report(b)
}

// inTheLab has a node evaluate its real system, and then gives it one that the lab can build and run.
const inTheLab = `imports = [ ({ lib, ... }: {
  options.system.build = lib.mkOption {
    type = lib.types.submoduleWith { modules = [ ]; };
    apply = build: build // {
      toplevel = builtins.seq build.toplevel.drvPath (import ./system.nix { inherit name; buildPlatform = %q; version = "%d"; script = ": ${import ./download.nix}"; });
    };
  };
}) ];`

// download stands for what a build fetches from a cache.
const download = `let
  run = name: script: derivation { inherit name; version = %d; system = %q; builder = "/bin/sh"; PATH = "/lab/sw/bin"; args = [ "-ec" "${script} >$out; exit" ]; };
in run "download" "echo ${toString (builtins.genList (n: run "download-${toString n}" "head -c 1M /dev/urandom") 30)}"`

// BenchmarkFirstChange times a deploy of 8 real NixOS configurations, from a cold evaluation to the first activation and to the end.
// Their build needs 30 paths of 1 MiB from a cache, over a long link.
func BenchmarkFirstChange(b *testing.B) {
	checkout, l := realNixpkgs(b), lab.New(b)
	l.Patience = 20 * time.Minute
	d, hosts := l.Deployer, startFleet(l, 8, 0)
	d.WriteSystemNix()
	nixtest.Run(b, "/", "cp", "-a", checkout, d.Path("nixpkgs"))
	tools, version, s := commandsOf(b, l, []string{"apply", "--no-cache"}), 0, samples{}
	cache := l.Host(lab.Spec{Name: "cache"})
	d.Trust(cache)
	d.Link(cache, links[0].LinkSpec)
	d.Sh(`printf '%s\n' 'substitute = true' 'substituters = ssh://cache?trusted=true' >>/etc/nix/nix.conf`)
	write := func() {
		version++
		d.WriteFile("download.nix", fmt.Sprintf(download, version, lab.NativePlatform))
		d.Sh(`path=$(nix-build --no-out-link download.nix); nix-copy-closure --to cache "$path"; nix-store --delete $(nix-store --query --requisites "$path")`)
		options := fmt.Sprintf(inTheLab+`deployment = { tags = [ "nodes" ]; sshOptions = [ "-o" "ProxyJump=router" ]; };`, lab.NativePlatform, version)
		d.WriteFile("hive.nix", "("+fmt.Sprintf(realNodes, options, 8)+") ./nixpkgs")
	}
	write()
	// This writes the derivations, which both tools then find.
	d.Waggle("build").Expect(0)
	for b.Loop() {
		for tool, commands := range tools {
			write()
			l.ClearEvents()
			var run *lab.Process
			first := seconds(func() {
				// The router is no node here, so only the last of Colmena's commands is needed.
				run = d.Start(lab.Cmd{Args: commands[len(commands)-1]})
				l.Eventually("an activation has begun", func() bool { return run.Ended() || l.Events().Count(lab.Event{Kind: lab.ActivationStarted}) > 0 })
			})
			s.add(tool+"-first-s", first)
			s.add(tool+"-s", first+seconds(func() { run.Wait().Expect(0) }))
			assertVersion(b, tool, hosts[:8], version)
		}
	}
	s.ratio("first-ratio", "waggle-first-s", "colmena-first-s")
	s.ratio("ratio", "waggle-s", "colmena-s")
	s.report(b)
}
