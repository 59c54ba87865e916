package stored

import (
	"testing"

	"waggle/tests/fixture"
)

func TestHoldsOfVersion1(t *testing.T) {
	f := fixture.New(t)
	f.Node("web", "").WriteFile("/nix/var/waggle/v2/holds", frozen(t, "testdata/holds-v1.txt", nil))
	f.Apply(1).Says(`held by bob@laptop since 2026-12-03 10:00 UTC: it's "drained"`)
	f.Deployer.Waggle("hold", "--release").Expect(0)
	fixture.AssertContains(t, f.Deployer.Waggle("history", "web").Expect(0).Stdout, "11111111  2026-12-01 10:00  ann@desk", "the first", "22222222", "33333333")
	f.Apply(0)
}
