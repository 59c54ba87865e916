package lab

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// T is the part of testing.TB that the lab uses, so that a program can have a
// lab too.
type T interface {
	Helper()
	Cleanup(func())
	Failed() bool
	Logf(format string, args ...any)
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Skipf(format string, args ...any)
}

// Lab is one test's private network of machines.
type Lab struct {
	// Deployer is on the top network, and sees the checkout (Source), the tests'
	// cache folder and $WAGGLE_TEST_NIXPKGS read-only at their usual paths.
	Deployer *Deployer
	// Patience bounds every wait, so that a hang fails with its output.
	Patience time.Duration

	t T
	// dir is the lab's only folder on the real machine.
	dir string
	// world is the init of the lab's outermost namespaces, and worldRoot its
	// file system as seen from the test.
	world     *agent
	worldRoot string
	top       *network
	events    eventLog
	ended     chan struct{}
	// background counts the goroutines that may still report to t.
	background sync.WaitGroup
	// broken is set when one of them has failed, which makes waiting pointless.
	broken atomic.Bool
	waggle func() error

	// mu guards the fields below, and all networks.
	mu       sync.Mutex
	machines []*Machine
	networks int
	holds    []hold
}

// Folders of the world.
const (
	labDir        = "/run/lab"
	nodeTools     = labDir + "/node-tools"
	systemdTools  = labDir + "/systemd-tools"
	deployerTools = labDir + "/deployer-tools"
	clientKey     = labDir + "/id_ed25519"
)

// New starts a lab that has a deployer and no hosts yet, and ends it when the
// test ends. If the test has failed by then, the events are logged.
func New(t T) *Lab {
	t.Helper()
	skipWithoutRoot(t)
	l := &Lab{t: t, Patience: 3 * time.Minute, ended: make(chan struct{})}
	l.waggle = sync.OnceValue(l.installWaggle)
	var err error
	l.dir, err = os.MkdirTemp("/tmp", "waggle-lab-")
	l.must(err)
	t.Cleanup(func() {
		if err := os.RemoveAll(l.dir); err != nil {
			t.Errorf("lab: %v", err)
		}
	})
	l.must(os.Mkdir(l.binDir(), 0o755))
	l.must(l.startWorld())
	l.must(l.linkTools())
	l.must(generateKey(l.outside(clientKey)))
	l.top, err = l.newNetwork(nil)
	l.must(err)
	l.Deployer = l.newDeployer("deployer", sharedFolders())
	return l
}

// Host starts a host, and returns once it accepts logins.
func (l *Lab) Host(spec Spec) *Host {
	l.t.Helper()
	return l.Hosts(spec)[0]
}

// Hosts starts several hosts at once.
func (l *Lab) Hosts(specs ...Spec) []*Host {
	l.t.Helper()
	hosts := make([]*Host, len(specs))
	var group errgroup.Group
	group.SetLimit(2 * runtime.NumCPU())
	for i, spec := range specs {
		group.Go(func() (err error) {
			if hosts[i], err = l.newHost(spec); err != nil {
				return fmt.Errorf("starting %s: %w", spec.Name, err)
			}
			return nil
		})
	}
	l.must(group.Wait())
	return hosts
}

// Eventually waits until done reports true. The test fails, saying what it
// waited for, if that takes longer than Patience.
func (l *Lab) Eventually(what string, done func() bool) {
	l.t.Helper()
	l.must(l.poll(what, done))
}

func (l *Lab) poll(what string, done func() bool) error {
	began := time.Now()
	for !done() {
		waited := time.Since(began)
		if waited > l.Patience || closed(l.ended) || l.broken.Load() {
			return fmt.Errorf("gave up waiting for %s", what)
		}
		// Waking often through a long wait would cost as much as what is waited for.
		time.Sleep(min(3*time.Millisecond+waited/50, 25*time.Millisecond))
	}
	return nil
}

func (l *Lab) startWorld() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	world, theirs, err := newAgent()
	if err != nil {
		return err
	}
	defer discard(theirs)
	process := exec.Command(self, roleFlag, roleInit)
	process.Stdin, process.Stderr = theirs, os.Stderr
	process.SysProcAttr = worldAttributes()
	if err := process.Start(); err != nil {
		discard(world.socket)
		return fmt.Errorf("making namespaces (a container must be privileged): %w", err)
	}
	l.world, l.worldRoot = world, fmt.Sprintf("/proc/%d/root", process.Process.Pid)
	l.t.Cleanup(func() {
		if l.t.Failed() {
			l.t.Logf("the lab's events:\n%s", l.Events())
		}
		close(l.ended)
		l.endSystemds()
		discard(world.socket)
		if err := process.Wait(); err != nil {
			l.t.Errorf("lab: the world's init: %v", err)
		}
		l.background.Wait()
		l.events.close()
	})
	return world.do(request{Mounts: []mount{
		{Type: "private", Target: "/"},
		{Type: "proc", Target: "/proc"},
		{Type: "tmpfs", Target: "/run", Options: "mode=755"},
		{Type: "tmpfs", Target: labDir, Options: "mode=755"},
	}})
}

// inWorld runs a shell script in the world, which has the real machine's tools.
func (l *Lab) inWorld(script string) error {
	_, err := l.world.output([]string{"PATH=/usr/sbin:/usr/bin"}, "", "/bin/sh", "-ec", script)
	return err
}

// outside gives the path by which the test reaches a path of the world.
func (l *Lab) outside(path string) string { return l.worldRoot + path }

// binDir is where waggle is put once a test asks for it.
func (l *Lab) binDir() string { return filepath.Join(l.dir, "bin") }

// spawn runs work in the background. Its error fails the test, unless the
// lab's end caused it.
func (l *Lab) spawn(work func() error) {
	l.background.Go(func() {
		if err := work(); err != nil && !closed(l.ended) {
			l.t.Errorf("lab: %v", err)
			l.broken.Store(true)
		}
	})
}

func (l *Lab) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatalf("lab: %v", err)
	}
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
