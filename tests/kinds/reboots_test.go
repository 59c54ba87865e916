package kinds

import (
	"fmt"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// shop gives a profile whose activation fills /run, and whose check needs that and fails while the host has /var/lib/ill.
func shop(version string) string {
	return fmt.Sprintf(`healthTimeout = 1; profiles.shop = { path = %s; activate = "touch /run/shop; lab-note shop is up"; %s };`,
		lab.Package{Name: "shop", Version: version}.Expr(), fixture.Checks("test -e /run/shop -a ! -e /var/lib/ill && lab-note shop serves"))
}

func writeNodes(f *fixture.Fleet, version string, deployments map[string]string) {
	var nodes strings.Builder
	for name, deployment := range deployments {
		fmt.Fprintf(&nodes, "%s = %s;\n", name, nixos(name, lab.System{Version: version}, deployment))
	}
	write(f, "nixosConfigurations = {\n"+nodes.String()+"};")
}

func reboot(f *fixture.Fleet, exit int, args ...string) fixture.Run {
	return f.Finish(f.Deployer.StartWaggle(append([]string{"reboot", "--report", fixture.ReportFile}, args...)...), exit)
}

func TestARebootObeysTheLimitsOfItsProfiles(t *testing.T) {
	f := newFleet(t)
	a, b := f.Host(lab.Spec{Name: "a"}), f.Host(lab.Spec{Name: "b"})
	limited := func(version string) string { return shop(version) + `maxUnavailable."*.shop" = 1;` }
	writeNodes(f, "1", map[string]string{"a": limited("1"), "b": limited("1")})
	f.Apply(0)
	assertOneAtATime := func() {
		t.Helper()
		first, second := a, b
		if f.Events().Index(b.Did(lab.RebootRequested)) < f.Events().Index(a.Did(lab.RebootRequested)) {
			first, second = b, a
		}
		f.AssertOrder(first.Did(lab.Booted), lab.Event{Host: first.Name, Text: "shop is up"}, second.Did(lab.RebootRequested), lab.Event{Host: second.Name, Text: "shop is up"})
		f.AssertCount(2, fixture.Noted("shop is up"))
	}
	f.ClearEvents()
	reboot(f, 0).Ends(statuses{"a": "done", "b": "done"})
	assertOneAtATime()

	writeNodes(f, "2", map[string]string{"a": limited("2"), "b": limited("2")})
	f.ClearEvents()
	f.Apply(0, "--reboot")
	assertOneAtATime()

	b.WriteFile("/var/lib/ill", "")
	reboot(f, 1, "--on", "a").Ends(statuses{"a": "skipped"}).Says("b.shop fails the health check")
}

func TestAProfileThatDoesNotComeBackHoldsItsMachinesDependents(t *testing.T) {
	f := newFleet(t)
	db, app := f.Host(lab.Spec{Name: "db"}), f.Host(lab.Spec{Name: "app"})
	writeNodes(f, "1", map[string]string{"db": shop("1"), "app": `dependsOn = [ "db.shop" ];`})
	f.Apply(0)
	db.WriteFile("/var/lib/ill", "")
	reboot(f, 1).Ends(statuses{"db": "failed", "app": "skipped"}).Stops("db", "parts").Says("db.shop, on the same machine, has not come back")
	reboot(f, 1, "--if-needed").Ends(statuses{"db": "failed", "app": "skipped"})
	f.AssertNone(app.Did(lab.RebootRequested))
	db.Sh("rm /var/lib/ill")
	reboot(f, 0, "--if-needed").Ends(statuses{"db": "done", "app": "unchanged"})
	f.Deployer.Waggle("status", "--exit-code").Expect(0)

	db.PowerOn()
	fixture.AssertContains(t, f.Deployer.Waggle("status", "--exit-code").Expect(3).Stdout, "its machine has booted since its activation")
	f.Apply(0).Ends(statuses{"db": "unchanged", "db.shop": "done", "app": "unchanged"})
	f.Apply(0).Ends(statuses{"db": "unchanged", "db.shop": "unchanged", "app": "unchanged"})

	// What a reboot has done for a profile is no run to undo.
	writeNodes(f, "2", map[string]string{"db": shop("2"), "app": ""})
	f.Apply(0, "--reboot")
	f.Deployer.Waggle("rollback", "--reboot-if-needed").Expect(0)
	assertEnds(t, db.Sh("readlink -f /nix/var/nix/profiles/per-user/root/shop"), "shop-1")
}

func TestASecondNodeOnAMachineKeepsItsKeys(t *testing.T) {
	f := newFleet(t)
	h := f.Host(lab.Spec{Name: "web"})
	const key = `keys.token.text = "secret";`
	declare := func(ofSystem, ofSecond string) {
		write(f, "nixosConfigurations = { web = "+nixos("web", lab.System{}, ofSystem)+"; second = "+withoutSystem(`targetHost = "web";`+appProfile("1", "")+ofSecond)+"; };")
	}
	declare(key, "")
	f.Apply(0)
	declare("", key)
	f.Apply(0, "--on", "web", "--prune-keys")
	fixture.AssertEqual(t, "the key that has moved", h.ReadFile("/run/keys/token"), "secret")
	for _, args := range [][]string{nil, {"--on", "web"}} {
		reboot(f, 0, args...)
		fixture.AssertEqual(t, "the key after a reboot", h.ReadFile("/run/keys/token"), "secret")
	}
	f.AssertCount(2, h.Did(lab.Booted))
}

func TestASecondNodeThatHasOnlyItsKeysKeepsThem(t *testing.T) {
	f := newFleet(t)
	h := f.Host(lab.Spec{Name: "web"})
	write(f, "nixosConfigurations = { web = "+nixos("web", lab.System{}, "")+"; second = "+withoutSystem(`targetHost = "web"; keys.token.text = "secret";`+appProfile("1", ""))+"; };")
	reboot(f, 0)
	fixture.AssertEqual(t, "a key that was never uploaded is there", h.Exists("/run/keys/token"), false)
	f.Deployer.Waggle("upload-keys").Expect(0)
	for _, args := range [][]string{nil, {"--on", "web"}} {
		reboot(f, 0, args...)
		fixture.AssertEqual(t, "the key after a reboot", h.ReadFile("/run/keys/token"), "secret")
	}
}

func TestARebootAndAUsersDeployShutEachOtherOut(t *testing.T) {
	f := newFleet(t)
	d := f.Deployer
	h := f.Host(lab.Spec{Name: "web", OtherUsers: []string{"ann"}})
	declare := func(version string) {
		writeNodes(f, "1", map[string]string{"web": homeProfile(lab.Home{User: "ann", Version: version}) + fixture.Hook("before", "deployer", "lab-note draining")})
	}
	declare("1")
	f.Apply(0)
	declare("2")
	activating := f.Gate()
	h.OnActivate(lab.Activation{Gate: activating, Once: true})
	f.ClearEvents()
	home := d.StartWaggle("apply", "--on", "web.home")
	activating.Await(1)
	draining := f.Hold(func(e lab.Event) bool { return e.Text == "draining" })
	rebooting := d.StartWaggle("reboot")
	f.Eventually("the reboot to wait for the machine", func() bool { return h.Run("pgrep", "-f", "^flock -w 20").Exit == 0 })
	activating.Open()
	home.Wait()
	draining.Await(1)
	declare("3")
	fixture.AssertContains(t, d.Waggle("apply", "--on", "web.home").Expect(1).Output(), "for a reboot")
	draining.Open()
	rebooting.Wait().Expect(0)
	f.AssertOrder(h.Did(lab.ActivationEnded), h.Did(lab.RebootRequested))
	f.AssertCount(1, h.Did(lab.ActivationStarted))
}

func TestASickProfileIsRepairedUnderItsMachinesLimit(t *testing.T) {
	f := newFleet(t)
	web1 := f.Host(lab.Spec{Name: "web1"})
	f.Host(lab.Spec{Name: "web2"})
	declare := func(version string) {
		limited := shop(version) + `tags = [ "web" ]; maxUnavailable."@web" = 1;`
		writeNodes(f, version, map[string]string{"web1": limited, "web2": limited})
	}
	declare("1")
	f.Apply(0)
	web1.Sh("rm /run/shop")
	declare("2")
	f.ClearEvents()
	f.Apply(0).Ends(statuses{"web1": "done", "web1.shop": "done", "web2": "done", "web2.shop": "done"})
	f.AssertOrder(lab.Event{Host: "web1", Text: "shop is up"}, lab.Event{Host: "web2", Kind: lab.ActivationStarted})
}
