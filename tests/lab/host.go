package lab

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"
	"time"
)

// Spec describes a host. Only Name is needed.
type Spec struct {
	// Name resolves on the host's own network, and on its router.
	Name string
	// Behind is the router from which alone the host can be reached. Without
	// one, the host is on the deployers' network.
	Behind *Host
	// Address is an IPv4 or IPv6 address outside 10.0.0.0/8 and fd00::/16, from
	// which the lab picks its own. Hosts on different networks may share one.
	Address string
	// Port is sshd's, 22 by default.
	Port int

	// User is an account beside root, which takes the deployers' key too. It uses
	// Nix through a nix-daemon.
	User string
	Sudo Sudo
	// Untrusted leaves User out of Nix's trusted-users.
	Untrusted bool
	// Shell is the login shell of root and User, such as "fish". It is bash by default.
	Shell string

	// System is what the host starts on. It is built there, so no deployer has it.
	System System
	// BootDelay is how long each reboot keeps the host down.
	BootDelay time.Duration
	// SSHDConfig and NixConf hold lines that override the lab's. sshd's limits
	// are the stock ones.
	SSHDConfig, NixConf string
	// Systemd makes the real machine's systemd the host's process 1. It runs the Units
	// of the host's system and a few bare targets, and none of the real machine's units.
	Systemd bool
	// Deploys gives the host a deployer's tools and key, and the Dir of
	// Lab.Deployer, for deploying from a machine that is itself a node.
	Deploys bool
}

// Password is that of every host's User.
const (
	Password     = `it's $(a) pass\word `
	passwordHash = "$6$lab$suPEijxt.j3ermoS04U524b5XlMQS2fWRbbvgH/d.WcHgPknm8Emzfdoqhks0vCBdPPAeaF3jHCJyWVCGtVLC/"
)

// Sudo is what sudo and doas do for a host's User.
type Sudo int

// The ways of sudo.
const (
	SudoFreely Sudo = iota
	SudoWantsPassword
	SudoRefuses
)

// Host is a machine to deploy to. It has sshd, Nix, bash as /bin/sh and the
// programs that every NixOS has, and systemd only if its Spec says so.
type Host struct {
	*Machine
	Port int
	// PublicKey is the host key, as deployment.hostKey takes it.
	PublicKey string
	// Initial is the store path of the system that the host started on.
	Initial string

	spec Spec
	// power is held while the host or its sshd is being started or stopped, and
	// guards the fields below.
	power sync.Mutex
	sshd  *job
	// cycle counts the times that the host went down or came up.
	cycle     int
	unplugged bool

	// mu guards the faults.
	mu         sync.Mutex
	activation Activation
	reboot     Reboot
}

const profiles = "/nix/var/nix/profiles"

// Links of a host, each to a system.
const (
	runningLink = "/run/current-system"
	bootedLink  = "/run/booted-system"
	profileLink = profiles + "/system"
	// defaultLink stands for the boot loader's default entry.
	defaultLink = "/boot/default"
)

// Running is the store path of the running system, or empty while the host is down.
func (h *Host) Running() string { return h.system(runningLink) }

// Booted is the store path of the booted system, or empty while the host is down.
func (h *Host) Booted() string { return h.system(bootedLink) }

// Profile is the store path that the system profile holds.
func (h *Host) Profile() string { return h.system(profileLink) }

// BootDefault is the store path of the system that the host would boot next.
func (h *Host) BootDefault() string { return h.system(defaultLink) }

// system follows a link until it leads into the store.
func (h *Host) system(name string) string {
	for !strings.HasPrefix(name, "/nix/store/") {
		target, err := os.Readlink(h.outside(name))
		if err != nil {
			return ""
		}
		if !path.IsAbs(target) {
			target = path.Join(path.Dir(name), target)
		}
		name = target
	}
	return name
}

func (l *Lab) newHost(spec Spec) (*Host, error) {
	h := &Host{Machine: &Machine{Name: spec.Name, Dir: "/root", systemd: spec.Systemd}, Port: cmp.Or(spec.Port, 22), spec: spec}
	if spec.Deploys {
		h.deploys, h.Dir, h.shared = true, l.Deployer.Dir, l.Deployer.shared
	}
	var router *Machine
	if spec.Behind != nil {
		router = spec.Behind.Machine
	}
	if err := l.add(h.Machine, router, spec.Address); err != nil {
		return nil, err
	}
	for _, step := range []func() error{h.configure, h.configureSSH, h.startInit, h.install, h.installSystemd} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	if err := h.listen(h); err != nil {
		return nil, err
	}
	if err := h.startSystem(h.Initial); err != nil {
		return nil, err
	}
	return h, h.startSSHD()
}

