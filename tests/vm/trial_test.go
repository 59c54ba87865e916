package vm

import (
	"strings"
	"syscall"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// Each of these tests takes one machine through several trial boots, so all but the first are second runs.

const notUp = "the new system has not come up in its trial boot"

// fails tries a system with that fault. A crash needs no deadline, so its own is too long to come.
func (b *booter) fails(fault, deadline string) {
	b.t.Helper()
	b.t.Log("the fault", fault)
	b.offer(fault, deadline)
	b.Apply(1, "--reboot").Ends(fixture.Statuses{"vm": "rolled-back"}).Says(notUp, "its next boot is as before")
	b.assertClean()
}

// succeeds tries a good system, and sees that it boots next.
func (b *booter) succeeds() {
	b.t.Helper()
	b.good = b.offer("", longDeadline)
	b.Apply(0, "--reboot").Says("a trial boot: unless it is confirmed")
	b.assertClean()
	b.sh("sync")
	b.cyclePower()
	b.awaitVersion(b.good)
}

func TestTrialBootCrashes(t *testing.T) {
	b := startBooter(t, systemdBoot)
	for _, fault := range []string{"panic", "unloadable", "no-root"} {
		b.fails(fault, longDeadline)
	}
	b.succeeds()
}

func TestTrialBootHangs(t *testing.T) {
	b := startBooter(t, systemdBoot)
	b.fails("hung-initrd", shortDeadline)
	b.fails("emergency", shortDeadline)
}

func TestTrialBootLocksOut(t *testing.T) {
	b := startBooter(t, systemdBoot)
	for _, fault := range []string{"no-network", "no-sshd", "no-login"} {
		b.fails(fault, shortDeadline)
	}
}

func TestTrialBootFreezes(t *testing.T) {
	b := startBooter(t, systemdBoot)
	b.fails("freeze", longDeadline)

	t.Log("a halted kernel has stopped its watchdog")
	b.offer("halt", "rebootTimeout = 40; healthTimeout = 1; rollback = { enable = true; timeout = 1; };")
	b.Apply(1, "--reboot").Says("not back on either system", "a power cycle boots generation 1, and so does a watchdog")
	b.cyclePower()
	b.awaitVersion(b.good)
	fixture.AssertContains(t, b.Deployer.Waggle("status").Expect(0).Stdout, "was not confirmed, and the node has fallen back")
	b.Deployer.Waggle("rollback").Expect(0)
	b.assertClean()
}

func TestTrialBootOutlivesItsDeadline(t *testing.T) {
	b := startBooter(t, systemdBoot)
	t.Log("its checks fail")
	b.offer("", strings.Replace(longDeadline, "60", "20", 1)+fixture.Checks("grep -qx 0 /run/current-system/nixos-version"))
	b.Apply(1, "--reboot").Ends(fixture.Statuses{"vm": "rolled-back"}).Stops("vm", "health")
	b.assertClean()

	b.offer("", "rebootTimeout = 120; healthTimeout = 20; rollback = { enable = true; timeout = 40; };")
	b.Apply(0, "--reboot").Says("within 180 s")
	const bootID = "cat /proc/sys/kernel/random/boot_id"
	boot := b.sh(bootID)
	fixture.AssertEqual(t, "a switch revives the timer", b.sh("systemctl start default.target; systemctl start waggle-trial.timer; systemctl is-active waggle-trial.timer"), "active")
	b.sh(`while IFS=. read -r seconds _ </proc/uptime; [ "$seconds" -lt 185 ]; do sleep 2; done`)
	b.good = b.offer("", longDeadline)
	b.Apply(0)
	fixture.AssertEqual(t, "the boot after its deadline and a switch", b.sh(bootID), boot)
	b.assertClean()
}

func TestTrialBootWithoutEFIVariables(t *testing.T) {
	b := startBooter(t, firmware{loader: "systemd-boot", bootFS: "vfat", noVariables: true})
	b.fails("panic", longDeadline)
	b.succeeds()
}

func TestTrialBootBesideBootCounting(t *testing.T) {
	for name, noVariables := range map[string]bool{"EFI variables": false, "none": true} {
		t.Run(name, func(t *testing.T) {
			b := startBooter(t, firmware{loader: "systemd-boot", bootFS: "vfat", noVariables: noVariables, counts: true})
			b.fails("unloadable", longDeadline)
			b.succeeds()
		})
	}
}

func TestTrialBootOnGRUB(t *testing.T) {
	b := startBooter(t, grub)
	b.fails("panic", longDeadline)
	b.fails("unloadable", longDeadline)
	b.fails("no-network", shortDeadline)
	b.succeeds()
}

func TestTrialBootIsNotTriedOnGRUBWithBtrfs(t *testing.T) {
	b := startBooter(t, firmware{loader: "grub", bootFS: "btrfs"})
	b.good = b.offer("", longDeadline)
	b.Apply(0, "--reboot").Says("its reboot is not protected: GRUB can clear a one-shot only on a plain partition")
	b.assertClean()
}

// dieWhen starts a trial boot, and kills the deployer once the function has returned.
func (b *booter) dieWhen(await func(p *lab.Process)) {
	p := b.StartApply("--reboot")
	await(p)
	p.SignalGroup(syscall.SIGKILL)
	p.Wait()
	b.Deployer.Run("pkill", "-KILL", "-x", "ssh")
}

// dieInActivation does that while the installer of a version is about to run, and lets it finish.
func (b *booter) dieInActivation(version string) {
	hold := "/var/lib/hold-" + version
	b.sh(": >" + hold + "; sync")
	b.dieWhen(func(*lab.Process) {
		b.Eventually("the activation", func() bool {
			return b.Deployer.Run("sh", "-c", `sleep 2; ssh -o ConnectTimeout=20 vm test -e "$0.reached"`, hold).Exit == 0
		})
	})
	b.sh("rm " + hold + "*; while pgrep -f '/nix/var/[w]aggle/.' >/dev/null; do sleep 1; done; sync")
}

func TestTrialBootWhoseDeployerDiesWhileArming(t *testing.T) {
	b := startBooter(t, systemdBoot)
	b.offer("", longDeadline)
	b.dieInActivation(b.good)
	fixture.AssertContains(t, b.Deployer.Waggle("status").Expect(0).Stdout, "has not begun")
	b.cyclePower()
	b.awaitVersion(b.good)

	t.Log("between the one-shot and the reboot, which a later power cycle makes up for")
	tried := b.offer("", shortDeadline)
	b.sh(`printf '#!/bin/sh\nrm "$0"\n' >/usr/local/sbin/reboot; chmod +x /usr/local/sbin/reboot`)
	b.dieWhen(func(*lab.Process) { b.sh("while [ -e /usr/local/sbin/reboot ]; do sleep 1; done; sync") })
	b.cyclePower()
	b.awaitVersion(tried)
	b.awaitVersion(b.good)
	b.Deployer.Waggle("rollback").Expect(0)
	b.assertClean()
}

func TestTrialBootWhoseDeployerDiesWhileConfirming(t *testing.T) {
	b := startBooter(t, systemdBoot)
	t.Log("during the checks")
	tried := b.offer("", shortDeadline+fixture.Checks("grep -qx 0 /run/current-system/nixos-version"))
	b.dieWhen(func(*lab.Process) { b.awaitVersion(tried) })
	b.awaitVersion(b.good)
	fixture.AssertContains(t, b.Deployer.Waggle("status").Expect(0).Stdout, "was not confirmed, and the node has fallen back")

	t.Log("once the confirmation has begun")
	b.good = b.offer("", longDeadline)
	b.dieInActivation(b.good)
	b.assertClean()
	b.cyclePower()
	b.awaitVersion(b.good)
}

func TestTrialBootWhoseDeployerLosesItsLink(t *testing.T) {
	b := startBooter(t, systemdBoot)
	b.offer("", "rebootTimeout = 150; healthTimeout = 15; rollback = { enable = true; timeout = 1; };"+
		fixture.Checks("grep -qx 0 /run/current-system/nixos-version || busybox ip link set eth0 down"))
	b.Apply(1, "--reboot").Ends(fixture.Statuses{"vm": "rolled-back"}).Says("waiting for it to return by itself")
	b.assertClean()
}

func TestTrialBootWithAKeyOnDisk(t *testing.T) {
	b := startBooter(t, systemdBoot)
	offer := func(fault, deadline, key string) string {
		return b.offer(fault, deadline+`keys.vpn = { destDir = "/var/lib/vpn"; text = "`+key+`"; };`)
	}
	offer("", longDeadline, "old")
	b.Apply(0, "keys")
	for _, fault := range []string{"panic", "no-network"} {
		offer(fault, shortDeadline, "new")
		boot := b.sh("cat /proc/sys/kernel/random/boot_id")
		b.dieWhen(func(*lab.Process) {
			b.Eventually("the machine to go down", func() bool { return b.running() == "" })
		})
		b.awaitVersion(b.good)
		fixture.AssertEqual(t, "it has booted", b.sh("cat /proc/sys/kernel/random/boot_id") != boot, true)
		fixture.AssertEqual(t, "the key after the fault "+fault, b.sh("cat /var/lib/vpn/vpn"), "old")
	}
	fixture.AssertContains(t, b.sh("tail -n 1 /nix/var/waggle/v2/replaced-keys"), "back")

	b.good = offer("", longDeadline, "new")
	run := b.Apply(0, "--reboot")
	fixture.AssertEqual(t, "the uploads of a key that the boot has put in place", strings.Count(run.Stderr, "uploaded the key /var/lib/vpn/vpn"), 1)
	fixture.AssertEqual(t, "the folder of the key, and the key", b.sh("cd /var/lib/vpn; ls -A; cat vpn"), "vpn\nnew")
	b.assertClean()
}
