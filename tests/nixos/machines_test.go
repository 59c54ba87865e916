package nixos

import (
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestAContainerWhoseDatabaseIsReadOnly(t *testing.T) {
	f := fixture.New(t)
	h := f.Add(lab.Spec{Name: "web", Systemd: true, User: "admin", Sudo: lab.SudoFreely, System: lab.System{Container: true}},
		`targetUser = "admin"; rollback.enable = true; healthTimeout = 1;`+fixture.Checks("! grep -qx ill /run/current-system/nixos-version"))
	h.AwaitSettled()
	// The daemon is the container's host's, and keeps the right to write.
	const socket = "/nix/var/nix/daemon-socket/socket"
	h.Sh(`rm "$1"; setsid unshare --mount nix-daemon </dev/null >/dev/null 2>&1 &`, socket)
	f.Eventually("the daemon", func() bool { return h.Exists(socket) })
	h.Sh("for folder in /nix/store /nix/var/nix/db; do mount --bind $folder $folder; mount -o remount,bind,ro $folder; done")

	f.SetSystem(lab.System{Container: true})
	f.Apply(0)
	f.AssertDeployed(h)
	first := h.Running()

	f.SetSystem(lab.System{Container: true, Version: "ill"})
	f.Apply(1).Ends(fixture.Statuses{"web": "rolled-back"})
	fixture.AssertOn(t, h, first)

	// It has no boot loader, and so no entry to show.
	h.OnActivate(lab.Activation{Exit: 1, Early: true, Once: true})
	f.Apply(1).Ends(fixture.Statuses{"web": "rolled-back"})
	fixture.AssertOn(t, h, first)

	f.SetSystem(lab.System{Container: true, Version: "2"})
	f.Apply(0)
	f.Deployer.Waggle("rollback").Expect(0)
	fixture.AssertOn(t, h, first)
}

func TestADeviceTreeOrFirmwareNeedsAReboot(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	h := f.Add(lab.Spec{Name: "web", System: lab.System{DeviceTree: "1", Firmware: "1"}}, "")
	f.SetSystem(lab.System{DeviceTree: "1", Firmware: "1"})
	f.Apply(0, "--reboot-if-needed")
	f.AssertNone(h.Did(lab.RebootRequested))
	d.Sh("git init -q; git add -A; git commit -qm first")

	f.SetSystem(lab.System{DeviceTree: "1", Firmware: "2"})
	f.Apply(0).Says("reboot pending: firmware changed")
	f.SetSystem(lab.System{DeviceTree: "2", Firmware: "2"})
	fixture.AssertContains(t, d.Waggle("diff", "--build", "HEAD").Output(), "device tree changed; firmware changed")
	f.SetSystem(lab.System{DeviceTree: "2", Firmware: "1"})
	f.Apply(0, "--reboot-if-needed").Says("device tree changed")
	f.Apply(0, "--reboot-if-needed").Ends(fixture.Statuses{"web": "unchanged"})
	f.AssertCount(1, h.Did(lab.RebootRequested))
}
