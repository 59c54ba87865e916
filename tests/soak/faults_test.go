package soak

import (
	"strconv"
	"syscall"

	"waggle/tests/lab"
)

// A faultKind is one way in which things go wrong.
type faultKind struct {
	name string
	// weight is its share of the draws. Those that make a run wait are rare.
	weight int
	// only lists the points at which it can strike, if not at all.
	only []point
	// spreads lets it strike another host than the one whose moment it is.
	spreads bool
	// silent is for those that only a timeout reveals.
	silent bool
	// passes is for those that may be over before the command is.
	passes bool
	// strike injects it, and reports whether it was seen to take effect.
	strike func(f *fleet, h victim, c *command) bool
	// proof is for a fault that takes effect later. It is asked once the command has ended.
	proof func(since lab.Events, c *command) bool
}

// A victim is the part that a fault is for. All faults but sickness strike its whole host.
type victim struct {
	*lab.Host
	part string
}

func (f *fleet) victim(part string) victim { return victim{f.hosts[part], part} }

var (
	dropped     = &faultKind{name: "dropped connections", weight: 4, spreads: true, strike: dropConnections}
	crashed     = &faultKind{name: "crash and boot", weight: 5, spreads: true, strike: crash}
	interrupted = &faultKind{name: "Ctrl-C", weight: 2, strike: interrupt, proof: func(_ lab.Events, c *command) bool { return c.exit == 130 || c.exit == killed }}
	crashedUnit = &faultKind{name: "crashed and restarted unit", strike: crashUnit}
	// After exit 2, NixOS runs the new system all the same.
	failedActivation = &faultKind{
		name: "failed activation", weight: 20, only: []point{activationStart},
		strike: activates(lab.Activation{Exit: 2}), proof: shows(lab.Event{Kind: lab.ActivationEnded, Exit: 2}),
	}
)

var faultKinds = []*faultKind{
	dropped,
	crashed,
	{name: "killed sshd", weight: 1, spreads: true, passes: true, strike: killSSHD},
	{name: "silent link", weight: 1, spreads: true, silent: true, passes: true, strike: silence},
	{name: "power cut", weight: 1, spreads: true, silent: true, passes: true, strike: cutPower},
	{name: "full disk", weight: 2, passes: true, strike: fillDisk},
	{name: "sickness", weight: 5, strike: sicken},
	failedActivation,
	{name: "failed before hook", weight: 5, only: []point{inBefore}, strike: failBefore, proof: shows(lab.Event{Text: noteRefused + " before"})},
	{name: "failed after hook", weight: 12, only: []point{inAfter}, strike: failAfter, proof: shows(lab.Event{Text: noteRefused + " after"})},
	{name: "deployer's full disk", weight: 2, passes: true, strike: fillWorkspace},
	{name: "killed worker", weight: 2, strike: killWorker},
	{name: "killed script", weight: 2, strike: killScript},
	{name: "crashed deployer", weight: 3, strike: crashDeployer},
	interrupted,
}

func shows(pattern lab.Event) func(lab.Events, *command) bool {
	return func(since lab.Events, _ *command) bool { return plainly(since).Count(pattern) > 0 }
}

// succeeds reports whether a host is up, and a shell script succeeds on it.
func succeeds(h *lab.Host, script string) bool {
	return h.Running() != "" && h.Run("sh", "-c", script).Exit == 0
}

func dropConnections(_ *fleet, h victim, _ *command) bool {
	if !succeeds(h.Host, `pgrep -f 'sshd[-a-z]*: [r]oot'`) {
		return false
	}
	h.DropConnections()
	return true
}

func crash(_ *fleet, h victim, _ *command) bool {
	before := h.BootID()
	h.Note(noteOff)
	h.PowerOn()
	return h.BootID() != before
}

func cutPower(f *fleet, h victim, _ *command) bool {
	h.Note(noteOff)
	h.PowerOff()
	f.repairs = append(f.repairs, func() {
		if h.Running() == "" {
			h.PowerOn()
		}
	})
	return h.Running() == ""
}

