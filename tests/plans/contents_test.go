package plans

import (
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// configured lays a system out as NixOS does: its units stand behind one link, and nearly
// every entry is a link into the store.
func configured(entries string) lab.System {
	return lab.System{Script: `rmdir etc/systemd/system; mkdir units; ln -s "$out/units" etc/systemd/system
		put() { mkdir -p "$(dirname "$1")"; ln -s "/nix/store/$2" "$1"; }
		put units/same.service same; put etc/same same; put units/cron.service cron
		` + entries}
}

var (
	earlierConfig = configured(`put units/nginx.service one; put units/old.service old; put units/sshd.service sshd
		put units/sshd.service.d/overrides.conf one; put etc/hosts one; put etc/sudoers one; echo 0440 >etc/sudoers.mode`)
	laterConfig = configured(`put units/nginx.service two; put units/backup.timer new; put units/sshd.service sshd
		put units/sshd.service.d/overrides.conf two; put etc/hosts two; put etc/sudoers one; echo 0400 >etc/sudoers.mode
		put units/timers.target.wants/backup.timer new; put units/multi-user.target.wants/cron.service cron; put "etc/my app/a b.conf" new`)
)

const firstSix = "+backup.timer, cron.service, nginx.service, -old.service, sshd.service, /etc/hosts"

func TestAPlanNamesTheUnitsAndFilesThatDiffer(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	f.Node("web", "")
	f.SetSystem(earlierConfig)
	f.Apply(0)
	f.SetSystem(laterConfig)

	const want = "switch     " + firstSix + " and 2 more\n"
	fixture.AssertContains(t, d.Waggle("plan").Expect(0).Stdout, want)
	script := f.Compile()
	for _, shell := range lab.Shells {
		fixture.AssertContains(t, d.Run(shell.Args(script, "--dry-run")...).Expect(0).Stdout, want)
	}
	// From here on the node has both systems, and lists both.
	f.Apply(0, "push")
	fixture.AssertContains(t, d.Waggle("plan").Expect(0).Stdout, want)

	withPackage := laterConfig
	withPackage.Packages = []string{"nginx-1.28"}
	f.SetSystem(withPackage)
	fixture.AssertContains(t, d.Waggle("plan").Expect(0).Stdout, "switch     +nginx 1.28\n")
}

func TestADiffWithABuildAgreesWithAPlan(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	f.Node("db", "")
	f.Node("router", "")
	f.Node("web", "buildOnTarget = true;")
	f.SetSystem(earlierConfig, "web")
	d.Commit()
	f.Apply(0)
	f.SetSystem(laterConfig, "web")
	f.SetSystem(lab.System{Kernel: "6.12", InitInterface: "systemd 3", Packages: []string{"bird-3.1"}}, "router")

	f.ClearEvents()
	shown := d.Waggle("diff", "HEAD", "--build").Expect(0).Stdout
	f.AssertNone(lab.Event{Kind: lab.LoggedIn})
	fixture.AssertContains(t, shown, `! router
      system      differs
!     reboot      kernel 6.6 -> 6.12
!     not live    init interface systemd 2 -> systemd 3
      packages    linux 6.6 -> 6.12, +bird 3.1
~ web
      system      differs
      config      `+firstSix+", +/etc/my app/a b.conf, /etc/sudoers\n", ": 2 changed, 1 unchanged; a reboot is needed on 1 node.\n")
	fixture.AssertContains(t, d.Waggle("plan", "--reboot-if-needed").Expect(0).Stdout,
		"kernel 6.6 -> 6.12; init interface systemd 2 -> systemd 3; +bird 3.1\n", "not protected")

	f.SetSystem(lab.System{Broken: true}, "db")
	fixture.AssertContains(t, d.Waggle("diff", "HEAD", "--build").Expect(2).Stderr, "is broken on purpose")
}
