package lab

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// systemdPrograms is what a host with systemd has beside nixOSPrograms. The
// second is for the units of keys, which name it by its store path on NixOS.
var systemdPrograms = []string{"systemctl", "inotifywait", "systemd-run"}

// isSystemds reports whether a program is one of those, or a link to one, as reboot often is.
func isSystemds(name string) bool {
	return slices.Contains(systemdPrograms, filepath.Base(realPrograms()[name]))
}

// The folders of a host that hold the lab's own units, and its one generator.
const (
	bareUnits  = "/lab/units"
	generators = "/lab/generators"
)

// bareTargets holds the settings of the targets that services and mounts expect.
var bareTargets = map[string]string{
	"default.target":              "Requires=multi-user.target\nAfter=multi-user.target",
	"multi-user.target":           "Requires=basic.target\nAfter=basic.target",
	"basic.target":                "Requires=sysinit.target\nWants=paths.target sockets.target\nAfter=sysinit.target paths.target sockets.target",
	"sysinit.target":              "Wants=local-fs.target\nAfter=local-fs.target",
	"sysinit-reactivation.target": "",
	"local-fs.target":             "DefaultDependencies=no",
	"paths.target":                "",
	"sockets.target":              "",
}

// cgroup is the one that holds the cgroups of the lab's hosts, below that of the test itself.
func (l *Lab) cgroup() string { return filepath.Base(l.dir) }

// installSystemd writes what systemd needs on the host's disk.
func (h *Host) installSystemd() error {
	if !h.systemd {
		return nil
	}
	for _, name := range systemdPrograms {
		if realPrograms()[name] == "" {
			return fmt.Errorf("%s is not installed under /usr: run tests/setup/packages.sh", name)
		}
	}
	files := tree{
		unitFolder:                link(runningLink + unitFolder),
		"etc/fstab":               link(runningLink + "/etc/fstab"),
		"etc/machine-id":          text(strings.ReplaceAll(contentOf(h.control("boot_id")), "-", "")),
		generators + "/fstab":     link("/usr/lib/systemd/system-generators/systemd-fstab-generator"),
		"etc/systemd/system.conf": text("[Manager]\nDefaultStandardOutput=null\nDefaultEnvironment=PATH=" + Path + "\n"),
	}
	// systemd has these paths built in.
	for _, name := range []string{"mount", "umount"} {
		files["bin/"+name], files["usr/bin/"+name] = link(inLab(name)), link(inLab(name))
	}
	for name, settings := range bareTargets {
		files[bareUnits+"/"+name] = text("[Unit]\n" + settings + "\n")
	}
	return files.write(h.outside(""))
}

// startSystemd returns once systemd takes commands, which is before the boot has settled.
func (h *Host) startSystemd() error {
	a, err := h.agent()
	if err != nil {
		return err
	}
	err = a.do(request{
		Cgroup: filepath.Join(h.lab.cgroup(), strings.TrimSpace(contentOf(h.control("boot_id")))),
		Args:   []string{"/usr/lib/systemd/systemd", "--log-target=null", "--show-status=no"},
		Env: []string{
			"container=lab", "SYSTEMD_GENERATOR_PATH=" + generators, "SYSTEMD_ENVIRONMENT_GENERATOR_PATH=/nowhere",
			"SYSTEMD_UNIT_PATH=/run/systemd/transient:" + unitFolder + ":/run/systemd/generator:" + bareUnits,
		},
	})
	if err != nil {
		return err
	}
	return h.lab.poll("systemd on "+h.Name, func() bool {
		_, err := os.Lstat(h.outside("/run/systemd/private"))
		return err == nil
	})
}

// endSystemds removes the hosts' cgroups, which would outlast the world.
func (l *Lab) endSystemds() {
	l.mu.Lock()
	machines := slices.DeleteFunc(slices.Clone(l.machines), func(m *Machine) bool { return !m.systemd })
	l.mu.Unlock()
	if len(machines) == 0 {
		return
	}
	for _, m := range machines {
		_ = m.halt() // What is left in /run goes with the world.
	}
	const tree = labDir + "/cgroups"
	err := l.world.do(request{Mounts: []mount{{Type: "cgroup2", Target: tree}}})
	if err == nil {
		err = l.inWorld(fmt.Sprintf("[ ! -d %[1]s ] || find %[1]s -depth -type d -exec rmdir {} +", filepath.Join(tree, l.cgroup())))
	}
	if err != nil {
		l.t.Errorf("lab: %v", err)
	}
}

// AwaitSettled waits until the host's systemd has started all that the boot asked for.
func (h *Host) AwaitSettled() {
	h.lab.t.Helper()
	h.lab.Eventually(h.Name+" to settle", func() bool {
		return slices.Contains([]string{"running\n", "degraded\n"}, h.Run("systemctl", "is-system-running").Stdout)
	})
}
