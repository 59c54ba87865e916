package lab

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

func worldAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Cloneflags: unix.CLONE_NEWNET | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWCGROUP}
}

// socketPair gives two connected sockets. Ours is non-blocking, so that waiting
// on it holds no thread.
func socketPair(kind int) (ours, theirs *os.File, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, kind|unix.SOCK_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(pair[0], true)
	}
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(pair[0]), "ours"), os.NewFile(uintptr(pair[1]), "theirs"), nil
}

// openTerminal makes a terminal in the devpts that is mounted on dir.
func openTerminal(dir string) (master, slave *os.File, err error) {
	descriptor, err := unix.Open(dir+"/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	master = os.NewFile(uintptr(descriptor), "terminal")
	number, err := unix.IoctlGetInt(descriptor, unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(descriptor, unix.TIOCSPTLCK, 0)
	}
	if err == nil {
		err = unix.IoctlSetWinsize(descriptor, unix.TIOCSWINSZ, &unix.Winsize{Row: 40, Col: 120})
	}
	if err == nil {
		slave, err = os.OpenFile(fmt.Sprintf("%s/%d", dir, number), os.O_RDWR|unix.O_NOCTTY, 0)
	}
	if err != nil {
		discard(master)
		return nil, nil, err
	}
	return master, slave, nil
}

// prepare does the parts of a request that come before its command.
func prepare(r request) error {
	for _, m := range r.Mounts {
		if err := m.apply(); err != nil {
			return fmt.Errorf("mounting %s %s on %s: %w", m.Type, m.Source, m.Target, err)
		}
	}
	if r.Root != "" {
		if err := changeRoot(r.Root); err != nil {
			return fmt.Errorf("making %s the root: %w", r.Root, err)
		}
	}
	if r.Hostname != "" {
		return unix.Sethostname([]byte(r.Hostname))
	}
	return nil
}

func (m mount) apply() error {
	if err := m.makeTarget(); err != nil {
		return err
	}
	switch m.Type {
	case "private":
		return unix.Mount("", m.Target, "", unix.MS_REC|unix.MS_PRIVATE, "")
	case "bind":
		return unix.Mount(m.Source, m.Target, "", unix.MS_BIND, "")
	case "bind-ro":
		if err := unix.Mount(m.Source, m.Target, "", unix.MS_BIND, ""); err != nil {
			return err
		}
		return unix.Mount("", m.Target, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY, "")
	default:
		return unix.Mount(m.Type, m.Target, m.Type, 0, m.Options)
	}
}

func (m mount) makeTarget() error {
	if _, err := os.Lstat(m.Target); err == nil {
		return nil
	}
	if source, err := os.Stat(m.Source); err != nil || source.IsDir() {
		return os.MkdirAll(m.Target, 0o755)
	}
	if err := os.MkdirAll(filepath.Dir(m.Target), 0o755); err != nil {
		return err
	}
	return os.WriteFile(m.Target, nil, 0o644)
}

// changeRoot leaves nothing of the real machine in reach but what is mounted
// under root. Pivoting onto "." needs no folder for the old root.
func changeRoot(root string) error {
	if err := unix.Chdir(root); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return err
	}
	if err := unix.Unmount(".", unix.MNT_DETACH); err != nil {
		return err
	}
	return unix.Chdir("/")
}
