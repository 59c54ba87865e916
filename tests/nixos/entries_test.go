package nixos

import (
	"os"
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// The lab's installer writes only the plainest entries, so these are written as NixOS's installers write theirs.
func TestReadingTheNextBoot(t *testing.T) {
	f := fixture.New(t)
	h := f.Host(lab.Spec{Name: "web"})
	reader, err := os.ReadFile("../../codegen/runtime/node/nixos/shared/loader.sh")
	if err != nil {
		t.Fatal(err)
	}
	const prelude = `
		rm -rf /boot/* /sys/firmware; mkdir -p /a /b; cd /boot
		put() { mkdir -p "$(dirname "$1")"; printf "${2-x}" >"$1"; }
		entry() { put "loader/entries/$1.conf" "version Generation $2 NixOS\nlinux /k\ninitrd /i\noptions init=$3/init quiet"; }
		both() { put k; put i; entry nixos-z 9 /a; entry nixos-y 10 /b; }
		grub() { put grub/grub.cfg 'menuentry "Other" {\n linux /other\n}\nmenuentry "NixOS" {\n linux ($drive1)//kernels/k init=/a/init quiet\n initrd ($drive1)//kernels/i\n}\nmenuentry "Old" {\n linux ($drive1)//kernels/gone init=/b/init\n}\n'; }
		extlinux() { put extlinux/extlinux.conf 'DEFAULT nixos-default\nLABEL nixos-default\n LINUX ../nixos/k\n INITRD ../nixos/i\n APPEND init=/a/init\nLABEL nixos-1-default\n LINUX ../nixos/gone\n APPEND init=/b/init\n'; }
		age() { touch -d 2020-01-01 "$1"; }
	`
	for name, c := range map[string]struct{ files, want string }{
		"no loader":             {":", ""},
		"a default":             {`both; put loader/loader.conf 'default nixos-z.conf\n'`, "/a"},
		"no default":            {`both; put loader/loader.conf 'timeout 5\n'`, "/b"},
		"a default that's gone": {`both; put loader/loader.conf 'default nixos-x.conf\n'`, "/b"},
		"no initrd":             {"both; rm i", ""},
		"no system":             {"both; rmdir /b", ""},
		"tries left":            {`both; entry nixos-x+2-1 1 /a; put loader/loader.conf 'preferred nixos-x.conf\ndefault nixos-*\n'`, "/a"},
		"no tries left":         {`both; entry nixos-x+0-3 11 /a; put loader/loader.conf 'preferred nixos-x.conf\ndefault nixos-*\n'`, "/b"},
		"an EFI default": {`both; put loader/loader.conf 'default nixos-y.conf\n'
			put /sys/firmware/efi/efivars/LoaderEntryDefault-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f '\7\0\0\0n\0i\0x\0o\0s\0-\0z\0\0\0'`, "/a"},
		"two partitions":             {`both; put efi/loader/loader.conf 'default nixos-z.conf\n'`, "/a"},
		"GRUB":                       {"grub; put kernels/k; put kernels/i", "/a"},
		"GRUB without a kernel":      {"grub; put kernels/i", ""},
		"GRUB after systemd-boot":    {"both; age loader/entries; grub; put kernels/k; put kernels/i", "/a"},
		"Limine after systemd-boot":  {"both; age loader/entries; put limine/limine.conf", ""},
		"extlinux":                   {"extlinux; put nixos/k; put nixos/i", "/a"},
		"extlinux without an initrd": {"extlinux; put nixos/k", ""},
	} {
		got := h.Sh(string(reader) + prelude + c.files + "\nprint_next_boot || :")
		fixture.AssertEqual(t, name, strings.TrimSpace(got), c.want)
	}
}
