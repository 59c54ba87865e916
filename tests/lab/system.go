package lab

import (
	_ "embed" // For system.nix.
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

//go:embed system.nix
var systemNix string

// System describes a system with NixOS's layout. The zero value differs from a
// host's initial system in nothing that needs a reboot.
type System struct {
	// Version is nixos-version, and ends the store path. It is "1" by default,
	// and "0" for an initial system. Changing it is a change of userland.
	Version string
	// Kernel is the version in the path that kernel links into: "6.6" by default.
	Kernel string
	// Initrd and KernelModules are the versions of their paths: "1" by default.
	Initrd, KernelModules string
	// KernelSize makes the kernel so many KiB long. BootSize is too much for /boot.
	KernelSize int
	// SecretsSize is so many KiB that the installer appends to the initrd, which nothing shows beforehand.
	SecretsSize int
	// Systemd is the version in the path that systemd links to: "260" by default.
	Systemd string
	// DeviceTree and Firmware are the versions of the paths that dtbs and firmware link to, if any.
	DeviceTree, Firmware string
	// ConfigurationLimit is how many generations its installer of systemd-boot keeps; 0 is all.
	ConfigurationLimit int
	// OtherLoader gives it a boot loader that has no entries to read.
	OtherLoader bool
	// KernelParams is "loglevel=4" by default.
	KernelParams string
	// Fstab is etc/fstab, by default "/dev/vda / ext4 defaults 0 1\n".
	Fstab string
	// InitInterface is init-interface-version, by default "systemd 2".
	InitInterface string
	// Inhibitors is switch-inhibitors.
	Inhibitors map[string]string
	// Packages are the names of paths in the closure, such as "nginx-1.26".
	Packages []string
	// Container leaves out the kernel, initrd, modules and parameters.
	Container bool
	// Platform is what the system says that it runs on, and BuildPlatform what
	// its derivations need. Both are NativePlatform by default.
	Platform, BuildPlatform string
	// Broken makes the build fail, saying "is broken on purpose".
	Broken bool
	// Units holds the text of systemd's unit files, by name, for a host that has systemd.
	// WantedBy and RequiredBy take effect, and a changed unit that has
	// X-ReloadIfChanged=true is reloaded.
	Units map[string]string
	// PreSwitchCheck and Activate are run by sh, with the system as $1 and the action
	// as $2: the one before any change, the other as the activation script.
	PreSwitchCheck, Activate string
	// Script ends the build. It is run by sh in $out.
	Script string
}

// NativePlatform is Nix's name for the real machine's platform.
var NativePlatform = strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(runtime.GOARCH) + "-linux"

// Nix gives the argument for system.nix that makes the system for a node.
func (s System) Nix(node string) string {
	var set strings.Builder
	set.WriteString("{")
	if s.BuildPlatform == "" {
		s.BuildPlatform = NativePlatform
	}
	for _, field := range [][2]string{
		{"name", storeName(node)}, {"buildPlatform", s.BuildPlatform}, {"platform", s.Platform}, {"version", s.Version},
		{"kernel", s.Kernel}, {"initrd", s.Initrd}, {"kernelModules", s.KernelModules}, {"kernelParams", s.KernelParams},
		{"fstab", s.Fstab}, {"initInterface", s.InitInterface}, {"script", s.Script},
		{"preSwitchCheck", s.PreSwitchCheck}, {"activate", s.Activate}, {"deviceTree", s.DeviceTree}, {"firmware", s.Firmware}, {"systemd", s.Systemd},
	} {
		if field[1] != "" {
			fmt.Fprintf(&set, " %s = %s;", field[0], Quote(field[1]))
		}
	}
	if s.KernelSize+s.SecretsSize != 0 || s.ConfigurationLimit != 0 || s.OtherLoader {
		fmt.Fprintf(&set, " kernelSize = %d; secretsSize = %d; configurationLimit = %d; otherLoader = %t;", s.KernelSize, s.SecretsSize, s.ConfigurationLimit, s.OtherLoader)
	}
	for _, key := range slices.Sorted(maps.Keys(s.Inhibitors)) {
		fmt.Fprintf(&set, " inhibitors.%s = %s;", Quote(key), Quote(s.Inhibitors[key]))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Units)) {
		fmt.Fprintf(&set, " units.%s = %s;", Quote(name), Quote(s.Units[name]))
	}
	set.WriteString(" packages = [")
	for _, name := range s.Packages {
		set.WriteString(" " + Quote(name))
	}
	fmt.Fprintf(&set, " ]; container = %t; broken = %t; }", s.Container, s.Broken)
	return set.String()
}

// Quote gives the Nix string for a text.
func Quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "\n", `\n`, "\r", `\r`, "\t", `\t`).Replace(text) + `"`
}

var notInStoreName = regexp.MustCompile(`[^A-Za-z0-9._-]`)

// storeName makes any name fit for a store path, and for a host name.
func storeName(name string) string {
	name = notInStoreName.ReplaceAllString(name, "_")
	return name[:min(len(name), 63)]
}
