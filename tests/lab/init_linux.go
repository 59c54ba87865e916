package lab

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// initProcess is process 1 of the world or of a machine: the far end of an agent.
type initProcess struct {
	// mu is held from a fork until its child is listed, so that the reaper
	// cannot take the child for an orphan.
	mu       sync.Mutex
	children map[int]chan int
}

// runInit serves requests until standard input closes.
func runInit() error {
	if os.Getpid() != 1 && os.Getppid() != 1 {
		return errors.New("an init must have a PID namespace of its own")
	}
	syscall.Umask(0o022)
	socket, err := unixConn(os.Stdin)
	if err != nil {
		return err
	}
	p := &initProcess{children: map[int]chan int{}}
	// Catching the others keeps commands from inheriting them as ignored, which
	// they are when the tests run in a shell's background.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGCHLD, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGTERM)
	go func() {
		for range signals {
			p.reap()
		}
	}()
	for {
		control := make([]byte, syscall.CmsgSpace(4*4))
		n, controlLength, _, _, err := socket.ReadMsgUnix(make([]byte, 1), control)
		if n == 0 || errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		messages, err := syscall.ParseSocketControlMessage(control[:controlLength])
		if err != nil {
			return err
		}
		descriptors, err := syscall.ParseUnixRights(&messages[0])
		if err != nil {
			return err
		}
		go p.serve(os.NewFile(uintptr(descriptors[0]), "request"), descriptors[1:])
	}
}

func (p *initProcess) reap() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if err != nil || pid == 0 {
			return
		}
		if exit, ok := p.children[pid]; ok {
			delete(p.children, pid)
			if status.Signaled() {
				exit <- 128 + int(status.Signal())
			} else {
				exit <- status.ExitStatus()
			}
		}
	}
}

// serve answers one request. Replies fail only when the test has gone, and then
// the init is about to end.
func (p *initProcess) serve(connection *os.File, streams []int) {
	defer discard(connection)
	requests, replies := json.NewDecoder(connection), json.NewEncoder(connection)
	var r request
	var pid int
	exit := make(chan int, 1)
	err := requests.Decode(&r)
	if err == nil {
		err = prepare(r)
	}
	if err == nil && r.Cgroup != "" {
		err = giveWay(r, replies)
	} else if err == nil && len(r.Args) > 0 {
		pid, err = p.fork(r, streams, exit)
	}
	for _, stream := range streams {
		_ = syscall.Close(stream)
	}
	if err != nil {
		_ = replies.Encode(reply{Error: err.Error()})
		return
	}
	_ = replies.Encode(reply{PID: pid})
	if pid == 0 {
		return
	}
	go func() {
		for s := (signalRequest{}); requests.Decode(&s) == nil; {
			if s.Group {
				_ = syscall.Kill(-pid, s.Signal)
			} else {
				_ = syscall.Kill(pid, s.Signal)
			}
		}
	}()
	_ = replies.Encode(reply{Exit: <-exit})
}

func (p *initProcess) fork(r request, streams []int, exit chan int) (int, error) {
	program, err := findProgram(r.Args[0], r.Env)
	if err != nil {
		return 0, err
	}
	attributes := &syscall.SysProcAttr{Setsid: true, Setctty: r.Terminal}
	if r.Machine {
		attributes.Cloneflags = unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC
	}
	files := []uintptr{uintptr(streams[0]), uintptr(streams[1]), uintptr(streams[2])}
	p.mu.Lock()
	defer p.mu.Unlock()
	pid, err := syscall.ForkExec(program, r.Args, &syscall.ProcAttr{Dir: r.Dir, Env: r.Env, Files: files, Sys: attributes})
	if err != nil {
		return 0, fmt.Errorf("%s: %w", program, err)
	}
	p.children[pid] = exit
	return pid, nil
}

// giveWay makes the command process 1. It returns only if that fails. The command
// sees one cgroup as the whole tree, and cannot write to /sys or to the kernel's settings.
func giveWay(r request, replies *json.Encoder) error {
	// A cgroup namespace belongs to one thread, which has to be the one that goes on.
	runtime.LockOSThread()
	const tree = "/sys/fs/cgroup"
	steps := []func() error{
		mount{Type: "tmpfs", Target: "/sys", Options: "mode=755"}.apply,
		mount{Type: "cgroup2", Target: tree}.apply,
		func() error { return os.MkdirAll(filepath.Join(tree, r.Cgroup), 0o755) },
		func() error { return os.WriteFile(filepath.Join(tree, r.Cgroup, "cgroup.procs"), []byte("1"), 0) },
		func() error { return unix.Unmount(tree, 0) },
		func() error { return unix.Unshare(unix.CLONE_NEWCGROUP) },
		mount{Type: "cgroup2", Target: tree}.apply,
		func() error { return unix.Mount("", "/sys", "", unix.MS_REMOUNT|unix.MS_RDONLY, "") },
		func() error { return unix.Mount("/proc/sys", "/proc/sys", "", unix.MS_BIND|unix.MS_REC, "") },
		func() error { return unix.Mount("", "/proc/sys", "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY, "") },
	}
	for _, capability := range []uintptr{unix.CAP_SYS_MODULE, unix.CAP_SYS_TIME, unix.CAP_SYS_RAWIO, unix.CAP_SYS_BOOT, unix.CAP_MKNOD, unix.CAP_SYSLOG, unix.CAP_AUDIT_CONTROL} {
		steps = append(steps, func() error { return unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0) })
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	_, err := syscall.ForkExec(selfPath, []string{selfPath, roleFlag, roleInit}, &syscall.ProcAttr{Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setsid: true}})
	if err == nil {
		err = replies.Encode(reply{})
	}
	if err != nil {
		return err
	}
	return syscall.Exec(r.Args[0], r.Args, r.Env)
}

// findProgram searches the command's PATH, where exec.LookPath would search the init's.
func findProgram(name string, env []string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	for _, setting := range env {
		if path, ok := strings.CutPrefix(setting, "PATH="); ok {
			for _, dir := range filepath.SplitList(path) {
				if program := filepath.Join(dir, name); unix.Access(program, unix.X_OK) == nil {
					return program, nil
				}
			}
		}
	}
	return "", fmt.Errorf("%s is not on PATH", name)
}
