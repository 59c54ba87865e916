package lab

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
)

// The test's executable, run as "selfPath roleFlag ROLE ARGS", is an init or
// one of the commands through which machines speak to the test.
const (
	selfPath = "/lab/self"
	roleFlag = "--waggle-lab-role"

	roleInit     = "init"
	roleActivate = "activate"
	roleReboot   = "reboot"
	roleBootctl  = "bootctl"
	roleNote     = "note"
	roleLink     = "link"

	// The files in standins name these, as programs in /lab.
	roleDarwin     = "activate-darwin"
	roleDarwinUser = "activate-darwin-user"
	roleHome       = "activate-home"
	rolePackage    = "start-package"
)

// Doing this at initialisation serves programs, such as the demo, as well as tests.
func init() {
	if len(os.Args) < 3 || os.Args[1] != roleFlag {
		return
	}
	exit, err := playRole(os.Args[2], os.Args[3:])
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", os.Args[2], err)
		exit = 1
	}
	os.Exit(exit)
}

func playRole(role string, args []string) (exit int, err error) {
	switch {
	case role == roleInit:
		return 0, runInit()
	case role == roleLink:
		return 0, runLink(args[0])
	case role == roleNote:
		_, err = tell(Event{Kind: Noted, Text: strings.Join(args, " ")})
		return 0, err
	case role == roleDarwin:
		return activateDarwin(args[0])
	case role == roleDarwinUser:
		return activateDarwinUser(args[0])
	case role == roleHome:
		return activateHome(args[0], args[1], args[2], args[3:])
	case role == rolePackage:
		return startPackage(args[0])
	case os.Geteuid() != 0:
		return 0, errors.New("must be run as root")
	case role == roleBootctl:
		return 0, bootctl(args)
	case role == roleReboot:
		_, err = tell(Event{Kind: RebootRequested})
		return 0, err
	case role == roleActivate && len(args) == 2:
		return switchToConfiguration(args[0], args[1])
	}
	return 0, fmt.Errorf("unknown arguments %q", args)
}

func helperScript(role string) entry {
	return entry{0o755, fmt.Sprintf("#!/bin/sh\nexec %s %s %s \"$@\"\n", selfPath, roleFlag, role)}
}

// answer is the test's word on an event.
type answer struct {
	Error string
	// Activation answers ActivationStarted.
	Activation Activation
}

// tell reports an event from inside a machine, and waits for the test's answer.
func tell(e Event) (Activation, error) {
	connection, err := net.Dial("unix", controlDir+"/socket")
	if err != nil {
		return Activation{}, err
	}
	defer discard(connection)
	var a answer
	if err = json.NewEncoder(connection).Encode(e); err == nil {
		err = json.NewDecoder(connection).Decode(&a)
	}
	if err == nil && a.Error != "" {
		err = errors.New(a.Error)
	}
	return a.Activation, err
}

// listen answers the machine's helper commands. h is nil for a deployer.
func (m *Machine) listen(h *Host) error {
	listener, err := net.Listen("unix", m.control("socket"))
	if err != nil {
		return err
	}
	// The path goes with the world, and its process id could be another's by then.
	listener.(*net.UnixListener).SetUnlinkOnClose(false)
	go func() {
		<-m.lab.ended
		discard(listener)
	}()
	m.lab.spawn(func() error {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return err
			}
			m.lab.background.Go(func() { m.answer(connection, h) })
		}
	})
	return os.Chmod(m.control("socket"), 0o666)
}

// answer serves one helper, which may be killed at any point.
func (m *Machine) answer(connection net.Conn, h *Host) {
	defer discard(connection)
	var e Event
	if json.NewDecoder(connection).Decode(&e) != nil {
		return
	}
	e.Host = m.Name
	m.lab.events.add(e)
	m.lab.holdFor(e).pass()
	var a answer
	switch {
	case e.Kind == Noted || e.Kind == ActivationEnded:
	case h == nil:
		a.Error = m.Name + " is a deployer, not a host"
	case e.Kind == ActivationStarted:
		var err error
		if a.Activation, err = h.beginActivation(); err != nil {
			a.Error = err.Error()
		}
	case e.Kind == RebootRequested:
		h.beginReboot()
	}
	_ = json.NewEncoder(connection).Encode(a)
}
