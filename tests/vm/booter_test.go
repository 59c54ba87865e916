package vm

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// A firmware is how a machine boots.
type firmware struct {
	// loader is systemd-boot, under OVMF, or grub, under a BIOS. bootFS is the file system of /boot.
	loader, bootFS string
	// noVariables hides the EFI variables from Linux, and counts turns on NixOS's bootCounting.
	noVariables, counts bool
}

var (
	systemdBoot = firmware{loader: "systemd-boot", bootFS: "vfat"}
	grub        = firmware{loader: "grub", bootFS: "ext4"}
)

// A booter is a machine that starts its systems by a real boot loader. Their kernel is Debian's, and guest/initrd.sh is their initrd.
type booter struct {
	machine
	firmware
	qemu           *lab.Process
	kernel, initrd string
	// versions counts the systems so far, and good is the version of the last that was confirmed.
	versions int
	good     string
}

// Under emulation a boot takes half a minute, and on a busy machine twice that.
const (
	// shortDeadline is for a trial boot that has to run out.
	shortDeadline = "rebootTimeout = 150; healthTimeout = 1; rollback = { enable = true; timeout = 1; };"
	longDeadline  = "rebootTimeout = 400; healthTimeout = 60; rollback.enable = true;"
)

func startBooter(t *testing.T, f firmware) *booter {
	m, files := prepare(t)
	b := &booter{machine: m, firmware: f, good: "0"}
	d := b.Deployer
	b.kernel, b.initrd, _ = strings.Cut(d.Sh(`nix-store --add "$1/linux" "$1/small-initrd"`, files), "\n")
	d.Sh(`qemu-img create -q -f qcow2 -F raw -b "$1/disk" /tmp/root; truncate -s 200M /tmp/boot; cp /usr/share/OVMF/OVMF_VARS_4M.fd /tmp/vars; mkfifo /tmp/monitor.in /tmp/monitor.out`, files)

	key := strings.Fields(d.Sh("ssh-keygen -yf ~/.ssh/id_ed25519"))[1]
	b.run("-no-reboot", "-kernel", b.kernel+"/bzImage", "-initrd", b.initrd+"/initrd", "-append", "init=/lean/init "+quickly+" key="+key)
	b.install()
	b.Deployer.Run("ssh", "vm", "sync; reboot -ff")
	b.qemu.Wait()
	if f.loader == "grub" {
		b.run()
	} else {
		b.run("-drive", "if=pflash,format=raw,readonly=on,file=/usr/share/OVMF/OVMF_CODE_4M.fd", "-drive", "if=pflash,format=raw,file=/tmp/vars")
	}
	return b
}

// quickly holds kernel parameters that spare an emulated CPU.
const quickly = "console=ttyS0 quiet norandmaps mitigations=off cryptomgr.notests systemd.show_status=no"

func (b *booter) run(args ...string) {
	b.qemu = b.startQEMU(append(args, "-drive", "if=none,id=root,cache=unsafe,file=/tmp/root", "-device", "virtio-blk-pci,drive=root",
		"-drive", "if=none,id=boot,format=raw,cache=unsafe,file=/tmp/boot", "-device", "virtio-blk-pci,drive=boot,bootindex=1",
		"-device", "i6300esb", "-monitor", "pipe:/tmp/monitor")...)
}

// install makes /boot, and gives the machine its first system.
func (b *booter) install() {
	d := b.Deployer
	for name, path := range map[string]string{"switch": "switch", "install": b.loader} {
		d.Sh(`ssh vm "install /dev/stdin /lean/$1" <"$2"`, name, lab.Source()+"/tests/vm/guest/"+path+".sh")
	}
	d.WriteSystemNix()
	first := d.Sh(`nix-build --no-out-link -E "import ./system.nix $1"`, b.system("0", "").Nix("vm"))
	d.Sh(`nix-store --export $(nix-store -qR "$1") | ssh vm nix-store --import`, first)
	format := `echo 'label: gpt
		type=uefi' | sfdisk -q /dev/vdb; mkfs.vfat /dev/vdb1; mount /dev/vdb1 /boot; mkdir -p /boot/EFI/BOOT /boot/loader
		cp /usr/lib/systemd/boot/efi/systemd-bootx64.efi /boot/EFI/BOOT/BOOTX64.EFI`
	if b.loader == "grub" {
		format = fmt.Sprintf(`echo type=83 | sfdisk -q /dev/vdb; mkfs.%s -q /dev/vdb1; mount -t %[1]s /dev/vdb1 /boot; grub-install --locales= --fonts= --target=i386-pc /dev/vdb`, b.bootFS)
	}
	if b.counts {
		format += "; : >/etc/boot-counting"
	}
	b.sh(fmt.Sprintf(`set -e; %s; nix-env --profile /nix/var/nix/profiles/system --set %s; %[2]s/bin/switch-to-configuration boot; umount /boot`, format, first))
}

// system gives one whose boot has that fault of guest/initrd.sh, or an "unloadable" kernel.
func (b *booter) system(version, fault string) lab.System {
	kernel, parameters := "ln -sfn "+b.kernel+"/bzImage kernel", quickly+" bootfs="+b.bootFS+" fault="+fault
	if fault == "unloadable" {
		kernel = ":"
	}
	if b.noVariables {
		parameters += " efi=noruntime"
	}
	return lab.System{Version: version, KernelParams: parameters, Script: kernel + fmt.Sprintf(`
		ln -sfn %s/initrd initrd
		printf '#!/bin/sh\nexec /lean/init\n' >init
		chmod +x init
		printf "#!/bin/sh\nexport TOPLEVEL='%%s'\nexport INSTALL_BOOTLOADER='/lean/install'\nexport PRE_SWITCH_CHECK='%%s'\nexec /lean/switch \"\$@\"\n" \
			"$out" "$out/pre-switch-check" >bin/switch-to-configuration`, b.initrd)}
}

// offer puts another system into the hive, and gives its version.
func (b *booter) offer(fault, deployment string) string {
	b.versions++
	version := fmt.Sprint(b.versions)
	b.Declare("vm", `keys.token.text = "sesame"; `+deployment)
	b.SetSystem(b.system(version, fault))
	return version
}

func (b *booter) running() string {
	return b.Deployer.Run("ssh", "-o", "ConnectTimeout=20", "vm", "cat /run/current-system/nixos-version").Stdout
}

func (b *booter) awaitVersion(version string) {
	b.t.Helper()
	b.Eventually("the machine to run "+version, func() bool {
		time.Sleep(2 * time.Second)
		return b.running() == version
	})
}

func (b *booter) cyclePower() {
	b.Deployer.Sh("echo system_reset >/tmp/monitor.in")
}

// assertClean wants the good system to run and to be in the profile, with no other generation after it, and no trace of a trial boot.
func (b *booter) assertClean() {
	b.t.Helper()
	fixture.AssertEqual(b.t, "what runs, the profile, the newest generation, and the traces", b.sh(`cd /nix/var/nix/profiles
		for system in /run/current-system system "$(ls -dv system-*-link | tail -n 1)"; do echo "$(cat "$system/nixos-version")"; done
		ls -d system-profiles/* /nix/var/waggle/v2/trial /boot/loader/entries/*waggle* /sys/firmware/efi/efivars/LoaderEntryOneShot-* 2>/dev/null
		grep -rls waggle /boot/loader /boot/grub/grub.cfg /boot/grub/grubenv; :`), strings.Join([]string{b.good, b.good, b.good}, "\n"))
}
