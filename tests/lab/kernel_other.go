//go:build !linux

package lab

import (
	"errors"
	"os"
	"syscall"
)

// These let tests that use the lab compile everywhere. New skips the test
// before any of them is called.

func worldAttributes() *syscall.SysProcAttr { return nil }

func socketPair(int) (ours, theirs *os.File, err error) { return nil, nil, errors.ErrUnsupported }

func openTerminal(string) (master, slave *os.File, err error) { return nil, nil, errors.ErrUnsupported }

func runInit() error { return errors.ErrUnsupported }
