package lab_test

import (
	"testing"

	"waggle/tests/lab"
)

// over runs a script in an SSH session, where alone a host shows its kind.
func over(d *lab.Deployer, login, script string) lab.Result { return d.Run("ssh", login, script) }

func TestPlainLinux(t *testing.T) {
	l, d := newLab(t)
	hosts := l.Hosts(
		lab.Spec{Name: "box", Kind: lab.PlainLinux, User: "ops", OtherUsers: []string{"app"}},
		lab.Spec{Name: "bare", Kind: lab.PlainLinux, User: "ops", Sudo: lab.SudoAbsent})
	const look = `command -v nix-env sudo flock; ls -d /etc/NIXOS /run/current-system /nix/var/nix/profiles/system /run/wrappers`
	equal(t, "what bare has", over(d, "ops@bare", look).Stdout, "/usr/bin/flock\n")

	const asApp = `cd /; sudo -u app sh -ec 'cd; echo x >file; ` + lab.NixBin + `/nix-store --add file; pwd'`
	contains(t, over(d, "ops@box", asApp).Expect(0).Stdout, "-file\n/home/app\n")
	hosts[0].PowerOn()
	over(d, "ops@box", asApp).Expect(0)
	equal(t, "the system", hosts[0].Initial+hosts[0].Running()+hosts[0].BootDefault(), "")
}

func TestMacAcrossABoot(t *testing.T) {
	l, d := newLab(t)
	mac := l.Host(lab.Spec{Name: "mac", Kind: lab.Mac, User: "ops"})
	const look = `for p in flock setsid timeout stdbuf getent sha256sum zstd systemctl reboot perl nix-env; do command -v $p; done
		ls -d /proc/$$ /proc/sys /root /etc/os-release /run/current-system /var/run/mark
		uname -s; echo ~root; sudo sh -c 'touch /var/run/mark; echo $HOME'; ` + lab.NixBin + `/nix-instantiate --eval -E builtins.currentSystem`
	want := "Darwin\n/var/root\n/Users/ops\n\"" + lab.MacPlatform + "\"\n"
	equal(t, "what a session sees", over(d, "ops@mac", look).Stdout, want)

	const machine, boot = `ioreg -rd1 -c IOPlatformExpertDevice | grep IOPlatformUUID`, `sysctl -n kern.bootsessionuuid`
	oldMachine, oldBoot := over(d, "mac", machine).Expect(0).Stdout, over(d, "mac", boot).Expect(0).Stdout
	mac.PowerOn()
	equal(t, "what a session sees after a boot", over(d, "ops@mac", look).Stdout, want)
	equal(t, "the machine's id", over(d, "mac", machine).Stdout, oldMachine)
	equal(t, "a new boot id", over(d, "mac", boot).Stdout != oldBoot, true)

	held := d.Start(lab.Cmd{Args: []string{"ssh", "ops@mac", "echo ready; sleep 1000"}})
	held.AwaitOutput("ready")
	mac.DropConnections()
	held.Wait().Expect(255)
	equal(t, "some processes", len(mac.Processes()) > 1, true)
}
