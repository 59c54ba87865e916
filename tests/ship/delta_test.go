package ship

import (
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestShipDeltasUnderEveryShellAndAwk(t *testing.T) {
	f := fixture.New(t)
	d, h := f.Deployer, f.Node("web", "")
	link, r := d.Link(h, lab.LinkSpec{}), release{parts: 3, size: 400_000}
	writeRelease(f, r)
	fixture.AssertEqual(t, "saved on the first run", f.Apply(0).Nodes["web"].Copy.SavedByDeltas, 0)
	for shell, awk := range map[string]string{"dash": "mawk", "bash": "gawk", "ash": "busybox", "mksh": "original-awk"} {
		// Only Waggle's own root keeps the base on the deployer.
		d.Sh(`nix-store --gc; mkdir /tmp/$1; ln -s "$(command -v $2)" /tmp/$1/awk`, shell, awk)
		r.version++
		writeRelease(f, r)
		args, before := lab.Shells[shell].Args(f.Compile(), "--report", fixture.ReportFile), link.Sent()
		run := f.Finish(d.Start(lab.Cmd{Args: args, Env: []string{"PATH=/tmp/" + shell + ":" + lab.Path}}), 0).Says("deltas saved 1.1 MiB")
		if sent, copied := link.Sent()-before, run.Nodes["web"].Copy; sent > 120_000 || copied.Sent > sent || copied.Size < 1_200_000 || copied.SavedByDeltas < 1_190_000 {
			t.Errorf("under %s, %d bytes crossed the link, and the report has %+v", shell, sent, copied)
		}
		f.AssertDeployed(h)
	}
	h.Sh("nix-store --verify --check-contents")
	fixture.AssertEqual(t, "the systems that are kept", d.Sh("readlink ~/.local/state/waggle/bases/*/system*"), h.Running())

	kept := h.Running()
	r.version++
	writeRelease(f, r)
	fixture.AssertEqual(t, "--no-delta sent it whole", f.Apply(0, "--no-delta").Nodes["web"].Copy.Sent > 1_200_000, true)
	fixture.AssertEqual(t, "what is kept after --no-delta", d.Sh("readlink ~/.local/state/waggle/bases/*/system*"), kept)
}

func TestShipADeltaOfAPathOfSeveralSlices(t *testing.T) {
	f := fixture.New(t)
	h, r := f.Node("web", ""), release{parts: 1, size: 36_000_000}
	writeRelease(f, r)
	f.Apply(0, "--no-gzip")
	r.version++
	writeRelease(f, r)
	fixture.AssertEqual(t, "little was sent", f.Apply(0).Nodes["web"].Copy.Sent < 100_000, true)
	f.AssertDeployed(h)
}

func TestShipWholePathsWhenABaseDiffers(t *testing.T) {
	f := fixture.New(t)
	h, r := f.Node("web", ""), release{parts: 2, size: 400_000}
	writeRelease(f, r)
	f.Apply(0)
	// A build that is not reproducible gives two machines other bytes under one name.
	h.Sh("printf other | dd of=$(ls -d /nix/store/*-partb-*) bs=1 seek=9000 conv=notrunc")
	r.version++
	writeRelease(f, r)
	f.Apply(0).Says("sending the rest as whole paths")
	f.AssertDeployed(h)
	h.Sh(`nix-store --verify-path $(nix-store -qR "$1")`, h.Running())
	fixture.AssertEqual(t, "what is left in the node's /tmp", h.Sh("ls /tmp"), "")
}

func TestShipASliceIsPackedOnceForAllNodes(t *testing.T) {
	f := fixture.New(t)
	hosts, r := []*lab.Host{f.Node("a", ""), f.Node("b", ""), f.Node("c", "")}, release{parts: 1, size: 400_000}
	writeRelease(f, r)
	f.Apply(0)
	r.version++
	writeRelease(f, r)
	f.Finish(f.Deployer.Start(lab.Cmd{Args: []string{f.Compile()}, Env: spyOn(f.Deployer, "zstd")}), 0)
	// Each node has one slice of its own, for its system's top path.
	fixture.AssertEqual(t, "deltas that were made", strings.Count(f.Deployer.ReadFile("/tmp/calls"), "--patch-from"), 1+len(hosts))
	f.AssertDeployed(hosts...)
}
