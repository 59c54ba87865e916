package manual

import (
	"slices"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// packages stand in for those of the recipes. Each has one program, which notes that it ran.
const packages = `builtins.mapAttrs (name: program: derivation {
	inherit name; system = arguments.system; builder = "/bin/sh"; PATH = "/lab/sw/bin";
	args = [ "-ec" "mkdir -p $out/bin; echo '#!/bin/sh\nexec lab-note ${program}' >$out/bin/${program}; chmod +x $out/bin/${program}" ];
}) { etcd = "etcdctl"; shop-migrations = "migrate"; }`

// newCook gives a reader who has the flake that the recipes share, and the page.
func newCook(t *testing.T) (reader, string) {
	t.Helper()
	r, text := newReader(t, "docs/recipes.md")
	d := r.Deployer
	d.Sh("mv /tmp/nixpkgs/default.nix /tmp/nixpkgs/plain.nix")
	d.WriteFile("/tmp/nixpkgs/default.nix", "arguments: import ./plain.nix arguments // "+packages)
	d.WriteFile("flake.nix", blocks(text, "nix")[0])
	r.lockNixpkgs()
	return r, text
}

// TestRecipesForASite follows those recipes in turn, in one lab.
func TestRecipesForASite(t *testing.T) {
	r, text := newCook(t)
	d := r.Deployer
	follow := func(heading string) {
		r.ClearEvents()
		r.follow(section(t, text, heading))
	}
	// A host that deploys has BusyBox, which serves the health check.
	router, webs := r.site(lab.Spec{Name: "web-1", Deploys: true}, lab.Spec{Name: "web-2", Deploys: true})
	r.configure(lab.System{Kernel: "6.12"}, router)
	r.configure(lab.System{}, webs...)
	follow("A site behind a router")
	r.assertRun("1", router, webs[0], webs[1])
	r.AssertOrder(router.Did(lab.Booted), webs[0].Did(lab.LoggedIn))

	for _, web := range webs {
		web.WriteFile("/tmp/www/index.html", "up")
		web.Start(lab.Cmd{Args: []string{"busybox", "httpd", "-f", "-h", "/tmp/www"}})
	}
	d.WriteFile("balancer.sh", `lab-note "$1" "$WAGGLE_NODE"`)
	r.configure(lab.System{Version: "2"}, webs...)
	follow("Draining a load balancer")
	r.assertRun("2", webs...)
	r.assertTurns(webs, func(h *lab.Host) []lab.Event {
		return []lab.Event{{Text: "drain " + h.Name}, h.Did(lab.ActivationEnded), {Text: "ready " + h.Name}}
	})

	r.configure(lab.System{Version: "3"}, webs...)
	follow("A canary")
	r.assertRun("3", webs...)
	r.AssertOrder(lab.Event{Text: "ready web-1"}, lab.Event{Text: "drain web-2"})

	d.Commit()
	d.Sh("git update-ref refs/remotes/origin/main HEAD")
	r.configure(lab.System{Version: "4"}, webs[0])
	d.Commit()
	follow("Review and deploy from CI")
	r.assertRun("4", webs[0])
	fixture.AssertContains(t, d.ReadFile("/tmp/comment.md"), "web-1")
	fixture.AssertContains(t, d.Waggle("history", "web-1").Expect(0).Stdout, d.Sh("git rev-parse --short=8 HEAD")+"  ")

	months := blocks(section(t, text, "An air gap with monthly updates"), "console")
	d.Sh("mkdir -p /mnt/stick")
	r.run(months[0])
	r.run(months[1])
	r.configure(lab.System{Version: "5"}, webs[0])
	for _, session := range months[2:] {
		r.run(session)
	}
	r.assertRun("5", webs[0])
}

func TestRecipeForAMigration(t *testing.T) {
	r, text := newCook(t)
	hosts := r.Hosts(lab.Spec{Name: "db"}, lab.Spec{Name: "web-1"})
	r.configure(lab.System{}, hosts...)
	r.follow(section(t, text, "A schema migration"))
	r.AssertOrder(hosts[0].Did(lab.ActivationEnded), fixture.Noted("migrate"), hosts[1].Did(lab.ActivationStarted))
	r.AssertCount(1, fixture.Noted("migrate"))
	for _, h := range hosts {
		fixture.AssertOn(t, h, h.Initial)
	}
}

func TestRecipeForAQuorum(t *testing.T) {
	r, text := newCook(t)
	members := r.Hosts(lab.Spec{Name: "etcd-1"}, lab.Spec{Name: "etcd-2"}, lab.Spec{Name: "etcd-3"})
	r.configure(lab.System{Kernel: "6.12"}, members...)
	r.follow(section(t, text, "A rolling kernel update of a quorum"))
	r.assertRun("1", members...)
	r.assertTurns(members, func(h *lab.Host) []lab.Event { return []lab.Event{h.Did(lab.RebootRequested), h.Did(lab.Booted)} })
	events := r.Events()
	for _, h := range members {
		if later := events[max(0, events.Index(h.Did(lab.Booted))):]; later.Count(lab.Event{Host: h.Name, Text: "etcdctl"}) == 0 {
			t.Errorf("%s was not checked after its reboot", h.Name)
		}
	}
}

func TestRecipeForAKernelCanary(t *testing.T) {
	r, text := newCook(t)
	router, webs := r.site(lab.Spec{Name: "web-1"}, lab.Spec{Name: "web-2"})
	r.configure(lab.System{Kernel: "6.12"}, router, webs[0], webs[1])
	r.follow(section(t, text, "A kernel canary"))
	r.assertRun("1", router, webs[0], webs[1])
	r.AssertOrder(webs[0].Did(lab.Booted), webs[1].Did(lab.RebootRequested), webs[1].Did(lab.Booted), router.Did(lab.RebootRequested))
	r.AssertCount(1, webs[0].Did(lab.Booted))
}

// TestRecipesForAnInstall does by hand what nixos-anywhere would: it leaves the machine on the system that was built.
func TestRecipesForAnInstall(t *testing.T) {
	r, text := newCook(t)
	d := r.Deployer
	router, behind := r.site(lab.Spec{Name: "db"})
	db := behind[0]
	r.configure(lab.System{}, router)
	d.WriteFile("/etc/secrets/db-token", "sesame")
	d.WriteFile("hosts/db/configuration.nix", `{ lib, pkgs, ... }: {
		options.system.build.diskoScript = lib.mkOption { type = lib.types.raw; };
		config.system.build = { diskoScript = pkgs.etcd; toplevel = import ../../system.nix `+lab.System{}.Nix("db")+`; }; }`)

	install := section(t, text, "A first install with nixos-anywhere")
	sessions := blocks(install, "console")
	d.WriteFile("nodes.nix", blocks(install, "nix")[0])
	r.run(sessions[0])
	d.Sh(`test -d /tmp/disko/bin
		NIX_SSHOPTS='-F /tmp/ssh'; export NIX_SSHOPTS
		printf 'StrictHostKeyChecking no\nUserKnownHostsFile /dev/null\nHost db\nProxyJump 192.0.2.1\n' >/tmp/ssh
		nix-copy-closure --to root@db .gcroots/node-db`)
	db.Sh(`nix-env --profile /nix/var/nix/profiles/system --set "$1"; "$1/bin/switch-to-configuration" switch`, d.Sh("readlink -f .gcroots/node-db"))
	r.ClearEvents()
	r.run(sessions[1])
	r.assertRun("1", db)
	r.AssertNone(db.Did(lab.ActivationStarted))
	fixture.AssertEqual(t, "the key", db.ReadFile("/var/lib/secrets/token"), "sesame")

	d.Waggle("hold", "--on", "db", "-m", "a new disk").Expect(0)
	db.Sh(`rm -r /nix/var/waggle /var/lib/secrets "$1"; ssh-keygen -q -t ed25519 -N '' -f "$1"`, "/etc/ssh/ssh_host_ed25519_key")
	db.StartSSH()
	_, forget, _ := strings.Cut(d.Waggle("apply", "--on", "db").Expect(1).Output(), "ssh-keygen ")
	d.Sh("ssh-keygen " + linesOf(forget)[0])
	d.WriteFile("nodes.nix", strings.Replace(d.ReadFile("nodes.nix"), "jumpHost", `hooks.after = [ { command = [ "lab-note" "ready" ]; } ]; jumpHost`, 1))
	r.follow(section(t, text, "Reinstalling a node"))
	r.AssertOrder(db.Did(lab.ActivationEnded), fixture.Noted("ready"))
	fixture.AssertEqual(t, "the key", db.ReadFile("/var/lib/secrets/token"), "sesame")
}

// assertTurns fails the test unless each host's events come in order, and before or after all of every other's.
func (r reader) assertTurns(hosts []*lab.Host, turn func(*lab.Host) []lab.Event) {
	r.t.Helper()
	events := r.Events()
	var all []lab.Event
	for _, h := range slices.SortedFunc(slices.Values(hosts), func(a, b *lab.Host) int { return events.Index(turn(a)[0]) - events.Index(turn(b)[0]) }) {
		all = append(all, turn(h)...)
	}
	r.AssertOrder(all...)
}
