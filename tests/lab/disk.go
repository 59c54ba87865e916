package lab

import (
	"fmt"
	"os"
	"path/filepath"
)

// controlDir is where a machine has the files that belong to the lab: its
// socket, sshd's log and the boot id. A full disk does not affect them.
const controlDir = "/lab/control"

// Flakes are left off, as they are for many users. Waggle must ask for them.
const nixConf = `build-users-group =
sandbox = false
substituters =
fsync-metadata = false
gc-reserved-space = 0
`

// home is the machine's folder in the world, and root its file system there.
func (m *Machine) home() string { return fmt.Sprintf("%s/m%d", labDir, m.number) }
func (m *Machine) root() string { return m.home() + "/root" }

// outside gives the path by which the test reaches a path of the machine, up or
// down. No folder on the way may be a link.
func (m *Machine) outside(path string) string { return m.lab.outside(m.root() + path) }

// control gives the path by which the test reaches a file of controlDir.
func (m *Machine) control(name string) string { return m.lab.outside(m.home() + "/control/" + name) }

// format makes the machine's file systems, and the files that every machine
// has. They are mounted in the world, so that they outlast a reboot, and are in
// memory, so that they can be made full and need no cleaning up.
func (m *Machine) format() error {
	err := m.lab.world.do(request{Mounts: []mount{
		{Type: "tmpfs", Target: m.root(), Options: "mode=755"},
		{Type: "tmpfs", Target: m.root() + "/nix/store", Options: "mode=755"},
		{Type: "tmpfs", Target: m.root() + "/run", Options: "mode=755"},
		{Type: "tmpfs", Target: m.root() + "/boot", Options: fmt.Sprintf("mode=755,size=%dk", BootSize)},
		{Type: "devpts", Target: m.root() + "/dev/pts", Options: "newinstance,ptmxmode=666"},
	}})
	if err != nil {
		return err
	}
	files := tree{
		"../control":         folder(0o755),
		"tmp":                folder(0o777 | os.ModeSticky),
		"var/tmp":            folder(0o777 | os.ModeSticky),
		"dev/shm":            folder(0o777 | os.ModeSticky),
		"var/lib":            folder(0o755),
		"var/log":            folder(0o755),
		"var/run":            link("../run"),
		"dev/ptmx":           link("pts/ptmx"),
		"dev/fd":             link("/proc/self/fd"),
		"dev/stdin":          link("fd/0"),
		"dev/stdout":         link("fd/1"),
		"dev/stderr":         link("fd/2"),
		"etc/mtab":           link("/proc/mounts"),
		"lib":                link("usr/lib"),
		"lib64":              link("usr/lib64"),
		"etc/nsswitch.conf":  text("passwd: files\ngroup: files\nshadow: files\nhosts: files\n"),
		"etc/passwd":         text("root:x:0:0::/root:/bin/sh\n"),
		"etc/group":          text("root:x:0:\n"),
		"etc/nix/nix.conf":   text(nixConf),
		"etc/gitconfig":      text("[user]\nname = Lab\nemail = lab@example.org\n[safe]\ndirectory = *\n[init]\ndefaultBranch = main\n"),
		"etc/ssh/ssh_config": text(""),
	}
	files[m.kind.customs().rootHome+"/.ssh"] = folder(0o700)
	for _, role := range []string{roleActivate, roleDarwin, roleDarwinUser, roleHome, rolePackage} {
		files["lab/"+role] = helperScript(role)
	}
	for _, name := range []string{"lib", "lib64", "libexec", "share"} {
		files["usr/"+name] = link(realUsr + "/" + name)
	}
	if m.clock != 0 {
		files["../date"] = entry{0o755, fmt.Sprintf("#!%s/sh\nexec %s -d '%.0f seconds' \"$@\"\n", Path, trueDate, m.clock.Seconds())}
	}
	if cache, err := os.ReadFile("/etc/ld.so.cache"); err == nil {
		files["etc/ld.so.cache"] = text(string(cache))
	}
	if m.deploys {
		key, err := os.ReadFile(m.lab.outside(clientKey))
		if err != nil {
			return err
		}
		files["root/.ssh/id_ed25519"] = entry{0o600, string(key)}
		files["bin"], files["usr/bin"] = link(Path), link(Path)
	} else if m.kind == NixOS {
		files["bin/sh"], files["usr/bin/env"] = link(Path+"/sh"), link(Path+"/env")
	}
	return files.write(m.outside(""))
}

// mounts lists what the machine's init adds to its file system at each boot.
func (m *Machine) mounts(self string) []mount {
	tools := nodeTools
	if m.deploys {
		tools = deployerTools
	} else if m.systemd {
		tools = systemdTools
	}
	proc, others := "/proc", substitutes
	if m.kind == Mac {
		proc, others = hiddenProc, append([]substitute{macSubstitute}, substitutes...)
	}
	mounts := []mount{
		{Type: "proc", Target: proc},
		{Type: "bind-ro", Source: m.home() + "/control/boot_id", Target: proc + "/sys/kernel/random/boot_id"},
		{Type: "bind", Source: m.home() + "/control", Target: controlDir},
		{Type: "bind-ro", Source: "/usr", Target: realUsr},
		{Type: "bind-ro", Source: tools, Target: Path},
		{Type: "bind-ro", Source: self, Target: selfPath},
		{Type: "bind-ro", Source: m.lab.binDir(), Target: "/lab/bin"},
	}
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		mounts = append(mounts, mount{Type: "bind", Source: "/dev/" + name, Target: "/dev/" + name})
	}
	for _, name := range powerPrograms {
		if realPrograms()[name] != "" && (!m.systemd || !isSystemds(name)) {
			mounts = append(mounts, mount{Type: "bind", Source: "/dev/null", Target: inLab(name)})
		}
	}
	if m.clock != 0 {
		mounts = append(mounts, mount{Type: "bind-ro", Source: realPrograms()["date"], Target: trueDate}, mount{Type: "bind-ro", Source: m.home() + "/date", Target: inLab("date")})
	}
	for _, s := range others {
		if bin, _ := s.bin(); bin != "" {
			mounts = append(mounts, mount{Type: "bind-ro", Source: filepath.Dir(bin), Target: s.folder})
		}
	}
	for _, dir := range m.shared {
		mounts = append(mounts, mount{Type: "bind-ro", Source: dir, Target: dir})
	}
	if m.deploys {
		mounts = append(mounts, mount{Type: "bind", Source: m.Dir, Target: m.Dir})
	}
	for i := range mounts {
		mounts[i].Target = m.root() + mounts[i].Target
	}
	// ip(8) shares its mounts, so changing the root would take them from the world.
	return append([]mount{{Type: "private", Target: "/"}}, mounts...)
}

// clearRun empties /run, which the machine must be down for.
func (m *Machine) clearRun() error {
	entries, err := os.ReadDir(m.outside("/run"))
	for _, e := range entries {
		if err == nil {
			err = os.RemoveAll(m.outside("/run/" + e.Name()))
		}
	}
	return err
}
