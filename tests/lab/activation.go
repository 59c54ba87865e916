package lab

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

// Activation says how switch-to-configuration goes on a host. Its parts happen
// in the order of the fields, after the event ActivationStarted. The zero value
// is an activation that works.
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
	Exit  int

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

// crashed is the exit code of NixOS's program when its standard error closes.
const crashed = 101

// switchToConfiguration runs on the host, in place of NixOS's program.
func switchToConfiguration(system, action string) (exit int, err error) {
	if action == "check" {
		return 0, nil
	}
	if !slices.Contains([]string{"switch", "boot", "test", "dry-activate"}, action) {
		return 0, fmt.Errorf("unknown action %q", action)
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	a, err := tell(Event{Kind: ActivationStarted, Action: action, System: system})
	if err != nil {
		return 0, err
	}
	if exit, err = a.perform(system, action); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	_, err = tell(Event{Kind: ActivationEnded, Action: action, System: system, Exit: exit})
	return exit, err
}

func (a Activation) perform(system, action string) (exit int, err error) {
	if a.Script != "" {
		script := exec.Command("/bin/sh", "-ec", a.Script, "sh", system, action)
		script.Env, script.Stdout, script.Stderr = environment(), os.Stdout, os.Stderr
		if err := script.Run(); err != nil {
			return 1, fmt.Errorf("the activation's script: %w", err)
		}
	}
	steps := []struct {
		when       bool
		line, link string
	}{
		{a.Print != "", strings.TrimSuffix(a.Print, "\n"), ""},
		{!a.Early && action == "dry-activate", "would activate the configuration...", ""},
		{!a.Early && (action == "switch" || action == "boot"), "updating the boot loader...", defaultLink},
		{!a.Early && (action == "switch" || action == "test"), "activating the configuration...\nsetting up /etc...", runningLink},
	}
	for _, step := range steps {
		if !step.when {
			continue
		}
		if _, err := fmt.Fprintln(os.Stderr, step.line); err != nil {
			return crashed, err
		}
		if step.link != "" {
			if err := replaceLink(step.link, system); err != nil {
				return 1, err
			}
		}
	}
	return a.Exit, nil
}

func replaceLink(name, target string) error {
	temporary := fmt.Sprintf("%s.%d", name, os.Getpid())
	if err := os.Symlink(target, temporary); err != nil {
		return err
	}
	return os.Rename(temporary, name)
}
