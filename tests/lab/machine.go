package lab

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// Machine is what hosts and deployers have in common.
type Machine struct {
	Name string
	// Address is what Name resolves to on the machine's network. The machine
	// answers on IPv6 as well.
	Address, IPv6 string
	// Dir is where commands start, and what relative paths are relative to. A
	// deployer's is an empty folder that has the same path outside the lab.
	Dir string

	lab    *Lab
	number int
	// kind is NixOS for a deployer too.
	kind HostKind
	// deploys gives the machine all of the real machine's tools and the SSH key.
	deploys bool
	shared  []string
	// systemd makes that the machine's init.
	systemd bool
	// clock is how far its date command is ahead.
	clock time.Duration
	// network is the one that the machine is on, and lan the one behind it.
	network, lan *network
	// boot is nil while the machine is down.
	boot atomic.Pointer[boot]
}

// boot is a machine's life from power on to power off.
type boot struct {
	agent *agent
	init  *job
}

// Run runs a command and waits for it.
func (m *Machine) Run(args ...string) Result {
	m.lab.t.Helper()
	return m.Start(Cmd{Args: args}).Wait()
}

// Sh runs a shell script, with args as $1 and so on. It must succeed. Sh gives
// its standard output without the space around it.
func (m *Machine) Sh(script string, args ...string) string {
	m.lab.t.Helper()
	return strings.TrimSpace(m.Run(append([]string{"sh", "-ec", script, "sh"}, args...)...).Expect(0).Stdout)
}

// Waggle runs waggle and waits for it.
func (m *Machine) Waggle(args ...string) Result {
	m.lab.t.Helper()
	return m.StartWaggle(args...).Wait()
}

// StartWaggle starts waggle. To set more than arguments, give Lab.WagglePath to Start.
func (m *Machine) StartWaggle(args ...string) *Process {
	m.lab.t.Helper()
	return m.Start(Cmd{Args: append([]string{m.lab.WagglePath()}, args...)})
}

// Start starts a command.
func (m *Machine) Start(c Cmd) *Process {
	m.lab.t.Helper()
	a, err := m.agent()
	m.lab.must(err)
	c.Env, c.Dir = m.environment(c.Env...), m.Path(c.Dir)
	p, err := a.launch(c, m.outside("/dev/pts"))
	m.lab.must(err)
	p.lab = m.lab
	return p
}

// Path makes a path absolute, by way of Dir.
func (m *Machine) Path(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(m.Dir, name)
}

// WriteFile writes a file on the machine, and the folders above it.
func (m *Machine) WriteFile(name, content string) {
	m.lab.t.Helper()
	script := `mkdir -p "${1%/*}/" && cat >"$1"`
	m.Start(Cmd{Args: []string{"sh", "-c", script, "sh", m.Path(name)}, Stdin: content}).Wait().Expect(0)
}

// ReadFile reads a file on the machine.
func (m *Machine) ReadFile(name string) string {
	m.lab.t.Helper()
	return m.Run("cat", m.Path(name)).Expect(0).Stdout
}

// Exists reports whether the machine has a file, such as a store path.
func (m *Machine) Exists(name string) bool {
	m.lab.t.Helper()
	return m.Run("test", "-e", m.Path(name)).Exit == 0
}

// Processes lists the command line of every process on the machine but its
// init, to show what a command has left behind.
func (m *Machine) Processes() []string {
	m.lab.t.Helper()
	// pgrep leaves itself out.
	lines := strings.Split(strings.TrimSpace(m.Run(m.withProc("pgrep", "--list-full", "")...).Expect(0).Stdout), "\n")
	return slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "1 ") })
}

// BootID is the id of the machine's latest boot.
func (m *Machine) BootID() string {
	m.lab.t.Helper()
	id, err := os.ReadFile(m.control("boot_id"))
	m.lab.must(err)
	return strings.TrimSpace(string(id))
}

func (m *Machine) environment(extra ...string) []string {
	return environment(append([]string{"HOME=" + m.kind.customs().rootHome}, extra...)...)
}

func environment(extra ...string) []string {
	var env []string
	for _, setting := range append([]string{"HOME=/root", "USER=root", "PATH=" + Path}, extra...) {
		name, _, _ := strings.Cut(setting, "=")
		env = slices.DeleteFunc(env, func(old string) bool { return strings.HasPrefix(old, name+"=") })
		env = append(env, setting)
	}
	return env
}

func (m *Machine) agent() (*agent, error) {
	b := m.boot.Load()
	if b == nil {
		return nil, fmt.Errorf("%s is down", m.Name)
	}
	return b.agent, nil
}

// output runs a command that must succeed. Unlike Run, it suits any goroutine.
func (m *Machine) output(stdin string, args ...string) (string, error) {
	a, err := m.agent()
	if err != nil {
		return "", err
	}
	return a.output(m.environment(), stdin, args...)
}

// add gives a machine its number, its disk and its place on a network.
func (l *Lab) add(m, router *Machine, address string) error {
	l.mu.Lock()
	taken := slices.ContainsFunc(l.machines, func(other *Machine) bool { return other.Name == m.Name })
	m.lab, m.number = l, len(l.machines)
	l.machines = append(l.machines, m)
	l.mu.Unlock()
	if taken || m.Name == "" {
		return errors.New("a machine needs a name of its own")
	}
	if err := m.format(); err != nil {
		return err
	}
	return l.connect(m, router, address)
}

// startInit starts the machine's init under a new boot id, and nothing else.
func (m *Machine) startInit() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := text(newUUID() + "\n").write(m.control("boot_id")); err != nil {
		return err
	}
	a, theirs, err := newAgent()
	if err != nil {
		return err
	}
	process, err := m.lab.world.start(request{
		Args:    []string{realPrograms()["nsenter"], "--net=" + m.namespace(), self, roleFlag, roleInit},
		Machine: true,
	}, [3]*os.File{theirs, nil, os.Stderr})
	discard(theirs)
	if err != nil {
		discard(a.socket)
		return err
	}
	go func() {
		<-process.done
		discard(a.socket)
	}()
	if err := a.do(request{Mounts: m.mounts(self), Root: m.root(), Hostname: storeName(m.Name)}); err != nil {
		return err
	}
	m.boot.Store(&boot{a, process})
	return nil
}

func newUUID() string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // It never fails.
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

// halt kills every process of the machine, and forgets what was in memory.
func (m *Machine) halt() error {
	if b := m.boot.Swap(nil); b != nil {
		b.init.signal(syscall.SIGKILL, false)
		<-b.init.done
	}
	return m.clearRun()
}
