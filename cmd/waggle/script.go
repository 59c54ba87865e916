package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"waggle/codegen"
	"waggle/plan"
)

// A launch is one run of a plan's script.
type launch struct {
	plan    plan.Plan
	options codegen.Options
	args    arguments
	// textKeys is the folder that holds the keys that are text in the hive.
	textKeys string
	// live shows the run's progress, if there is a terminal.
	live bool
	// quiet drops the script's results, for a caller that reads its events.
	quiet bool
}

// runScript compiles a plan and runs it. A script that does not exit 0 gives its exitCode.
func (s *session) runScript(l launch) error {
	s.console.end()
	script, err := codegen.Script(l.plan, l.options)
	if err != nil {
		return err
	}
	dir, err := s.tempDir("")
	if err != nil {
		return err
	}
	file := filepath.Join(dir, "deploy")
	if err := os.WriteFile(file, script, 0o600); err != nil {
		return err
	}
	if s.ctx.Err() != nil {
		return s.ctx.Err()
	}

	cmd := exec.Command("/bin/sh", file)
	cmd.Env = append(os.Environ(), "WAGGLE_COMMAND="+retryCommand(s.args), "WAGGLE_TEXT_KEYS="+l.textKeys)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if l.quiet {
		cmd.Stdout = io.Discard
	}
	if l.live && s.console.interactive {
		events := filepath.Join(dir, "events")
		cmd.Args = append(cmd.Args, "--events", events)
		stop, err := s.console.follow(cmd, events)
		if err != nil {
			return err
		}
		defer stop()
	}
	cmd.Args = append(cmd.Args, l.args...)
	if err := cmd.Start(); err != nil {
		return err
	}
	return s.await(cmd)
}

// await waits for the script, and tells it of signals. Ctrl-C has reached it
// already, where kill has not, so they are passed on under other names: the
// script counts the two kinds apart, and takes one interrupt for one.
func (s *session) await(cmd *exec.Cmd) error {
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	var interrupted exitCode
	for {
		select {
		case received := <-s.signals:
			interrupted = cmp.Or(interrupted, codeOf(received))
			relayed := syscall.SIGUSR2
			if received == syscall.SIGINT {
				relayed = syscall.SIGUSR1
			}
			// It fails only when the script has ended, which the next turn sees.
			_ = cmd.Process.Signal(relayed)
		case err := <-ended:
			var exit *exec.ExitError
			switch {
			case !errors.As(err, &exit):
				return err
			case exit.Exited():
				return exitCode(exit.ExitCode())
			case interrupted != 0:
				return interrupted
			}
			s.console.fail(fmt.Errorf("the script was killed (%w); the nodes under way are in an unknown state", exit))
			return exitCode(1)
		}
	}
}

// retryCommand is this invocation without its --on, to which the summary adds
// the nodes that are left.
func retryCommand(args []string) string {
	words := []string{string(codegen.Quote(os.Args[0]))}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if args[i] == "--on" {
			i++
		} else if !strings.HasPrefix(args[i], "--on=") {
			words = append(words, string(codegen.Quote(args[i])))
		}
	}
	return strings.Join(words, " ")
}
