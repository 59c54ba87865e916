package lab

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"os/user"
	"strconv"
	"strings"
	"syscall"
)

// An activator runs on the host as the activation of any stand-in but NixOS. Like
// the shell scripts that it stands for, it stops at the first step that fails.
type activator struct {
	system, action string
	// steps make the change, and finish records that it is complete. Both may be nil.
	steps  []func() error
	finish func() error
}

func (v *activator) run() (exit int, err error) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	account, err := user.LookupId(strconv.Itoa(os.Geteuid()))
	if err != nil {
		return 0, err
	}
	event := Event{Kind: ActivationStarted, Action: v.action, System: v.system, Text: account.Username}
	a, err := tell(event)
	if err != nil {
		return 0, err
	}
	event.Kind, event.Exit = ActivationEnded, a.Exit
	if err := v.perform(a); err != nil {
		fmt.Fprintln(os.Stderr, err)
		event.Exit = 1
		if failed, ok := errors.AsType[*exec.ExitError](err); ok {
			event.Exit = max(failed.ExitCode(), 1)
		}
	}
	_, err = tell(event)
	return event.Exit, err
}

func (v *activator) perform(a Activation) error {
	if err := v.runScript(a.Script); err != nil {
		return fmt.Errorf("the activation's script: %w", err)
	}
	if _, err := fmt.Fprintln(os.Stderr, strings.TrimSuffix(cmp.Or(a.Print, "activating..."), "\n")); err != nil || a.Early {
		return err
	}
	for _, step := range v.steps {
		if err := step(); err != nil {
			return err
		}
	}
	if a.Exit != 0 || v.finish == nil {
		return nil
	}
	return v.finish()
}

// runScript keeps the caller's environment and folder, so that a test can see what they are.
func (v *activator) runScript(script string) error {
	if script == "" {
		return nil
	}
	cmd := exec.Command(Path+"/sh", "-ec", script, "sh", v.system, v.action)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "PATH="+Path+":"+os.Getenv("PATH")), os.Stdout, os.Stderr
	return cmd.Run()
}

// runOwnScript runs the stand-in's Activate.
func (v *activator) runOwnScript() error { return v.runScript(contentOf(v.system + "/lab-script")) }

func startPackage(path string) (exit int, err error) {
	v := &activator{system: path, action: "start"}
	v.steps = []func() error{v.runOwnScript}
	return v.run()
}

func activateDarwin(system string) (exit int, err error) {
	if os.Geteuid() != 0 {
		fmt.Fprintln(os.Stderr, "error: `activate` must be run as root")
		return 2, nil
	}
	v := &activator{system: system, action: "switch", finish: func() error { return replaceLink(runningLink, system) }}
	v.steps = []func() error{v.runOwnScript, func() error { return replaceLink("/nix/var/nix/gcroots/current-system", runningLink) }}
	return v.run()
}

func activateDarwinUser(system string) (exit int, err error) {
	return (&activator{system: system, action: "activate-user"}).run()
}
