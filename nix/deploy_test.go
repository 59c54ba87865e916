package nix_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"waggle/nixeval/nixtest"
)

// site is a user's flake, which takes Waggle's as an input. Waggle's own nixpkgs
// cannot be fetched here, so every test also shows that it is not forced.
type site struct {
	*testing.T
	dir, waggle, compiler string
}

// write makes a flake with the hives of testdata/zones.nix, whose package
// `deploy` is mkDeploy with these arguments.
func (s site) write(changes, arguments string) {
	nixtest.Write(s, s.dir, map[string]string{"flake.nix": fmt.Sprintf(`{
		inputs.waggle.url = %q;
		outputs = { self, waggle }: let system = %q; in import ./zones.nix { inherit system waggle; changes = { %s }; } // {
			packages.${system}.deploy = waggle.lib.mkDeploy { inherit system; compiler = %q; %s };
		};
	}`, s.waggle, nixtest.System(), changes, s.compiler, arguments)})
	nixtest.Run(s, s.dir, "git", "add", "--all")
	_, err := nix(s.dir, "flake", "lock")
	must(s.T, err)
}

func (s site) try(attribute string) (string, error) {
	link := filepath.Join(nixtest.TempDir(s), "result")
	if _, err := nix(s.dir, "build", "--print-build-logs", "--option", "allow-import-from-derivation", "false", "--out-link", link, ".#"+attribute); err != nil {
		return "", err
	}
	return os.Readlink(link)
}

// expect builds a package, and compares its script with what the command line
// compiles, and its closure with the names given.
func (s site) expect(attribute string, compile []string, closure ...string) {
	s.Helper()
	out, err := s.try(attribute)
	must(s.T, err)
	script := read(s.T, out+"/bin/deploy")
	equal(s.T, nixtest.Run(s, s.dir, append([]string{s.compiler + "/bin/waggle", "compile"}, compile...)...)+"\n", script)
	equal(s.T, closure, s.closure(out))
}

