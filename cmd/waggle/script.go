package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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
	// earlier is the file that holds the decoded report of --resume or --rollback.
	earlier string
	// retryFlags are added to the invocation's own in the command that the summary offers.
	retryFlags arguments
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
	return s.runShell(script, l)
}

func (s *session) runShell(script []byte, l launch) error {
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

	// Nothing is ever written here. The kernel closes the writing end however this
	// process dies, and so tells the script that nobody is left to clean up after it.
	lifeline, held, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _, _ = lifeline.Close(), held.Close() }()

	cmd := exec.Command("/bin/sh", file)
	cmd.ExtraFiles = []*os.File{lifeline}
	cmd.Env = s.environmentFor(l)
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

func (s *session) environmentFor(l launch) []string {
	const earlier = "WAGGLE_EARLIER="
	inherited := slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, earlier) })
	env := append(inherited, "WAGGLE_COMMAND="+retryCommand(slices.Concat(s.args, l.retryFlags)), "WAGGLE_TEXT_KEYS="+l.textKeys, "WAGGLE_LIFELINE=3")
	if l.earlier != "" {
		env = append(env, earlier+l.earlier)
	}
	return env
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

// retryCommand is this invocation without the flags that the script's summary adds
// afresh: the nodes that are left, and the report to go on from. It has no "--"
// either, after which those would not be flags.
func retryCommand(args []string) string {
	words := []string{string(codegen.Quote(os.Args[0]))}
	for i := 0; i < len(args); i++ {
		switch name, _, hasValue := strings.Cut(args[i], "="); name {
		case "--":
		case "--on", "--resume", "--rollback":
			if !hasValue {
				i++
			}
		default:
			words = append(words, string(codegen.Quote(args[i])))
		}
	}
	return strings.Join(words, " ")
}
