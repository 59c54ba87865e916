package bench

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"waggle/tests/lab"
)

// packaged is a flake of one node, whose system needs so many packages, all of one version.
const packaged = `{
  outputs = _: {
    nixosConfigurations.web.config = {
      deployment.targetHost = "web";
      system.build.toplevel = import ./system.nix {
        name = "web";
        buildPlatform = %[1]q;
        version = "%[3]d";
        script = let
          package = n: builtins.toFile "p${builtins.substring 0 8 (builtins.hashString "md5" (toString n))}-%[3]d.0" "";
        in "cp ${builtins.toFile "packages" (toString (builtins.genList package %[2]d))} packages";
      };
    };
  };
}`

// BenchmarkDryRun gives the deployer's processor time for a preview in which every package changes.
func BenchmarkDryRun(b *testing.B) {
	l := lab.New(b)
	l.Host(lab.Spec{Name: "web"})
	d, s := l.Deployer, samples{}
	d.WriteSystemNix()
	for b.Loop() {
		for _, packages := range []int{400, 4000} {
			d.WriteFile("flake.nix", fmt.Sprintf(packaged, lab.NativePlatform, packages, 1))
			d.Waggle("apply").Expect(0)
			d.WriteFile("flake.nix", fmt.Sprintf(packaged, lab.NativePlatform, packages, 2))
			d.Waggle("build").Expect(0)
			d.WriteFile("/tmp/deploy", d.Waggle("compile").Expect(0).Stdout)
			run := d.Run("bash", "-c", "TIMEFORMAT='%U %S'; time sh /tmp/deploy --dry-run 2>&1").Expect(0)
			if !strings.Contains(run.Stdout, "1.0 -> 2.0") {
				b.Fatalf("the preview names no package:\n%s", run.Stdout)
			}
			var user, system float64
			_, err := fmt.Sscan(run.Stderr, &user, &system)
			must(b, err)
			s.add(strconv.Itoa(packages)+"-s", user+system)
		}
	}
	s.ratio("ratio", "4000-s", "400-s")
	s.report(b)
}
