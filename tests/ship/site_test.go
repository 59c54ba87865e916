package ship

import (
	"fmt"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

const (
	siteSize  = 1_000_000
	siteRoots = "ls /nix/var/nix/gcroots/waggle-site"
)

// newSite starts a router and nodes behind it, which may read its store.
func newSite(t *testing.T, names ...string) (f *fixture.Fleet, router *lab.Host, nodes []*lab.Host) {
	f = fixture.New(t)
	router = f.Node("router", "")
	for _, name := range names {
		nodes = append(nodes, f.Host(lab.Spec{Name: name, Behind: router}))
	}
	store := router.ServeStore("lab-note served", nodes...)
	for _, name := range append(names, "router") {
		f.Declare(name, fmt.Sprintf(`jumpHost = "router"; copyVia = { node = "router"; store = %q; };`, store))
	}
	return f, router, nodes
}

func TestShipEachByteOnceToASite(t *testing.T) {
	f, router, nodes := newSite(t, "a", "b", "c")
	link, r := f.Deployer.Link(router, lab.LinkSpec{}), release{parts: 2, size: siteSize / 2}
	sends := func(most int, args ...string) {
		t.Helper()
		writeRelease(f, r)
		r.version++
		before := link.Sent()
		run := f.Apply(0, args...)
		if sent := link.Sent() - before; sent > most || strings.Contains(run.Output(), "direct") {
			t.Errorf("%d bytes crossed the link, and at most %d should:\n%s", sent, most, run.Output())
		}
		f.AssertDeployed(nodes...)
		fixture.AssertEqual(t, "the roots that are left", router.Sh(siteRoots), "")
	}

	sends(siteSize*3/2, "--on", "a,b,c")
	f.AssertUntouched(router)
	f.ClearEvents()
	// The router has the nodes' paths as bases, though it has never run them.
	sends(siteSize/2, "--on", "a,b,c")
	fixture.AssertEqual(t, "fetches", f.Events().Count(lab.Event{Text: "served"}), len(nodes))
	f.ClearEvents()
	sends(siteSize * 3 / 2)
	f.AssertOrder(router.Did(lab.ActivationEnded), nodes[0].Did(lab.LoggedIn))
}

func TestShipNothingThatASiteHasAltered(t *testing.T) {
	f, router, nodes := newSite(t, "a")
	r := release{parts: 1, size: siteSize}
	for _, serve := range []string{
		// This one also shows that the paths are rooted while they are fetched.
		`lab-note roots $(ls /nix/var/nix/gcroots/waggle-site/*); printf forged | dd of=$(ls -d /nix/store/*-parta-1.0) bs=1 seek=9000 conv=notrunc 2>/dev/null`,
		"exit 1",
	} {
		store := router.ServeStore(serve)
		writeRelease(f, r)
		r.version++
		f.Apply(0, "--on", "a").Says("warning: a: cannot fetch from " + store + ", so the copy is direct")
		f.AssertDeployed(nodes...)
		nodes[0].Sh("nix-store --verify --check-contents")
	}
	fixture.AssertContains(t, f.Events().String(), "-nixos-system-a-1")

	defer router.FillStore()()
	writeRelease(f, r)
	f.Apply(0, "--on", "a").Says("warning: a: cannot copy by way of router, so the copies are direct")
	f.AssertDeployed(nodes...)
	fixture.AssertEqual(t, "the roots that are left", router.Sh(siteRoots), "")
}

func TestShipASavedPlanKeepsItsSite(t *testing.T) {
	f, router, nodes := newSite(t, "a")
	d := f.Deployer
	writeRelease(f, release{parts: 1, size: siteSize})
	d.Waggle("plan", "--on", "a", "-o", "/tmp/plan").Expect(0)
	fixture.AssertContains(t, d.Waggle("explain", "--plan", "/tmp/plan", "--node", "a").Expect(0).Stdout, "for what was sent to router")
	f.Apply(0, "--plan", "/tmp/plan").Says("copying to router, for its site")
	fixture.AssertEqual(t, "fetches", f.Events().Count(lab.Event{Text: "served"}), 1)
	f.AssertDeployed(nodes...)
	f.AssertUntouched(router)
}
