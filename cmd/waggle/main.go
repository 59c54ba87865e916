// Command waggle compiles a NixOS hive into a script that deploys it in
// dependency order. It reads flags, prints and sets the exit code; whatever
// touches a node is done by the script.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"waggle/nixeval"
)

// The exit codes. The script's own pass through unchanged.
const (
	exitRefused     = 2
	exitDifferences = 3
	exitInterrupted = 130
	exitTerminated  = 143
)

// An exitCode ends a command that has said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ctx, interrupt := context.WithCancelCause(context.Background())
	defer interrupt(nil)
	s := &session{ctx: ctx, args: args, console: newConsole(), signals: make(chan os.Signal, 4)}
	defer s.close()
	go s.watchSignals(interrupt)

	err := dispatch(s)
	if err != nil && ctx.Err() != nil && !errors.As(err, new(exitCode)) {
		err = context.Cause(ctx)
	}
	var code exitCode
	if err == nil || errors.As(err, &code) {
		return int(code)
	}
	s.console.fail(err)
	return exitRefused
}

// A session is one invocation: what every command is given, and what it leaves
// to be cleaned up.
type session struct {
	ctx     context.Context
	args    []string
	globals globalFlags
	console *console
	// signals holds those that have come, for a script to be told of.
	signals  chan os.Signal
	cleanups []func() error
}

func (s *session) watchSignals(interrupt context.CancelCauseFunc) {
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
		interrupt(codeOf(received))
		select {
		case s.signals <- received:
		default:
		}
	}
}

func codeOf(received os.Signal) exitCode {
	if received == syscall.SIGINT {
		return exitInterrupted
	}
	return exitTerminated
}

func (s *session) close() {
	for _, cleanup := range s.cleanups {
		if err := cleanup(); err != nil {
			s.console.warn(err.Error())
		}
	}
}

// tempDir makes a private folder that lasts as long as the session, in parent or
// else in the usual place.
func (s *session) tempDir(parent string) (string, error) {
	dir, err := os.MkdirTemp(parent, "waggle-")
	if err == nil {
		s.cleanups = append(s.cleanups, func() error { return os.RemoveAll(dir) })
	}
	return dir, err
}

func (s *session) nixOptions() nixeval.Options {
	g := s.globals
	return nixeval.Options{
		Impure: g.Impure, ShowTrace: g.ShowTrace, NoCache: g.NoCache,
		NixOptions: g.nixSettings(), EvalNodeLimit: int(g.EvalNodeLimit), Log: s.console,
		OverrideInputs: g.OverrideInput.pairs, NoWriteLockFile: g.NoWriteLockFile, NoUpdateLockFile: g.NoUpdateLockFile, Refresh: g.Refresh,
	}
}