// closure gives the sorted names of the store paths that out refers to.
func (s site) closure(out string) (names []string) {
	for path := range strings.FieldsSeq(nixtest.Run(s, "", "nix-store", "--query", "--requisites", out)) {
		if _, name, _ := strings.Cut(filepath.Base(path), "-"); path != out {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (s site) refuses(parts ...string) {
	s.Helper()
	_, err := s.try("deploy")
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			s.Errorf("want an error that says %q, got: %v", part, err)
		}
	}
}

func TestMkDeploy(t *testing.T) {
	built := filepath.Join(nixtest.TempDir(t), "compiler")
	goTool(t, "build", "-o", built+"/bin/waggle", "./cmd/waggle")
	nixtest.Isolate(t)
	base := site{dir: nixtest.TempDir(t), waggle: publish(t), compiler: nixtest.Run(t, "", "nix-store", "--add", built)}
	nixtest.Write(t, base.dir, map[string]string{"zones.nix": read(t, "testdata/zones.nix"), "id": "", "key": ""})
	nixtest.Commit(t, base.dir)
	run := func(name string, test func(site)) {
		t.Run(name, func(t *testing.T) {
			s := base
			s.T = t
			test(s)
		})
	}
	everything := []string{"drain", "probe", "system-router", "system-server", "system-storage"}
	const plain = "hive = self.plain;"
	compile := func(args ...string) []string { return append(args, "-f", ".#plain") }

	run("flags", func(s site) {
		s.write("", plain+`goal = "boot"; reboot = true; parallel = 3;`)
		s.expect("deploy", compile("boot", "--reboot", "--parallel", "3"), everything...)
		s.write("", plain+`reboot = "if-needed";`)
		s.expect("deploy", compile("--reboot-if-needed"), everything...)
	})
	run("nix run", func(s site) {
		s.write("", plain)
		help, err := nix(s.dir, "run", ".#deploy", "--", "--help")
		must(s.T, err)
		equal(s.T, true, strings.Contains(help, "--reboot"))
	})
	run("pkgs", func(s site) {
		// Each package has an awk, which tells that it was run.
		s.write("", plain+`on = "router"; pkgs = builtins.mapAttrs (name: _: builtins.path { inherit name; path = ./package; }) {
			coreutils = 0; findutils = 0; gawk = 0; gnugrep = 0; gnused = 0; openssh = 0; zstd = 0;
		} // { lib.makeBinPath = all: builtins.concatStringsSep ":" (map (package: "${package}/bin") all); };`)
		awk, err := exec.LookPath("awk")
		must(s.T, err)
		nixtest.Write(s, s.dir, map[string]string{"package/bin/awk": "#!/bin/sh\necho \"$0\" >\"$RAN\"\nexec " + awk + " \"$@\"\n"})
		must(s.T, os.Chmod(filepath.Join(s.dir, "package/bin/awk"), 0o755))
		nixtest.Run(s, s.dir, "git", "add", "--all")
		out, err := s.try("deploy")
		must(s.T, err)
		equal(s.T, []string{"coreutils", "findutils", "gawk", "gnugrep", "gnused", "openssh", "system-router", "zstd"}, s.closure(out))

		ran := filepath.Join(nixtest.TempDir(s), "ran")
		nixtest.Run(s, "", "env", "RAN="+ran, "sh", "-c", `"$0" --on nobody; [ $? = 2 ]`, out+"/bin/deploy")
		equal(s.T, true, strings.HasSuffix(read(s.T, ran), "-coreutils/bin/awk\n"))
	})
	run("parts evaluate no other system", func(s site) {
		s.write(`storage.system = abort "the system was evaluated";`, plain+`on = [ "@routers" "server" ];`)
		s.expect("deploy", compile("--on", "@routers,server"), "drain", "system-router", "system-server")
		s.expect("deploy.tags.routers", compile("--on", "@routers"), "system-router")
		s.write(`storage = abort "the node was read";`, plain+`on = " server "; wholeHive = false;`)
		s.expect("deploy", compile("--on", "server", "--no-whole-hive"), "drain", "system-server")
		s.expect("deploy.nodes.router", compile("--on", "router", "--no-whole-hive"), "system-router")
		s.write(`storage = throw "the neighbour is broken";`, plain)
		s.expect("deploy.nodes.router", compile("--on", "router"), "system-router")
	})
	run("a limit reads every node", func(s site) {
		for _, holder := range []string{"server", "router", "storage"} {
			s.write(holder+`.maxUnavailable."*" = 1; storage.system = abort "the system was evaluated";`, plain)
			s.expect("deploy.nodes.server", compile("--on", "server"), "drain", "system-server")
		}
	})
	run("nodes that need no system here", func(s site) {
		s.write(`server = { targetHost = null; system = abort "the system was evaluated"; }; router.buildOnTarget = true;`, plain)
		s.expect("deploy", compile(), "probe", "system-router.drv", "system-storage")
	})
	run("refusals", func(s site) {
		s.write(`router.dependsOn = [ "storage" ];`, plain)
		s.refuses("cycle", "storage")
		s.write(`router.dependOn = [ ];`, plain)
		s.refuses("router: deployment.dependOn: there is no such option")
		s.write("", plain+`on = [ "ruoter" ];`)
		s.refuses(`did you mean "router"?`)
		s.write("", plain+`reboot = "always";`)
		s.refuses(`reboot must be true, false or "if-needed"`)
	})
	run("every form", func(s site) {
		nixtest.Nixpkgs(s, filepath.Join(s.dir, "nixpkgs"))
		for _, form := range []string{"colmena", "colmenaHive", "nixosConfigurations"} {
			s.write("", "hive = self."+form+";")
			s.expect("deploy", []string{"-f", ".#" + form}, everything...)
		}
	})
	run("no secret reaches the store", func(s site) {
		s.write("", plain)
		s.expect("deploy", compile(), everything...)
		for _, pattern := range []string{"*-hive.json", "*-deploy.drv", "*-deploy/bin/deploy"} {
			files, err := filepath.Glob(filepath.Join(os.Getenv("NIX_STORE_DIR"), pattern))
			must(s.T, err)
			equal(s.T, true, len(files) > 0)
			for _, file := range files {
				equal(s.T, false, strings.Contains(read(s.T, file), "hunter2"))
			}
		}
	})
}