func killSSHD(f *fleet, h victim, _ *command) bool {
	if h.Running() == "" {
		return false
	}
	h.StopSSH()
	f.repairs = append(f.repairs, func() {
		if h.Running() != "" {
			h.StartSSH()
		}
	})
	return !succeeds(h.Host, `pgrep -f 'sshd.*[l]istener'`)
}

func silence(f *fleet, h victim, _ *command) bool {
	if f.silenced[h.Host] {
		return false
	}
	undo := h.Silence()
	f.silenced[h.Host] = true
	f.repairs = append(f.repairs, func() {
		undo()
		delete(f.silenced, h.Host)
	})
	return true
}

func fillDisk(f *fleet, h victim, _ *command) bool {
	if h.Running() == "" {
		return false
	}
	f.repairs = append(f.repairs, h.FillDisk())
	return succeeds(h.Host, "! head -c 65536 /dev/zero >/var/tmp/filler")
}

func sicken(_ *fleet, h victim, _ *command) bool {
	if !succeeds(h.Host, ": >"+sickFile(h.part)) {
		return false
	}
	h.Note(noteOf(h.part, noteSick))
	return true
}

// crashUnit strikes the canary, which alone has systemd.
func crashUnit(f *fleet, _ victim, _ *command) bool {
	h := f.hosts[canary]
	if !succeeds(h, `restarts() { systemctl show --value --property NRestarts app; }
		before=$(restarts) && systemctl is-active app && : >`+crashFile+` && while [ "$(restarts)" = "$before" ]; do sleep 0.1; done`) {
		return false
	}
	h.Note(noteCrashed)
	return true
}

// activates gives a strike that makes the host's next activation go like that.
func activates(how lab.Activation) func(*fleet, victim, *command) bool {
	how.Once = true
	return func(f *fleet, h victim, _ *command) bool {
		h.OnActivate(how)
		f.repairs = append(f.repairs, func() { h.OnActivate(lab.Activation{}) })
		return h.Running() != ""
	}
}

func failBefore(f *fleet, _ victim, _ *command) bool {
	f.repairs = append(f.repairs, func() { f.Deployer.Sh("rm -f " + refusal + "before") })
	return f.Deployer.Run("touch", refusal+"before").Exit == 0
}

func failAfter(f *fleet, h victim, _ *command) bool {
	f.repairs = append(f.repairs, func() { succeeds(h.Host, "rm -f "+refusal+"after") })
	return succeeds(h.Host, ": >"+refusal+"after")
}

// fillWorkspace leaves the script no room in its temporary folder.
func fillWorkspace(f *fleet, _ victim, c *command) bool {
	f.repairs = append(f.repairs, func() { f.Deployer.Sh(`rm -f "$1/filler"`, c.workspace()) })
	return f.Deployer.Run("sh", "-c", `cat /dev/zero >>"$0/filler"; ! echo more >"$0/more"`, c.workspace()).Exit == 0
}

// killWorker relies on each job being a child of the script, and on its worker being
// the first child of its first child.
func killWorker(f *fleet, _ victim, c *command) bool {
	const script = `for job in $(pgrep -P "$1"); do ! kill -KILL $(pgrep -o -P "$(pgrep -o -P "$job")") || echo killed; done`
	return f.Deployer.Sh(script, strconv.Itoa(c.process.PID())) != ""
}

// killScript leaves the script's jobs running, which crashDeployer does not.
func killScript(_ *fleet, _ victim, c *command) bool {
	c.process.Signal(syscall.SIGKILL)
	return c.process.Wait().Exit == killed
}

func crashDeployer(f *fleet, _ victim, c *command) bool {
	c.process.SignalGroup(syscall.SIGKILL)
	f.killLeftovers(c)
	return c.process.Wait().Exit == killed
}

func interrupt(_ *fleet, _ victim, c *command) bool {
	c.process.SignalGroup(syscall.SIGINT)
	return !c.process.Ended()
}
