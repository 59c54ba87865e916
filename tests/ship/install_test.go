package ship

import (
	"runtime"
	"testing"

	"waggle/nixeval/nixtest"
	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestInstalledBinaries(t *testing.T) {
	t.Parallel()
	platform := runtime.GOOS + "-" + runtime.GOARCH
	for name, install := range map[string]string{
		"go install": `GOBIN="$0" go install -buildvcs=false ./cmd/waggle`,
		"make dist": `make -s dist VERSION=v9 DIST="$0" PLATFORMS=` + platform + ` GOFLAGS=-buildvcs=false && cd "$0" && sha256sum -c SHA256SUMS &&
			tar -xzf waggle-v9-*.tar.gz --strip-components 1 && test "$(./waggle --version)" = "waggle v9" &&
			./waggle man | cmp - waggle.1 && ls completions/waggle.bash completions/_waggle completions/waggle.fish`,
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture.New(t)
			z, far := fixture.StartZones(f.Lab, 0), f.NewDeployer("far")
			nixtest.Run(t, lab.Source(), "sh", "-c", install, far.Path("bin"))
			far.WriteFlake(fixture.ZonesHive(lab.System{}))
			far.Sh("mv bin /tmp/bin")
			far.Run("/tmp/bin/waggle", "apply", "--reboot").Expect(0)
			z.AssertRebootedInOrder(f.Lab)
			fixture.AssertOn(t, z.Storage, far.SystemOf("site-storage"))
		})
	}
}
