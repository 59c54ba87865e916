// Package session holds one invocation of waggle: its signals, its console, what it
// leaves to be cleaned up, and its exit code.
package session

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"waggle/cmd/waggle/internal/console"
	"waggle/nixeval"
)

// A Session is what every command is given.
type Session struct {
	// Ctx ends at the first signal, with its ExitCode as the cause.
	Ctx     context.Context
	Args    []string
	Console *console.Console
	// Hive is the value of --config, and Nix says how to evaluate and build it.
	Hive string
	Nix  nixeval.Options
	// Password is for sudo or doas on the nodes. It reaches a script only through a pipe.
	Password string
	// Signals holds those that have come, for a script to be told of.
	Signals  chan os.Signal
	cleanups []func() error
}

// Run runs a command in a new session, shows its error, and gives its exit code.
func Run(args []string, command func(*Session) error) ExitCode {
	ctx, interrupt := context.WithCancelCause(context.Background())
	defer interrupt(nil)
	s := &Session{Ctx: ctx, Args: args, Console: console.New(), Signals: make(chan os.Signal, 4)}
	defer s.Close()
	go s.watchSignals(interrupt)

	err := settleEnvironment()
	if err == nil {
		err = command(s)
	}
	if err != nil && ctx.Err() != nil && !errors.As(err, new(ExitCode)) {
		err = context.Cause(ctx)
	}
	var code ExitCode
	if err == nil || errors.As(err, &code) {
		return code
	}
	s.Console.Fail(err)
	return Refused
}

func (s *Session) watchSignals(interrupt context.CancelCauseFunc) {
	incoming := make(chan os.Signal, 4)
	// With SIGPIPE caught, a closed output is an error, and files are still removed.
	signal.Notify(incoming, syscall.SIGINT, syscall.SIGTERM, syscall.SIGPIPE)
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(incoming, syscall.SIGHUP)
	}
	for received := range incoming {
		if received == syscall.SIGPIPE {
			continue
		}
		interrupt(CodeOf(received))
		select {
		case s.Signals <- received:
		default:
		}
	}
}

// Close removes what the session has made.
func (s *Session) Close() {
	for _, cleanup := range s.cleanups {
		if err := cleanup(); err != nil {
			s.Console.Warn(err.Error())
		}
	}
}

// BeforeClosing has Close end some work first, which may still use what the session has made.
func (s *Session) BeforeClosing(end func()) {
	s.cleanups = slices.Insert(s.cleanups, 0, func() error {
		end()
		return nil
	})
}

// TempDir makes a private folder that lasts as long as the session, in parent or
// else in the usual place.
func (s *Session) TempDir(parent string) (string, error) {
	dir, err := os.MkdirTemp(parent, "waggle-")
	if err == nil {
		s.cleanups = append(s.cleanups, func() error { return os.RemoveAll(dir) })
	}
	return dir, err
}

// OpenHive gives an evaluator that lasts as long as the session.
func (s *Session) OpenHive() (*nixeval.Evaluator, error) {
	return s.own(nixeval.Open(s.Ctx, s.Hive, s.Nix))
}

// OpenRevision is OpenHive for the hive as a git revision has it.
func (s *Session) OpenRevision(revision string) (*nixeval.Evaluator, error) {
	return s.own(nixeval.OpenRevision(s.Ctx, s.Hive, revision, s.Nix))
}

func (s *Session) own(e *nixeval.Evaluator, err error) (*nixeval.Evaluator, error) {
	if err == nil {
		s.cleanups = append(s.cleanups, e.Close)
	}
	return e, err
}