// configure writes the host's accounts, and what sudo and Nix allow them.
func (h *Host) configure() error {
	shell := cmp.Or(h.spec.Shell, "bash")
	if realPrograms()[shell] == "" {
		return fmt.Errorf("%s is not installed: run tests/setup/packages.sh", shell)
	}
	passwd := "root:x:0:0::/root:" + inLab(shell) + "\nsshd:x:100:65534::/run/sshd:/bin/false\nnobody:x:65534:65534::/:/bin/false\n"
	shadow, sudoers, trusted := "root:*:1::::::\n", "Defaults !fqdn\nroot ALL=(ALL:ALL) ALL\n", "root"
	files := tree{"boot": folder(0o755)}
	user := h.spec.User
	if user != "" {
		passwd += fmt.Sprintf("%s:x:1000:100::/home/%[1]s:%s\n", user, inLab(shell))
		shadow += user + ":" + passwordHash + ":1::::::\n"
		files["home/"+user] = folder(0o700)
		switch h.spec.Sudo {
		case SudoFreely:
			sudoers += user + " ALL=(ALL:ALL) NOPASSWD:SETENV: ALL\n"
			files["etc/doas.conf"] = text("permit nopass " + user + "\n")
		case SudoWantsPassword:
			sudoers += user + " ALL=(ALL:ALL) SETENV: ALL\n"
			files["etc/doas.conf"] = text("permit " + user + "\n")
		case SudoRefuses:
		}
		if !h.spec.Untrusted {
			trusted += " " + user
		}
	}
	files["etc/passwd"] = text(passwd)
	files["etc/shadow"] = entry{0o600, shadow}
	files["etc/group"] = text("root:x:0:\nkeys:x:96:\nusers:x:100:\nnogroup:x:65534:\n")
	files["etc/sudoers"] = entry{0o440, sudoers}
	files["etc/pam.d/other"] = text("auth required pam_unix.so nodelay\naccount required pam_permit.so\nsession required pam_permit.so\n")
	files["etc/nix/nix.conf"] = text(nixConf + "trusted-users = " + trusted + "\n" + h.spec.NixConf + "\n")
	files["etc/NIXOS"] = text("")
	files["etc/os-release"] = text("NAME=NixOS\nID=nixos\n")
	if err := files.write(h.outside("")); err != nil || user == "" {
		return err
	}
	return os.Chown(h.outside("/home/"+user), 1000, 100)
}

// installations holds a tar archive of /nix for each initial system, since
// unpacking one takes a fraction of the time that building it does.
var installations sync.Map

// install gives the host its initial system, as profile and boot default.
func (h *Host) install() error {
	system := h.spec.System
	system.Version = cmp.Or(system.Version, "0")
	expression := fmt.Sprintf("(%s) %s", systemNix, system.Nix("initial"))
	type installation struct {
		sync.Mutex
		archive string
	}
	stored, _ := installations.LoadOrStore(expression, &installation{})
	cached := stored.(*installation)
	cached.Lock()
	archive := cached.archive
	var err error
	if archive == "" {
		cached.archive, err = h.output(expression, "sh", "-ec",
			`system=$(nix-build --no-out-link -); nix-env --profile "$0" --set "$system"; tar -c -C / nix`, profileLink)
	}
	cached.Unlock()
	if archive != "" {
		_, err = h.output(archive, "tar", "-x", "-C", "/")
	}
	if err != nil {
		return err
	}
	h.Initial = h.Profile()
	return os.Symlink(h.Initial, h.outside(defaultLink))
}

// startSystem does what a boot does between the init and sshd.
func (h *Host) startSystem(system string) error {
	files := tree{
		runningLink:              link(system),
		bootedLink:               link(system),
		"/run/lock":              folder(0o755),
		"/run/keys":              folder(0o750),
		"/run/wrappers/bin/sudo": link(inLab("sudo")),
		"/run/wrappers/bin/doas": link(inLab("doas")),
	}
	err := files.write(h.outside(""))
	if err == nil && h.systemd {
		err = h.startSystemd()
	}
	if err != nil || h.spec.User == "" {
		return err
	}
	socket := h.outside("/nix/var/nix/daemon-socket/socket")
	if err := os.RemoveAll(socket); err != nil {
		return err
	}
	if _, err := h.startDaemon("nix-daemon"); err != nil {
		return err
	}
	return h.lab.poll("nix-daemon on "+h.Name, func() bool {
		_, err := os.Lstat(socket)
		return err == nil
	})
}

func (h *Host) startDaemon(args ...string) (*job, error) {
	a, err := h.agent()
	if err != nil {
		return nil, err
	}
	return a.start(request{Args: args, Env: environment()}, [3]*os.File{})
}
