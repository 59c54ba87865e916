package lab

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

// Exit codes of NixOS's switch-to-configuration.
const (
	scriptFailed = 2
	unitsFailed  = 4
	needsReboot  = 100
	// crashed is for when its standard error closes.
	crashed = 101
)

// A switcher runs on the host in place of NixOS's switch-to-configuration. It takes
// the same steps in the same order, and has the same words and exit codes.
type switcher struct {
	system, action string
	exit           int
}

func switchToConfiguration(system, action string) (exit int, err error) {
	if !slices.Contains([]string{"check", "switch", "boot", "test", "dry-activate"}, action) {
		return 0, fmt.Errorf("unknown action %q", action)
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	s := &switcher{system: system, action: action}
	lock, err := takeSwitchLock()
	if err != nil {
		s.say("Could not acquire lock")
		return int(syscall.EAGAIN), nil
	}
	defer discard(lock)
	if os.Getenv("NIXOS_NO_CHECK") != "1" && !s.passesChecks() {
		s.say("Pre-switch checks failed")
		return 1, nil
	}
	if action == "check" {
		return 0, nil
	}

	a, err := tell(Event{Kind: ActivationStarted, Action: action, System: system})
	if err != nil {
		return 0, err
	}
	if err := s.perform(a); err != nil {
		s.say(err.Error())
		s.exit = max(s.exit, 1)
	} else if a.Exit != 0 {
		s.exit = a.Exit
	}
	_, err = tell(Event{Kind: ActivationEnded, Action: action, System: system, Exit: s.exit})
	return s.exit, err
}

func takeSwitchLock() (*os.File, error) {
	if err := os.MkdirAll("/run/nixos", 0o755); err != nil {
		return nil, err
	}
	lock, err := os.Create("/run/nixos/switch-to-configuration.lock")
	if err != nil {
		return nil, err
	}
	return lock, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

// say reports whether anyone still listens.
func (s *switcher) say(line string) bool {
	if _, err := fmt.Fprintln(os.Stderr, line); err != nil {
		s.exit = crashed
	}
	return s.exit != crashed
}

func (s *switcher) runScript(script string) error {
	if script == "" {
		return nil
	}
	cmd := exec.Command("/bin/sh", "-ec", script, "sh", s.system, s.action)
	cmd.Env, cmd.Stdout, cmd.Stderr = environment(), os.Stdout, os.Stderr
	return cmd.Run()
}

// contentOf is empty for a file that is not there.
func contentOf(file string) string {
	content, _ := os.ReadFile(file)
	return string(content)
}

func (s *switcher) passesChecks() bool {
	var running, next map[string]string
	// A system without the file has no inhibitors.
	_ = json.Unmarshal([]byte(contentOf(runningLink+"/switch-inhibitors")), &running)
	_ = json.Unmarshal([]byte(contentOf(s.system+"/switch-inhibitors")), &next)
	for key, value := range next {
		if old, both := running[key]; both && old != value && s.action != "boot" && s.action != "dry-activate" {
			s.say(fmt.Sprintf("%s : %s -> %s\nPre-switch check 'switchInhibitors' failed", key, old, value))
			return false
		}
	}
	return s.runScript(contentOf(s.system+"/pre-switch-check")) == nil
}

var errNobodyListens = errors.New("standard error is closed")

func (s *switcher) perform(a Activation) error {
	if err := s.runScript(a.Script); err != nil {
		return fmt.Errorf("the activation's script: %w", err)
	}
	if a.Print != "" && !s.say(strings.TrimSuffix(a.Print, "\n")) {
		return errNobodyListens
	}
	if a.Early {
		return nil
	}
	if s.action == "switch" || s.action == "boot" {
		if !s.say("updating the boot loader...") {
			return errNobodyListens
		}
		if err := disk("").installBootLoader(s.system, os.Getenv("NIXOS_INSTALL_BOOTLOADER") == "1"); err != nil {
			// The real installer prints the C library's words.
			s.say(strings.Replace(err.Error(), "no space", "No space", 1))
			return errors.New("Failed to install bootloader") //nolint:staticcheck // NixOS's words.
		}
		if s.action == "boot" {
			return nil
		}
	}
	switch {
	case contentOf(runningLink+"/init-interface-version") != contentOf(s.system+"/init-interface-version"):
		s.say("Warning: the new configuration's init cannot take over from the running one before a reboot.")
		s.exit = needsReboot
		return nil
	case s.action == "dry-activate":
		s.say("would activate the configuration...")
		return nil
	}
	return s.activate()
}

func (s *switcher) activate() error {
	changes := s.stopChangedUnits()
	if !s.say("activating the configuration...\nsetting up /etc...") {
		return errNobodyListens
	}
	// NixOS's script goes on past a failure, and so always gets to the link.
	if s.runScript(contentOf(s.system+"/activate")) != nil {
		s.say("Failed to run activate script")
		s.exit = scriptFailed
	}
	if err := replaceLink(runningLink, s.system); err != nil {
		return err
	}
	if changes != nil {
		s.startUnits(changes)
	}
	return nil
}

func replaceLink(name, target string) error {
	temporary := fmt.Sprintf("%s.%d", name, os.Getpid())
	if err := os.Symlink(target, temporary); err != nil {
		return err
	}
	return os.Rename(temporary, name)
}
