package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"waggle/nixeval/nixtest"
)

// wideFlake has plain nodes, half of which depend on a tag that the others hold.
const wideFlake = `{
  outputs = _: {
    nixosConfigurations = builtins.listToAttrs (builtins.genList (n: rec {
      name = "node-${toString n}";
      value.config = {
        deployment = if n < %[1]d / 2 then { tags = [ "first" ]; } else { dependsOn = [ "@first" ]; };
        system.build.toplevel = derivation { name = "nixos-system-${name}"; system = "x86_64-linux"; builder = "/bin/sh"; };
      };
    }) %[1]d);
  };
}`

// compileWide gives the folder of such a flake, and its script.
func compileWide(b *testing.B, waggle string, nodes int) (dir, script string) {
	dir = nixtest.TempDir(b)
	nixtest.Write(b, dir, map[string]string{"flake.nix": fmt.Sprintf(wideFlake, nodes)})
	nixtest.Commit(b, dir)
	return dir, measure(b, dir, "", waggle, "compile").stdout
}

// BenchmarkCompile5000 leaves only Go's part, by compiling from a warm cache.
func BenchmarkCompile5000(b *testing.B) {
	waggle, s := buildWaggle(b), samples{}
	nixtest.Isolate(b)
	dir, _ := compileWide(b, waggle, 5000)
	for b.Loop() {
		c := measure(b, dir, "", waggle, "compile")
		s.add("s", c.seconds)
		s.add("MiB", c.mebibytes)
		s.add("bytes/node", float64(len(c.stdout))/5000)
	}
	s.report(b)
}

// idleJobs leaves of a script its selection, scheduling and summary.
const idleJobs = `secure_store() { :; }
deploy_node() { begin_job; end_job done ''; }
main "$@"
`

func BenchmarkScheduling(b *testing.B) {
	waggle, s := buildWaggle(b), samples{}
	nixtest.Isolate(b)
	scripts := map[int]string{}
	for _, nodes := range []int{500, 5000} {
		dir, script := compileWide(b, waggle, nodes)
		scripts[nodes] = filepath.Join(dir, "idle")
		must(b, os.WriteFile(scripts[nodes], []byte(strings.TrimSuffix(script, "main \"$@\"\n")+idleJobs), 0o644))
	}
	for b.Loop() {
		for nodes, script := range scripts {
			c := measure(b, "/", "", "dash", script)
			if !strings.HasSuffix(c.stdout, fmt.Sprintf(": %d done.\n", nodes)) {
				b.Fatalf("not every node had its turn:\n%s", c.stdout)
			}
			s.add(fmt.Sprintf("%d-s", nodes), c.seconds)
		}
	}
	s.ratio("ratio", "5000-s", "500-s")
	s.report(b)
}
