package kinds

import (
	"fmt"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// noting gives a profile whose activation notes NAME-VERSION.
func noting(name, version string) string {
	return fmt.Sprintf(`profiles.%s = { path = %s; activate = "lab-note %[1]s-%[3]s"; };`, name, lab.Package{Name: name, Version: version}.Expr(), version)
}

func TestAnotherPartBecomesTheMainOne(t *testing.T) {
	f := newFleet(t)
	web := f.Host(lab.Spec{Name: "web"})
	release := func(profiles string) {
		write(f, "colmena.web = "+withoutSystem(`keys.k = { text = "k"; destDir = "/var/keys"; };`+profiles)+";")
	}
	release(noting("shop", "1"))
	f.Apply(0)
	release(noting("shop", "2"))
	f.Deployer.Waggle("apply", "--report", "/tmp/earlier").Expect(0)

	release(noting("shop", "2") + noting("api", "1"))
	f.Apply(0, "--prune-keys").Ends(statuses{"web": "done", "web.shop": "unchanged"})
	fixture.AssertEqual(t, "the keys", web.Sh("ls /var/keys"), "k")
	fixture.AssertContains(t, f.Deployer.Waggle("apply", "--rollback", "/tmp/earlier", "--force").Expect(2).Stderr, "another part of its node")
}

func TestTheWayBackFromAProfile(t *testing.T) {
	f := newFleet(t)
	box := f.Host(lab.Spec{Name: "box", Kind: lab.PlainLinux})
	const profile = "/nix/var/nix/profiles/per-user/root/app"
	release := func(version, command, options string) {
		write(f, "colmena.box = "+withoutSystem(options+appProfile(version, "activate = "+lab.Quote(command)+";"))+";")
	}
	const guarded = "rollback.enable = true;"
	release("1", "lab-note good", "")
	first := f.Apply(0).Nodes["box"].System

	release("1", "false", guarded)
	f.Apply(1).Ends(statuses{"box": "rolled-back"})
	f.AssertCount(2, fixture.Noted("good"))
	fixture.AssertContains(t, f.Deployer.Waggle("rollback").Expect(2).Stderr, "changed only an activate command")

	release("2", "false", "")
	f.Apply(1).Ends(statuses{"box": "failed"})
	release("3", "false", guarded)
	f.Apply(1).Ends(statuses{"box": "rolled-back"})
	f.AssertCount(3, fixture.Noted("good"))
	fixture.AssertEqual(t, "the profile", box.StorePath(profile), first)

	release("4", "lab-note fourth", "")
	f.Apply(0)
	box.Sh(`nix-env -p "$1" --set "$2"`, profile, first)
	release("1", "lab-note good", "")
	f.Deployer.Waggle("status", "--exit-code").Expect(3)
	f.Apply(0).Ends(statuses{"box": "done"})
	f.AssertCount(4, fixture.Noted("good"))
}

func TestProfilesJoinUnderALimit(t *testing.T) {
	f := newFleet(t)
	f.Hosts(lab.Spec{Name: "e1", OtherUsers: []string{"app"}}, lab.Spec{Name: "e2", OtherUsers: []string{"app"}})
	system := lab.System{Activate: `grep -q later /etc/passwd || { echo later:x:4242:100::/home/later:/bin/sh >>/etc/passwd; echo 'later:*:1::::::' >>/etc/shadow; install -d -o later /home/later; }`}
	options := `maxUnavailable."e*" = 1;` + appProfile("1", `activate = "touch /up"; healthChecks.cmd = [ { cmd = [ "test" "-e" "/up" ]; } ];`) +
		`profiles.late = { user = "later"; path = ` + lab.Package{}.Expr() + "; };"
	write(f, "colmena = { e1 = "+nixos("e1", system, options)+"; e2 = "+nixos("e2", system, options)+"; };")
	fixture.AssertContains(t, f.Deployer.Waggle("plan").Expect(0).Stdout, "the user later does not exist yet")
	f.Apply(0)
}

func TestTwoProfilesOnOneLinkAreRefused(t *testing.T) {
	f := newFleet(t)
	write(f, "colmena.box = "+withoutSystem(noting("a", "1")+appProfile("1", `profilePath = "/nix/var/nix/profiles/per-user/root/a";`))+";")
	fixture.AssertContains(t, f.Deployer.Waggle("apply").Expect(2).Stderr, "another name, user or profilePath")
}

func TestALocalDeployKeepsTheProfilesUser(t *testing.T) {
	f := newFleet(t)
	web := f.Host(lab.Spec{Name: "web", Deploys: true, OtherUsers: []string{"app"}})
	write(f, "colmena.web = "+withoutSystem(`allowLocalDeployment = true;`+appProfile("1", `user = "app"; activate = "./bin/start";`))+";")
	web.Waggle("apply-local").Expect(0)
	f.AssertCount(1, ranBy(web, "app"))
}
