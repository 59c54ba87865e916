package lab

import (
	"errors"
	"path"
	"runtime"
	"slices"
	"strings"
)

// HostKind is a host's operating system. It decides what SSH sessions find. The
// test's own commands have the programs of Path on every kind.
type HostKind int

const (
	// NixOS has a system, and the programs that every NixOS has.
	NixOS HostKind = iota
	// Mac has the programs of macOS 14, with no more than Apple's options, and Nix as
	// PlainLinux has. Of /proc there are only self and stat. Its sudo keeps HOME.
	Mac
	// PlainLinux has GNU's programs in /usr/bin, and no system. Nix has a daemon,
	// and is in NixBin, which is not on a session's PATH.
	PlainLinux
)

// NixBin is where a Mac and a PlainLinux host have Nix's programs.
const NixBin = profiles + "/default/bin"

// MacPlatform is Nix's name for a Mac with the real machine's processor.
var MacPlatform = strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(runtime.GOARCH) + "-darwin"

// customs is what differs between the kinds of host, apart from their programs.
type customs struct {
	sessionPath     string
	rootHome, homes string
	// firstUID is that of Spec.User, and gid that of every ordinary user.
	firstUID, gid int
	groups        string
	// sudoers and nixConf are lines that the kind adds to those files.
	sudoers, nixConf string
}

const (
	linuxGroups = "root:x:0:\nkeys:x:96:\nusers:x:100:\nnogroup:x:65534:\n"
	debianPath  = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
)

func (k HostKind) customs() customs {
	c := customs{sessionPath: Path, rootHome: "/root", homes: "/home", firstUID: 1000, gid: 100, groups: linuxGroups}
	switch k {
	case PlainLinux:
		c.sessionPath, c.sudoers = debianPath, "Defaults secure_path="+debianPath+"\n"
	case Mac:
		return customs{
			sessionPath: "/usr/bin:/bin:/usr/sbin:/sbin", rootHome: "/var/root", homes: "/Users", firstUID: 501, gid: 20,
			groups:  "wheel:x:0:\ndaemon:x:1:\nstaff:x:20:\nadmin:x:80:\nnogroup:x:65534:\n",
			sudoers: "Defaults env_keep += \"HOME MAIL\"\n",
			// The stand-ins' derivations are for the real machine.
			nixConf: "system = " + MacPlatform + "\nextra-platforms = " + NativePlatform + "\n",
		}
	}
	return c
}

// check refuses what the kind of host cannot have.
func (s Spec) check() error {
	switch {
	case s.Kind != NixOS && (s.Systemd || s.Deploys):
		return errors.New("only NixOS can have Systemd or Deploys")
	case s.Kind == NixOS && s.Sudo == SudoAbsent:
		return errors.New("NixOS always has sudo")
	case s.Kind != Mac && s.Darwin != nil:
		return errors.New("only a Mac can have Darwin")
	}
	return nil
}

// furnish writes the programs and files by which the host is of its kind.
func (h *Host) furnish() (err error) {
	var files tree
	switch h.kind {
	case NixOS:
		return tree{"etc/NIXOS": text(""), "etc/os-release": text("NAME=NixOS\nID=nixos\n")}.write(h.outside(""))
	case PlainLinux:
		files = plainLinuxFiles()
	case Mac:
		if files, err = macFiles(); err != nil {
			return err
		}
	}
	if h.spec.Sudo == SudoAbsent {
		delete(files, "/usr/bin/sudo")
	}
	files["/usr/bin/lab-note"] = helperScript(roleNote)
	// A link to a folder outside the store is no profile to Nix, which leaves it alone.
	const nixProfile = "/lab/nix-profile"
	files[path.Dir(NixBin)] = link(nixProfile)
	for name := range realPrograms() {
		if isNix(name) {
			files[nixProfile+"/bin/"+name] = link(inLab(name))
		}
	}
	return files.write(h.outside(""))
}

// beyondDebian is the nixOSPrograms that a small Debian lacks.
var beyondDebian = []string{"doas", "gawk", "zstd"}

func plainLinuxFiles() tree {
	files := tree{
		"/bin":             link("usr/bin"),
		"/sbin":            link("usr/sbin"),
		"/usr/bin/sh":      link(inLab("dash")),
		"/usr/sbin/reboot": helperScript(roleReboot),
		"/etc/os-release":  text("NAME=\"Debian GNU/Linux\"\nID=debian\n"),
		"/etc/machine-id":  text(strings.ReplaceAll(newUUID(), "-", "") + "\n"),
	}
	for _, name := range nixOSPrograms {
		if realPrograms()[name] != "" && !slices.Contains(beyondDebian, name) {
			files["/usr/bin/"+name] = link(inLab(name))
		}
	}
	return files
}
