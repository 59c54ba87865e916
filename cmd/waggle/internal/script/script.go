// Package script runs a plan's script as a child: it gives it its arguments and
// files, passes signals on to it, and reads its events.
package script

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
	"time"

	"waggle/cmd/waggle/internal/session"
	"waggle/codegen"
	"waggle/plan"
)

const shell = "/bin/sh"

// A Launch is one run of a plan's script.
type Launch struct {
	Plan    plan.Plan
	Options codegen.Options
	Args    Arguments
	// TextKeys is the folder that holds the keys that are text in the hive.
	TextKeys string
	// Earlier is the file that holds the decoded report of --resume or --rollback.
	Earlier string
	// Revision is the hive's commit, for the nodes' histories.
	Revision string
	// Live shows the run's progress, if there is a terminal.
	Live bool
	// NeedsNoRoot spares the user the password that interactiveSudo would ask for.
	NeedsNoRoot bool
	// quiet drops the script's results, for a caller that reads its events.
	quiet bool
	// aside sends its log through the console, whose status stays in view.
	aside bool
}

// Run compiles a plan and runs it. A script that does not exit 0 gives its exit code.
func Run(s *session.Session, l Launch) error {
	s.Console.End()
	if !l.NeedsNoRoot {
		if err := s.AskPasswordFor(l.Plan); err != nil {
			return err
		}
	}
	script, err := codegen.Script(l.Plan, l.Options)
	if err != nil {
		return err
	}
	return RunShell(s, script, l)
}

// RunInBackground runs a plan during a phase that goes on. It has said what went wrong, and
// the caller must be able to do without its work. It tries no password, as only one run may.
func RunInBackground(s *session.Session, p plan.Plan, args Arguments) {
	for _, nodes := range []map[string]plan.Node{p.Nodes, p.Peers} {
		for name, n := range nodes {
			n.SudoPasswordCommand, n.AsksPassword = nil, false
			nodes[name] = n
		}
	}
	if script, err := codegen.Script(p, OptionsFor(p.Settings)); err == nil {
		_ = RunShell(s, script, Launch{Args: args, quiet: true, aside: true})
	}
}

// RunShell runs a script that has been compiled already.
func RunShell(s *session.Session, script []byte, l Launch) error {
	dir, err := s.TempDir("")
	if err != nil {
		return err
	}
	file := filepath.Join(dir, "deploy")
	if err := os.WriteFile(file, script, 0o600); err != nil {
		return err
	}
	if s.Ctx.Err() != nil {
		return s.Ctx.Err()
	}

	// Nothing is ever written here. The kernel closes the writing end however this
	// process dies, and so tells the script that nobody is left to clean up after it.
	lifeline, held, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _, _ = lifeline.Close(), held.Close() }()

	cmd := exec.Command(shell, file)
	cmd.ExtraFiles = []*os.File{lifeline}
	cmd.Env = environmentFor(s, l)
	if s.Password != "" && !l.aside {
		password, err := pipeWith(s.Password + "\n")
		if err != nil {
			return err
		}
		defer func() { _ = password.Close() }()
		cmd.ExtraFiles, cmd.Env = append(cmd.ExtraFiles, password), append(cmd.Env, "WAGGLE_PASSWORD_PIPE=4")
		cmd.Args = append(cmd.Args, "--ask-sudo-password")
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if l.quiet {
		cmd.Stdout = io.Discard
	}
	if l.aside {
		// An ssh master may keep the log's pipe open.
		cmd.Stderr, cmd.WaitDelay = s.Console, 2*time.Second
	}
	if l.Live && s.Console.Interactive() {
		events := filepath.Join(dir, "events")
		cmd.Args = append(cmd.Args, "--events", events)
		stop, err := s.Console.Follow(cmd, events)
		if err != nil {
			return err
		}
		defer stop()
	}
	cmd.Args = append(cmd.Args, l.Args...)
	if err := cmd.Start(); err != nil {
		return err
	}
	return await(s, cmd)
}

// pipeWith gives a pipe that holds a line, which is far shorter than a pipe's buffer.
func pipeWith(line string) (*os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	_, err = writer.WriteString(line)
	return reader, errors.Join(err, writer.Close())
}

func environmentFor(s *session.Session, l Launch) []string {
	const earlier = "WAGGLE_EARLIER="
	inherited := slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, earlier) })
	env := append(inherited, "WAGGLE_COMMAND="+retryCommand(s.Args), "WAGGLE_TEXT_KEYS="+l.TextKeys, "WAGGLE_LIFELINE=3")
	if l.Earlier != "" {
		env = append(env, earlier+l.Earlier)
	}
	if l.Revision != "" {
		env = append(env, "WAGGLE_REVISION="+l.Revision)
	}
	return env
}

// await waits for the script, and tells it of signals. Ctrl-C has reached it
// already, where kill has not, so they are passed on under other names: the
// script counts the two kinds apart, and takes one interrupt for one.
func await(s *session.Session, cmd *exec.Cmd) error {
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	var interrupted session.ExitCode
	for {
		select {
		case received := <-s.Signals:
			interrupted = cmp.Or(interrupted, session.CodeOf(received))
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
				return session.ExitCode(exit.ExitCode())
			case interrupted != 0:
				return interrupted
			}
			s.Console.Fail(fmt.Errorf("the script was killed (%w); the nodes under way are in an unknown state", exit))
			return session.ExitCode(1)
		}
	}
}

// retryCommand is this invocation without the flags that the script's summary adds
// afresh: the nodes that are left, and the report or the run to go on from. It has no
// "--" either, after which those would not be flags.
func retryCommand(args []string) string {
	words := []string{string(codegen.Quote(os.Args[0]))}
	for i := 0; i < len(args); i++ {
		switch name, _, hasValue := strings.Cut(args[i], "="); name {
		case "--":
		case "--on", "--resume", "--rollback", "--to", "--run":
			if !hasValue {
				i++
			}
		default:
			words = append(words, string(codegen.Quote(args[i])))
		}
	}
	return strings.Join(words, " ")
}

// OptionsFor gives the options that follow from a run's settings.
func OptionsFor(s plan.Settings) codegen.Options {
	return codegen.Options{NoSystems: s.GoalLacks(plan.BringsSystems)}
}
