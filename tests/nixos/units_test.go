// Package nixos tests in the lab how NixOS's activation is read, mostly on hosts
// that have real systemd.
package nixos

import (
	"maps"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

type units = map[string]string

// service gives a unit that the boot and each switch start. Its command is run by sh.
func service(command string, settings ...string) string {
	return "[Service]\nExecStart=/bin/sh -c '" + command + "'\n" + strings.Join(settings, "\n") + "\n[Install]\nWantedBy=multi-user.target\n"
}

const oneshot = "Type=oneshot\nRemainAfterExit=yes"

var (
	// failing fails until the host has /tmp/mended.
	failing    = service("test -e /tmp/mended", oneshot)
	crashLoop  = service("exit 1", "Restart=always", "RestartSec=2", "StartLimitInterval=0")
	longBroken = units{"old.service": service("false", oneshot)}
)

func with(base, more units) units {
	all := maps.Clone(base)
	maps.Copy(all, more)
	return all
}

// web starts a fleet whose host of that name has booted with those units.
func web(t *testing.T, deployment string, first lab.System) (*fixture.Fleet, *lab.Host) {
	f := fixture.New(t)
	h := f.Add(lab.Spec{Name: "web", Systemd: true, System: first}, deployment)
	h.AwaitSettled()
	return f, h
}

func TestANewUnitThatFailsFailsEveryTry(t *testing.T) {
	t.Parallel()
	for name, tries := range map[string][][]string{
		"switch":            {nil, nil, {"--force"}, {"--reboot"}},
		"test":              {{"test"}, {"test"}},
		"reboot":            {{"--reboot"}, {"--reboot"}, nil},
		"reboot, if needed": {{"--reboot-if-needed"}, {"--reboot-if-needed"}},
	} {
		t.Run(name, func(t *testing.T) {
			f, h := web(t, "", lab.System{Units: longBroken})
			app := f.Node("app", `dependsOn = [ "web" ];`)
			f.SetSystem(lab.System{Kernel: "6.12", Units: with(longBroken, units{"new.service": failing})}, "web")
			for _, args := range tries {
				cause := f.Apply(1, args...).Ends(fixture.Statuses{"web": "failed", "app": "skipped"}).Nodes["web"].Cause
				fixture.AssertContains(t, cause, ": new.service", "its next boot is")
				fixture.AssertEqual(t, "the old unit is blamed", strings.Contains(cause, "old.service"), false)
			}
			f.AssertNone(app.Anything())

			h.WriteFile("/tmp/mended", "")
			f.Apply(0).Says("had failed before the change, and still fail: old.service")
			f.AssertDeployed(h, app)
			f.Apply(0).Ends(fixture.Statuses{"web": "unchanged", "app": "unchanged"})
		})
	}
}

func TestAnOldFailureHidesNoNewOne(t *testing.T) {
	t.Parallel()
	reloading := func(reload string) units {
		return with(longBroken, units{"proxy.service": service("exec sleep 1000", "X-ReloadIfChanged=true", "ExecReload=/bin/sh -c "+reload)})
	}
	for name, c := range map[string]struct {
		system lab.System
		says   string
	}{
		"activation script": {lab.System{Units: reloading("true"), Activate: "false"}, "exited 4 (Failed to run activate script)"},
		"reload":            {lab.System{Units: reloading("false")}, "exited 4 (Failed to reload proxy.service)"},
		"crash loop":        {lab.System{Units: with(reloading("true"), units{"loop.service": crashLoop})}, "exited 4 (units failed: loop.service)"},
	} {
		t.Run(name, func(t *testing.T) {
			f, _ := web(t, "", lab.System{Units: reloading("true")})
			f.SetSystem(c.system)
			f.Apply(1).Stops("web", "activate").Says(c.says, "state: the node runs the new system; its next boot is the new system")
		})
	}
}

func TestOldFailuresOnlyWarn(t *testing.T) {
	old := with(longBroken, units{"loop.service": service("exit 1", "Restart=always", "RestartSec=1h")})
	f, h := web(t, "", lab.System{Units: old})
	// A unit that has changed is started by name, so the log has a line of its own on it.
	f.SetSystem(lab.System{Units: with(old, units{"loop.service": service("exit 2", oneshot)})})
	f.Apply(0).Says("still fail: loop.service old.service")
	f.SetSystem(lab.System{Version: "2", Units: old})
	f.Apply(0, "--reboot").Says("still fail: loop.service old.service")
	f.AssertDeployed(h)
}

func TestABootHasToSettle(t *testing.T) {
	f, h := web(t, `healthTimeout = 60; hooks.after = [ { command = [ "lab-note" "after" ]; } ];`, lab.System{})
	f.SetSystem(lab.System{Units: units{"slow.service": service("until test -e /tmp/go; do sleep 0.1; done; lab-note late; false", oneshot)}})
	run := f.StartApply("--reboot", "--events", "/tmp/events")
	f.Eventually("the wait for the units", func() bool {
		return f.Deployer.Exists("/tmp/events") && strings.Count(f.Deployer.ReadFile("/tmp/events"), `"step":"verify"`) == 2
	})
	h.WriteFile("/tmp/go", "")
	f.Finish(run, 1).Stops("web", "verify").Says("units failed after the boot: slow.service")
	f.AssertNone(lab.Event{Text: "after"})

	f.Declare("web", "healthTimeout = 2;")
	f.SetSystem(lab.System{Units: units{"endless.service": service("sleep 1000", oneshot)}})
	f.Apply(1, "--reboot").Says("the boot has not settled after 2 s", "endless.service")

	// This loop restarts at once, so every look finds it running.
	f.SetSystem(lab.System{Units: units{"loop.service": service("sleep 0.5; exit 1", "Restart=always", "RestartSec=0", "StartLimitInterval=0"), "wait.service": service("sleep 2", oneshot)}})
	f.Declare("web", "healthTimeout = 8;")
	f.Apply(1, "--reboot").Says("units failed after the boot: loop.service")
}

func TestAServiceThatEndsWellMayRestartForEver(t *testing.T) {
	f, h := web(t, "", lab.System{})
	f.SetSystem(lab.System{Units: units{
		"poll.service": service("sleep 0.3", "Restart=always", "RestartSec=1", "StartLimitInterval=0"), "wait.service": service("sleep 3", oneshot),
	}})
	f.Apply(0, "--reboot")
	f.AssertDeployed(h)
}

func TestAUnitMayCrashUntilItsKeyComes(t *testing.T) {
	f, h := web(t, `keys.token.text = "sesame";`, lab.System{})
	f.SetSystem(lab.System{Units: units{"app.service": service("test -e /run/keys/token && exec sleep 1000", "Restart=always", "RestartSec=2")}})
	f.Apply(0, "--reboot")
	fixture.AssertEqual(t, "the service", h.Sh("systemctl is-active app"), "active")
}

func TestABootThatNobodyJudgedIsJudgedByTheNextRun(t *testing.T) {
	f, h := web(t, "rebootTimeout = 1;", lab.System{})
	f.SetSystem(lab.System{Units: units{"new.service": failing}})
	h.OnReboot(lab.Reboot{Never: true})
	f.Apply(1, "--reboot").Stops("web", "reboot")
	h.PowerOn()
	f.Apply(1).Says("units failed after the boot: new.service")
	f.AssertCount(1, h.Did(lab.ActivationStarted))

	h.WriteFile("/tmp/mended", "")
	h.PowerOn()
	f.Apply(0).Says("done: verified")
	f.Apply(0).Ends(fixture.Statuses{"web": "unchanged"})
}

func TestGoingBackToASystemWithAFailingUnit(t *testing.T) {
	t.Parallel()
	const failsOnNew = `rollback.enable = true; healthTimeout = 2; healthChecks.cmd = [ { cmd = [ "grep" "-qx" "0" "/run/current-system/nixos-version" ]; } ];`
	for name, args := range map[string][]string{"live": nil, "by a reboot": {"--reboot"}} {
		t.Run(name, func(t *testing.T) {
			f, h := web(t, failsOnNew, lab.System{Units: longBroken})
			f.Apply(1, args...).Ends(fixture.Statuses{"web": "rolled-back"})
			fixture.AssertOn(t, h, h.Initial)

			// Now the unit is not even failing when the change begins.
			h.Sh("systemctl reset-failed")
			f.Apply(1, args...).Ends(fixture.Statuses{"web": "rolled-back"}).Says("back on its earlier system: units failed")
			fixture.AssertOn(t, h, h.Initial)
		})
	}
	t.Run("--rollback", func(t *testing.T) {
		f, h := web(t, "", lab.System{Units: longBroken})
		f.Apply(0)
		f.Deployer.Sh(`cp "$1" /tmp/run.json`, fixture.ReportFile)
		f.Apply(0, "--rollback", "/tmp/run.json")
		fixture.AssertOn(t, h, h.Initial)
	})
}

func TestARollbackThatBreaksAUnitIsNotDone(t *testing.T) {
	f, h := web(t, "", lab.System{Units: units{"db.service": service("test ! -e /var/lib/migrated", oneshot)}})
	f.SetSystem(lab.System{Units: units{"db.service": service("touch /var/lib/migrated", oneshot)}})
	f.Apply(0)
	f.Deployer.Sh(`cp "$1" /tmp/run.json`, fixture.ReportFile)
	f.Apply(1, "--rollback", "/tmp/run.json").Says("units failed: db.service")
	fixture.AssertOn(t, h, h.Initial)
}

func TestAMountIsSwitchedLive(t *testing.T) {
	site := func(version, more string) lab.System {
		return lab.System{Version: version, Script: `mkdir site; echo ` + version + ` >site/index; echo "$out/site /srv none bind 0 0` + more + `" >>etc/fstab`}
	}
	const share = "\n%s:/data /mnt nfs noauto 0 0"
	f, h := web(t, "", site("0", strings.Replace(share, "%s", "old", 1)))
	// The lab has no NFS. Waggle sees only that something is mounted there.
	h.Sh("mkdir /mnt; mount -t tmpfs none /mnt")
	f.SetSystem(site("1", strings.Replace(share, "%s", "new", 1)))
	f.Finish(f.Deployer.StartWaggle("plan", "--reboot-if-needed"), 0).Says("1 to switch")

	f.SetSystem(site("1", strings.Replace(share, "%s", "old", 1)))
	f.Apply(0, "--reboot-if-needed")
	f.AssertNone(h.Did(lab.RebootRequested))
	fixture.AssertEqual(t, "what is mounted", h.Sh("cat /srv/index"), "1")
}
