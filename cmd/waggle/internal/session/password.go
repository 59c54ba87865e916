package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"waggle/hive"
	"waggle/plan"
)

// AskPasswordFor is AskPassword for a plan whose nodes may want one, unless it is known.
func (s *Session) AskPasswordFor(p plan.Plan) error {
	if s.Password != "" || !p.AsksPassword() {
		return nil
	}
	s.Console.End()
	return s.ask("interactiveSudo")
}

// AskPassword sets Password to what the user types on the terminal, if it is wanted.
func (s *Session) AskPassword(wanted bool) error {
	if !wanted {
		return nil
	}
	return s.ask("--ask-sudo-password")
}

func (s *Session) ask(cause string) error {
	terminal, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return hive.Problem{Message: cause + " needs a terminal to ask on", Hint: "without one, set deployment.sudoPasswordCommand"}
	}
	defer func() { _ = terminal.Close() }()
	// In raw mode nothing is echoed from before the prompt on, and Ctrl-C ends the input.
	settings, err := term.MakeRaw(int(terminal.Fd()))
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(int(terminal.Fd()), settings) }()
	typed := make(chan error, 1)
	go func() {
		var err error
		s.Password, err = term.NewTerminal(terminal, "").ReadPassword("Password for sudo on the nodes: ")
		typed <- err
	}()
	select {
	case <-s.Ctx.Done():
		return context.Cause(s.Ctx)
	case err = <-typed:
	}
	if errors.Is(err, io.EOF) {
		_, _ = fmt.Fprint(terminal, "\r\n")
	} else if err != nil && !errors.Is(err, term.ErrPasteIndicator) {
		return err
	}
	if s.Password == "" {
		return hive.Problem{Message: "no password was given"}
	}
	return nil
}
