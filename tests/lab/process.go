package lab

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Cmd is a command for a machine. It runs as root, in a session of its own.
type Cmd struct {
	Args []string
	// Env holds NAME=VALUE settings that add to or replace the machine's own
	// HOME, USER and PATH. Nothing is inherited from the test.
	Env []string
	// Dir is relative to the machine's Dir.
	Dir   string
	Stdin string
	// Stdout and Stderr, if set, get the output in place of the Result.
	Stdout, Stderr *os.File
	// Terminal puts all three streams on a controlling terminal. Stdin is typed
	// on it, and all output is in Result.Stdout.
	Terminal bool
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	// Exit is 128 plus the signal's number for a command that a signal ended.
	Exit int

	args []string
	t    T
}

// Expect ends the test, showing the output, unless the exit code is the given one.
func (r Result) Expect(exit int) Result {
	r.t.Helper()
	if r.Exit != exit {
		r.t.Fatalf("want exit %d from %s", exit, r)
	}
	return r
}

// Output is standard output followed by standard error.
func (r Result) Output() string { return r.Stdout + r.Stderr }

func (r Result) String() string {
	return fmt.Sprintf("%q: exit %d\n--- stdout\n%s--- stderr\n%s", r.args, r.Exit, r.Stdout, r.Stderr)
}

// Process is a command that has been started.
type Process struct {
	lab            *Lab
	args           []string
	job            *job
	stdout, stderr capture
	terminal       *os.File
}

// PID is the process's id on its machine, and that of its group and session.
func (p *Process) PID() int { return p.job.pid }

// Signal signals the process alone.
func (p *Process) Signal(signal syscall.Signal) { p.job.signal(signal, false) }

// SignalGroup signals the process's whole group, as Ctrl-C does.
func (p *Process) SignalGroup(signal syscall.Signal) { p.job.signal(signal, true) }

// Ended reports whether the process has ended.
func (p *Process) Ended() bool { return closed(p.job.done) }

// Output is standard output so far, followed by standard error so far.
func (p *Process) Output() string { return p.stdout.String() + p.stderr.String() }

// Type types on the terminal of a command that has one.
func (p *Process) Type(text string) {
	p.lab.t.Helper()
	_, err := p.terminal.WriteString(text)
	p.lab.must(err)
}

// AwaitOutput waits until the process has printed text, on either stream.
func (p *Process) AwaitOutput(text string) {
	p.lab.t.Helper()
	printed := func() bool { return strings.Contains(p.Output(), text) }
	if p.lab.poll(text, func() bool { return printed() || p.Ended() }) == nil && !printed() {
		p.result()
	}
	if !printed() {
		p.lab.t.Fatalf("%q did not print %q, but:\n%s", p.args, text, p.Output())
	}
}

// Wait waits for the process, but not for any that it left behind.
func (p *Process) Wait() Result {
	p.lab.t.Helper()
	select {
	case <-p.job.done:
	case <-time.After(p.lab.Patience):
		p.lab.t.Fatalf("%q is still running after %s:\n%s", p.args, p.lab.Patience, p.Output())
	}
	result := p.result()
	result.t = p.lab.t
	return result
}

func (p *Process) result() Result {
	<-p.job.done
	return Result{Stdout: p.stdout.finish(), Stderr: p.stderr.finish(), Exit: p.job.exit, args: p.args}
}

// launch starts a command. Its terminal, if it wants one, is made in devpts.
func (a *agent) launch(c Cmd, devpts string) (*Process, error) {
	p := &Process{args: c.Args}
	streams := [3]*os.File{nil, c.Stdout, c.Stderr}
	if c.Terminal {
		master, slave, err := openTerminal(devpts)
		if err != nil {
			return nil, err
		}
		defer discard(slave)
		p.terminal, streams = master, [3]*os.File{slave, slave, slave}
		p.stdout.follow(master)
		if _, err := master.WriteString(c.Stdin); err != nil {
			return nil, err
		}
	}
	for i, output := range []*capture{nil, &p.stdout, &p.stderr} {
		if streams[i] != nil {
			continue
		}
		read, write, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		if output == nil {
			streams[i] = read
			go func() {
				_, _ = write.WriteString(c.Stdin) // The command need not read it.
				discard(write)
			}()
		} else {
			streams[i] = write
			output.follow(read)
		}
		defer discard(streams[i])
	}
	var err error
	p.job, err = a.start(request{Args: c.Args, Env: c.Env, Dir: c.Dir, Terminal: c.Terminal}, streams)
	return p, err
}

// capture collects what is written to a pipe or a terminal. It cannot wait for
// the end of the file, which a daemon such as an ssh master may hold open.
type capture struct {
	source syscall.RawConn
	mu     sync.Mutex
	text   strings.Builder
}

// follow collects from file, and closes it when its last writer has gone.
func (c *capture) follow(file *os.File) {
	c.source, _ = file.SyscallConn() // It fails only for a nil file.
	go func() {
		_ = c.source.Read(c.drain)
		discard(file)
	}()
}

// drain takes what can be read at once, and reports whether that was the end.
func (c *capture) drain(descriptor uintptr) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	var buffer [8192]byte
	for {
		n, err := syscall.Read(int(descriptor), buffer[:])
		if n <= 0 {
			return err != syscall.EAGAIN && err != syscall.EINTR
		}
		c.text.Write(buffer[:n])
	}
}

// finish gives all that has been written up to now.
func (c *capture) finish() string {
	if c.source != nil {
		// It fails only once follow has read to the end.
		_ = c.source.Control(func(descriptor uintptr) { c.drain(descriptor) })
	}
	return c.String()
}

func (c *capture) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.text.String()
}
