package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync/atomic"

	"waggle/tests/lab"
)

// console is the lab.T of a program: it reports to standard error.
type console struct {
	failed   atomic.Bool
	cleanups []func()
}

// run runs body as package testing runs a test, and gives the exit code.
func run(body func(lab.T)) int {
	c := &console{}
	done := make(chan struct{})
	go func() {
		defer close(done)
		body(c)
	}()
	<-done
	for _, cleanup := range slices.Backward(c.cleanups) {
		cleanup()
	}
	if c.Failed() {
		return 1
	}
	return 0
}

func (c *console) Helper()          {}
func (c *console) Cleanup(f func()) { c.cleanups = append(c.cleanups, f) }
func (c *console) Failed() bool     { return c.failed.Load() }

func (c *console) Logf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func (c *console) Errorf(format string, args ...any) {
	c.Logf("demo: "+format, args...)
	c.failed.Store(true)
}

func (c *console) Fatalf(format string, args ...any) {
	c.Errorf(format, args...)
	runtime.Goexit()
}

// Skipf fails, since a demo that cannot run has shown nothing.
func (c *console) Skipf(format string, args ...any) { c.Fatalf(format, args...) }
