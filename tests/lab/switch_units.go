package lab

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// unitFolder is where a system, and through a link the host, has its units.
const unitFolder = "/etc/systemd/system"

// unitChanges are the units that a switch has to see to after its activation script.
type unitChanges struct{ reload, restart, start []string }

func systemctl(args ...string) (string, bool) {
	cmd := exec.Command(Path+"/systemctl", append([]string{"--no-legend", "--plain", "--full", "--no-pager"}, args...)...)
	output, err := cmd.Output()
	return strings.TrimSpace(string(output)), err == nil
}

func listUnits(states string) (units []string) {
	listed, _ := systemctl("list-units", "--state="+states)
	for line := range strings.Lines(listed) {
		units = append(units, strings.Fields(line)[0])
	}
	return units
}

// mountsIn gives the device and type of each mount point in an fstab.
func mountsIn(file string) map[string][2]string {
	mounts := map[string][2]string{}
	for line := range strings.Lines(contentOf(file)) {
		if fields := strings.Fields(line); len(fields) > 2 {
			mounts[fields[1]] = [2]string{fields[0], fields[2]}
		}
	}
	return mounts
}

// stopChangedUnits gives nil on a host without systemd.
func (s *switcher) stopChangedUnits() *unitChanges {
	if _, err := os.Stat("/run/systemd/system"); err != nil {
		return nil
	}
	// Starting the targets again starts each unit that they want, a failed one too.
	changes := &unitChanges{start: []string{"local-fs.target", "paths.target", "multi-user.target"}}
	var stop []string
	for _, unit := range listUnits("active,activating") {
		old, next := contentOf(unitFolder+"/"+unit), contentOf(s.system+unitFolder+"/"+unit)
		switch {
		case old == "" || old == next:
		case next == "":
			stop = append(stop, unit)
		case strings.Contains(next, "X-ReloadIfChanged=true"):
			changes.reload = append(changes.reload, unit)
		default:
			stop, changes.start = append(stop, unit), append(changes.start, unit)
		}
	}
	next := mountsIn(s.system + "/etc/fstab")
	for point, old := range mountsIn("/etc/fstab") {
		unit := strings.ReplaceAll(point[1:], "/", "-") + ".mount"
		if now, stays := next[point]; !stays {
			stop = append(stop, unit)
		} else if now != old && point != "/" && point != "/nix" {
			changes.restart = append(changes.restart, unit)
		}
	}
	if len(stop) > 0 {
		s.say("stopping the following units: " + strings.Join(stop, ", "))
		systemctl(append([]string{"stop"}, stop...)...)
	}
	return changes
}

func (s *switcher) startUnits(changes *unitChanges) {
	systemctl("reset-failed")
	systemctl("daemon-reload")
	var failures []string
	for _, jobs := range []struct {
		verb  string
		units []string
	}{{"restart", []string{"sysinit-reactivation.target"}}, {"reload", changes.reload}, {"restart", changes.restart}, {"start", changes.start}} {
		for _, unit := range jobs.units {
			if _, ok := systemctl(jobs.verb, unit); !ok {
				failures = append(failures, "Failed to "+jobs.verb+" "+unit)
			}
		}
	}
	// NixOS waits until systemd has been quiet for this long.
	time.Sleep(250 * time.Millisecond)
	failed := listUnits("failed")
	for _, unit := range listUnits("auto-restart") {
		if status, _ := systemctl("show", "--value", "--property=ExecMainStatus", unit); status != "0" {
			failed = append(failed, unit)
		}
	}
	if slices.Sort(failed); len(failed) > 0 {
		failures = append(failures, "warning: the following units failed: "+strings.Join(failed, ", "))
	}
	if len(failures) > 0 && s.say(strings.Join(failures, "\n")) {
		s.exit = unitsFailed
	}
}
