package ship

import (
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// runShortOfRoom has the hosts' Nix collect garbage whenever it can, and take paths from the folder /cache.
func runShortOfRoom(hosts ...*lab.Host) {
	for _, h := range hosts {
		h.Sh(`printf '%s\n' "$@" >>/etc/nix/nix.conf`, "min-free = 1000000000000000", "require-sigs = false", "substituters = file:///cache")
		// A daemon reads them when it starts.
		h.PowerOn()
	}
}

// fillCache puts the deployer's store paths that match a pattern into the hosts' /cache.
func fillCache(d *lab.Deployer, pattern string, hosts ...*lab.Host) {
	archive := d.Sh(`nix --extra-experimental-features nix-command copy --to file:///tmp/cache /nix/store/$1; tar -c -C /tmp cache | base64`, pattern)
	for _, h := range hosts {
		h.Sh(`echo "$1" | base64 -d | tar -x -C /`, archive)
	}
}

func TestShipToANodeBelowMinFree(t *testing.T) {
	const check = `healthChecks.cmd = [ { cmd = [ "/bin/sh" (builtins.toFile "check" "test -e ${builtins.toFile "tool-cached" ""}") ]; } ];`
	f := fixture.New(t)
	d := f.Deployer
	web := f.Add(lab.Spec{Name: "web"}, check)
	guest := f.Add(lab.Spec{Name: "guest", User: "ann", Sudo: lab.SudoRefuses}, `targetUser = "ann";`)
	builder := f.Add(lab.Spec{Name: "builder"}, "buildOnTarget = true;")
	runShortOfRoom(web, guest, builder)
	f.SetSystem(lab.System{Packages: []string{"cached", "sent"}, Units: map[string]string{"a.service": "cached"}})
	d.Waggle("build", "--on", "web").Expect(0)
	fillCache(d, "*-cached", web, guest)
	fillCache(d, "*-unit", builder)

	pushed := f.Apply(0, "push", "--on", "guest").Nodes["guest"].System
	guest.Sh(`nix-store --check-validity "$1"`, pushed)
	f.Apply(0, "--on", "web,builder").Ends(fixture.Statuses{"web": "done", "builder": "done"})
	f.AssertDeployed(web, builder)

	// A system that is there already, with no root, outlasts the arrival of a check's tools.
	f.SetSystem(lab.System{Version: "2"})
	f.Apply(0, "push", "--on", "web")
	web.Sh("cd /nix/var/nix/gcroots; rm waggle-incoming")
	f.Declare("web", `healthChecks.cmd = [ { cmd = [ "/bin/sh" (builtins.toFile "check" "true") ]; } ];`)
	f.Apply(0, "--on", "web")
	f.AssertDeployed(web)
}

func TestShipPastACacheThatDoesNotAnswer(t *testing.T) {
	f := fixture.New(t)
	web := f.Node("web", "")
	runShortOfRoom(web)
	web.Sh(`printf '%s\n' "$@" >>/etc/nix/nix.conf`, "substituters = http://127.0.0.1:1?priority=1 file:///cache", "download-attempts = 1")
	f.SetSystem(lab.System{Packages: []string{"cached", "sent"}})
	f.Deployer.Build("web")
	fillCache(f.Deployer, "*-cached", web)

	f.Apply(0, "-v").Says("-cached' from 'file:///cache'")
	f.AssertDeployed(web)
}

func TestShipThroughASiteBelowMinFree(t *testing.T) {
	f := fixture.New(t)
	router := f.Add(lab.Spec{Name: "router"}, "")
	web := f.Host(lab.Spec{Name: "web", Behind: router})
	runShortOfRoom(router, web)
	f.Declare("web", copyVia(router.ServeStore("lab-note served", web)))
	f.SetSystem(lab.System{Packages: []string{"cached"}, Script: "seq 100000 >numbers"})
	f.Deployer.Build("web")
	fillCache(f.Deployer, "*-cached", router)

	f.Apply(0, "--on", "web")
	f.AssertCount(1, fixture.Noted("served"))
	f.AssertDeployed(web)
}

// cacheProgram answers for a binary cache that has whatever the store has, as nix-serve does.
const cacheProgram = `#!/bin/sh
export PATH=/lab/sw/bin HOME=/root
name=${PATH_INFO#/}
for path in /nix/store/"${name%.narinfo}"-*; do
	[ ! -e "$path" ] || nix --extra-experimental-features nix-command copy --to 'file:///served?compression=none' "$path" >&2
done
[ -f "/served/$name" ] || { printf 'HTTP/1.0 404 Not Found\r\n\r\n'; exit; }
printf 'Content-Type: application/octet-stream\r\n\r\n'
cat "/served/$name"
`

func TestShipEachByteOnceFromASiteThatIsASubstituter(t *testing.T) {
	f := fixture.New(t)
	router := f.Node("router", "")
	web := f.Host(lab.Spec{Name: "web", Behind: router})
	cache := strings.Replace(router.ServeStore(""), "ssh://root@", "http://", 1) + "/cgi-bin/cache"
	router.WriteFile("/www/cgi-bin/cache", cacheProgram)
	router.WriteFile("/served/nix-cache-info", "StoreDir: /nix/store\n")
	router.Sh("chmod +x /www/cgi-bin/cache; /lab/usr/bin/busybox httpd -h /www")
	web.Sh(`echo "substituters = $1" >>/etc/nix/nix.conf`, cache)
	f.Declare("web", copyVia(cache))
	writeRelease(f, release{parts: 1, size: siteSize})
	link := f.Deployer.Link(router, lab.LinkSpec{})

	run := f.Apply(0, "--on", "web")
	if link.Sent() > siteSize*3/2 {
		t.Errorf("%d bytes crossed the link for %d:\n%s", link.Sent(), siteSize, run.Output())
	}
	f.AssertDeployed(web)
}

func copyVia(store string) string {
	return `jumpHost = "router"; copyVia = { node = "router"; store = ` + lab.Quote(store) + "; };"
}
