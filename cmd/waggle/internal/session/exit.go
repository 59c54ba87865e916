package session

import (
	"fmt"
	"os"
	"syscall"
)

// The exit codes. The script's own pass through unchanged.
const (
	Refused     ExitCode = 2
	Differences ExitCode = 3
	Interrupted ExitCode = 130
	Terminated  ExitCode = 143
)

// An ExitCode ends a command that has said all there is to say.
type ExitCode int

func (c ExitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// CodeOf gives the exit code that a signal asks for.
func CodeOf(received os.Signal) ExitCode {
	if received == syscall.SIGINT {
		return Interrupted
	}
	return Terminated
}
