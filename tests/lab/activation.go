package lab

// Activation says how switch-to-configuration goes on a host. Its parts happen
// in the order of the fields, after the system's pre-switch checks and the event
// ActivationStarted. The zero value is an activation that works.
//
// It also governs the activations of a Darwin, a Home and a Package. There, Script
// runs as the caller, in the caller's environment with Path at the front of PATH,
// and an Exit keeps the last link from moving: the running system, or current-home.
type Activation struct {
	// Gate holds it, with nothing changed yet.
	Gate *Gate `json:"-"`
	// SSH is what it does to sshd.
	SSH SSHFault
	// Script is run by sh on the host, with the system as $1 and the action as $2.
	Script string
	// Print goes to standard error.
	Print string
	// Early ends it with Exit before any link has moved.
	Early bool
	// Exit, unless it is zero, takes the place of the real exit code.
	Exit int

	// Once makes the activations after this one work again.
	Once bool
}

// SSHFault is what an activation does to a host's sshd.
type SSHFault int

// Each but the first ends every connection.
const (
	SSHUntouched SSHFault = iota
	SSHDropped
	SSHRestarted
	// SSHStopped locks everyone out, until Host.StartSSH, a reboot, or an
	// activation with SSHRestarted.
	SSHStopped
)

// OnActivate sets how the host's activations go from now on. One that has
// started is not affected.
func (h *Host) OnActivate(a Activation) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.activation = a
}

// beginActivation does the test's part of an activation, and gives the host's.
func (h *Host) beginActivation() (Activation, error) {
	h.mu.Lock()
	a := h.activation
	if a.Once {
		h.activation = Activation{}
	}
	h.mu.Unlock()
	during := h.boot.Load()
	a.Gate.pass()
	h.power.Lock()
	defer h.power.Unlock()
	if h.boot.Load() != during {
		return a, nil
	}
	switch a.SSH {
	case SSHDropped:
		return a, h.dropConnections()
	case SSHRestarted:
		return a, h.restartSSHD()
	case SSHStopped:
		return a, h.stopSSHD()
	default:
		return a, nil
	}
}
