package lab

import (
	"os"
	"time"
)

// Reboot says what follows the command reboot on a host. The zero value is a
// reboot that works.
type Reboot struct {
	// Shutdown keeps the old boot up, and taking logins, until it opens.
	Shutdown *Gate
	// Meanwhile is how the host looks while it is away.
	Meanwhile Absence
	// Until keeps the host away until it opens.
	Until *Gate
	// Never keeps the host away for good, or until Host.PowerOn.
	Never bool
	// OldSystem brings NixOS back on the system that it booted last time.
	OldSystem bool

	// Once makes the reboots after this one work again.
	Once bool
}

// Absence is how a host looks between two boots.
type Absence int

const (
	// Refusing closes its connections, and refuses new ones.
	Refusing Absence = iota
	// Silent has its link down, so its connections are never closed.
	Silent
	// OtherHostKey runs an sshd that has another key but takes logins, as an
	// initrd does that waits for a disk's password.
	OtherHostKey
	// NoLogins runs an sshd that has the right key but refuses every login.
	NoLogins
	// AsksPassphrase runs an sshd that has the right key, and gives every login a
	// prompt. It notes "asked" at the prompt, and "typed" for each line that it gets.
	AsksPassphrase
)

// shutdownDelay lets the command reboot return, as it mostly does under systemd.
const shutdownDelay = 100 * time.Millisecond

// OnReboot sets how the host's reboots go from now on. One that has been
// requested is not affected.
func (h *Host) OnReboot(r Reboot) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reboot = r
}

// PowerOff cuts the power: the link goes down, then every process dies. A
// reboot that is under way is called off.
func (h *Host) PowerOff() {
	h.lab.t.Helper()
	h.lab.must(h.powered(func() error {
		h.cycle++
		return h.goDown(Silent)
	}))
}

// PowerOn boots a host that is off or away, and returns once it takes logins.
// A host that is up loses its power first.
func (h *Host) PowerOn() {
	h.lab.t.Helper()
	h.PowerOff()
	h.lab.must(h.powered(h.bootByLoader))
}

func (h *Host) powered(work func() error) error {
	h.power.Lock()
	defer h.power.Unlock()
	return work()
}

// beginReboot starts a reboot, which runs in the background.
func (h *Host) beginReboot() {
	h.mu.Lock()
	r := h.reboot
	if r.Once {
		h.reboot = Reboot{}
	}
	h.mu.Unlock()
	h.power.Lock()
	cycle, previous := h.cycle, h.Booted()
	h.power.Unlock()

	// step is left out if a power cut or another reboot has come first.
	step := func(work func() error) error {
		return h.powered(func() error {
			if h.cycle != cycle || closed(h.lab.ended) {
				return nil
			}
			h.cycle++
			cycle++
			return work()
		})
	}
	h.lab.spawn(func() error {
		r.Shutdown.pass()
		h.lab.sleep(shutdownDelay)
		if err := step(func() error { return h.goDown(r.Meanwhile) }); err != nil || r.Never {
			return err
		}
		r.Until.pass()
		h.lab.sleep(h.spec.BootDelay)
		return step(func() error {
			if r.OldSystem {
				return h.comeUpAs(previous, "", nil)
			}
			return h.bootByLoader()
		})
	})
}

func (h *Host) goDown(absence Absence) error {
	h.timer = nil
	if absence == Silent {
		h.unplugged = true
		if err := h.setLink(false); err != nil {
			return err
		}
	}
	if err := h.halt(); err != nil || absence == Silent || absence == Refusing {
		return err
	}
	if err := h.startInit(); err != nil {
		return err
	}
	if absence == NoLogins {
		return h.startSSHDWith(hostKey, "-o", "AuthorizedKeysFile=none")
	}
	if absence == AsksPassphrase {
		return h.startSSHDWith(hostKey, "-o", "ForceCommand="+passphrasePrompt)
	}
	const otherKey = "/run/initrd_host_key"
	if err := generateKey(h.outside(otherKey)); err != nil {
		return err
	}
	return h.startSSHDWith(otherKey)
}

func (h *Host) comeUpAs(system string, fault BootFault, timer *bootTimer) error {
	if system == "" && h.kind == NixOS {
		return &os.PathError{Op: "booting " + h.Name, Path: entryFolder, Err: os.ErrNotExist}
	}
	if err := h.halt(); err != nil {
		return err
	}
	if err := h.startInit(); err != nil {
		return err
	}
	if err := h.startSystem(system); err != nil {
		return err
	}
	if timer != nil {
		for _, command := range timer.early {
			h.runService(command)
		}
	}
	if h.unplugged {
		h.unplugged = false
		if err := h.setLink(true); err != nil {
			return err
		}
	}
	h.lab.events.add(Event{Host: h.Name, Kind: Booted, System: system, Text: string(fault)})
	if h.startTimer(timer, fault); fault == StaysOffline {
		return nil
	}
	return h.startSSHD()
}

// AwaitBoot waits for the event Booted, and then until the host takes logins.
func (h *Host) AwaitBoot() {
	h.lab.t.Helper()
	h.lab.Await(h.Did(Booted))
	// A boot holds the lock until its sshd listens.
	h.lab.must(h.powered(func() error { return nil }))
}

func (l *Lab) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-l.ended:
	}
}
