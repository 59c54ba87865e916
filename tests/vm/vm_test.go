// Package vm deploys to a QEMU machine, for what the lab's hosts lack: systemd, a
// kernel that really reboots, a firewall and boot loaders. QEMU runs on the lab's deployer, and
// is reached over that machine's loopback.
package vm

import (
	"encoding/base64"
	"os"
	"strings"
	"testing"
	"time"

	"waggle/nixeval/nixtest"
	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// provision gives Debian NixOS's links at boot, and a user with sudo.
const provision = `set -e
cat >/etc/systemd/system/links.service <<'END'
[Unit]
Before=ssh.service
[Service]
Type=oneshot
ExecStart=/bin/sh -c 'system=$$(readlink /var/lib/boot-default); ln -s $$system /run/booted-system; ln -s $$system /run/current-system'
[Install]
WantedBy=multi-user.target
END
systemctl enable --quiet links
useradd --create-home --password '*' admin
install -D -o admin ~/.ssh/authorized_keys ~admin/.ssh/authorized_keys
echo 'admin ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/admin
usermod -aG nix-users admin
echo 'trusted-users = admin' >>/etc/nix/nix.conf
systemctl restart nix-daemon
`

// switchProgram notes each activation and its cgroup, and runs the test's commands
// where NixOS would restart units.
const switchProgram = `cat >bin/switch-to-configuration <<'END'
#!/bin/sh
system=${0%/bin/*}
echo "$(cat "$system/nixos-version") $1 $(cat /proc/self/cgroup)" >>/var/lib/activations
[ "$1" = test ] || ln -sfn "$system" /var/lib/boot-default
[ "$1" != boot ] || exit 0
ln -sfn "$system" /run/current-system
nft flush ruleset
COMMANDS
failed=$(systemctl --failed --plain --no-legend | awk '{ printf "%s%s", (NR > 1 ? ", " : ""), $1 }')
[ -z "$failed" ] || { echo "warning: the following units failed: $failed" >&2; exit 4; }
END`

type machine struct {
	*fixture.Fleet
	t *testing.T
}

// prepare gives a deployer for which "vm" is the machine, and the folder with the machine's files.
func prepare(t *testing.T) (m machine, files string) {
	if os.Getenv("WAGGLE_TEST_VM") == "" {
		t.Skip("make test-vm runs this")
	}
	files = nixtest.Run(t, lab.Source(), "tests/setup/vm.sh")
	m = machine{fixture.New(t), t}
	m.Patience = 15 * time.Minute
	m.Deployer.WriteFile("/root/.ssh/config", "Host vm\n HostName 127.0.0.1\n Port 2222\n StrictHostKeyChecking accept-new\n")
	return m, files
}

// startQEMU returns once the machine takes logins.
func (m machine) startQEMU(args ...string) *lab.Process {
	qemu := m.Deployer.Start(lab.Cmd{Env: []string{"TMPDIR=/tmp"}, Args: append([]string{
		"qemu-system-x86_64", "-accel", "tcg", "-m", "512", "-nographic", "-vga", "none",
		"-nic", "user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:2222-:22",
	}, args...)})
	m.t.Cleanup(func() {
		if m.t.Failed() {
			m.t.Logf("the console:\n%s", qemu.Output())
		}
	})
	m.Eventually("the machine takes logins", func() bool {
		if qemu.Ended() {
			m.t.Fatal("QEMU has ended")
		}
		return m.Deployer.Run("sh", "-c", "sleep 1; ssh -o ConnectTimeout=20 vm true").Exit == 0
	})
	return qemu
}

func start(t *testing.T) machine {
	m, files := prepare(t)
	key := base64.StdEncoding.EncodeToString([]byte(m.Deployer.Sh("ssh-keygen -yf ~/.ssh/id_ed25519")))
	m.startQEMU("-kernel", files+"/linux/bzImage", "-initrd", files+"/initrd", "-drive", "if=virtio,format=raw,snapshot=on,file="+files+"/disk",
		"-append", "root=/dev/vda rw console=ttyS0 quiet systemd.set_credential_binary=ssh.authorized_keys.root:"+key)
	m.sh(provision)
	m.Declare("vm", `targetUser = "admin"; keys.token.text = "sesame"; rollback = { enable = true; timeout = 30; };
		healthChecks.cmd = [ { cmd = [ "systemctl" "is-active" "ssh" ]; timeout = 20; } ];`)
	return m
}

func (m machine) sh(script string) string { return m.Deployer.Sh(`ssh vm "$1"`, script) }

// deploy brings a version whose activation runs those commands.
func (m machine) deploy(exit int, version, commands string, args ...string) fixture.Run {
	m.sh(": >/var/lib/activations")
	m.SetSystem(lab.System{Version: version, Script: strings.Replace(switchProgram, "COMMANDS", commands, 1)})
	return m.Apply(exit, args...)
}

func TestRealSystemd(t *testing.T) {
	m := start(t)
	assertState := func(activations, version string) {
		t.Helper()
		fixture.AssertEqual(t, "activations", m.sh("cut -d ' ' -f 1,2 /var/lib/activations | xargs"), activations)
		fixture.AssertEqual(t, "the running system, the profile and the next boot",
			m.sh("for link in /run/current-system /nix/var/nix/profiles/system /var/lib/boot-default; do cat $link/nixos-version; done"), strings.Repeat(version, 3))
	}
	m.deploy(0, "1", "")
	fixture.AssertContains(t, m.sh("cat /var/lib/activations"), "1 switch 0::/system.slice/run-")

	t.Log("an activation that restarts sshd and the network, and ends every session")
	m.deploy(0, "2", `loginctl terminate-user admin; systemctl stop ssh systemd-networkd.socket systemd-networkd
		link=$(ls /sys/class/net | grep -v lo); ip link set $link down; sleep 20
		systemctl start systemd-networkd ssh; echo "the network is back"`).Says("the connection was lost", "vm\tthe network is back\n")
	assertState("2 switch", "2")

	t.Log("a real reboot")
	const bootID = "cat /proc/sys/kernel/random/boot_id"
	before := m.sh(bootID)
	m.deploy(0, "3", "", "--reboot")
	assertState("3 boot", "3")
	fixture.AssertEqual(t, "it is the same boot", m.sh(bootID) == before, false)
	fixture.AssertEqual(t, "the key", m.sh("cat /run/keys/token"), "sesame")

	t.Log("a rollback after a lock-out")
	m.deploy(1, "4", `nft 'add table inet wall; add chain inet wall input { type filter hook input priority 0; policy drop; }'`).
		Ends(fixture.Statuses{"vm": "rolled-back"})
	assertState("4 switch 3 switch", "3")

	t.Log("a unit that had failed before, and one that fails now")
	m.sh("systemd-run --quiet --wait --unit old false || :")
	m.deploy(0, "5", "").Says("had failed before the change, and still fail: old.service")
	m.deploy(1, "6", "systemd-run --quiet --wait --unit new false").Ends(fixture.Statuses{"vm": "rolled-back"}).Says("units failed: new.service")
	assertState("6 switch 5 switch", "5")
	fixture.AssertEqual(t, "units left behind", m.sh("sleep 2; systemctl list-units --all --no-legend 'run-*.service'"), "")
}
