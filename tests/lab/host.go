package lab

import (
	"cmp"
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
	// Kind is NixOS by default.
	Kind HostKind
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
	// OtherUsers are more accounts, which have homes, take the deployers' key and can
	// use the nix-daemon. They have no sudo, and Nix does not trust them.
	OtherUsers []string
	// Shell is the login shell of all accounts, such as "fish". It is bash by
	// default, and /bin/sh on a Mac.
	Shell string

	// System is what NixOS starts on. It is built there, so no deployer has it.
	System System
	// Darwin is the same for a Mac, which otherwise starts without nix-darwin.
	Darwin *Darwin
	// NoEFIVariables leaves its firmware without them, and SecureBoot has that turned on.
	NoEFIVariables, SecureBoot bool
	// SteadyTimers keeps the load of the real machine from deciding when a boot's timer ends it. That is then at once in a
	// boot that stays offline, and otherwise only by Host.ExpireTimer.
	SteadyTimers bool
	// BootDelay is how long each reboot keeps the host down.
	BootDelay time.Duration
	// Clock is how far its date command is ahead.
	Clock time.Duration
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

// Host is a machine to deploy to. It has sshd, Nix and the programs of its
// HostKind, and systemd only if its Spec says so.
type Host struct {
	*Machine
	Port int
	// PublicKey is the host key, as deployment.hostKey takes it.
	PublicKey string
	// Initial is the store path of the system that the host started on, if any.
	Initial string

	spec Spec
	// power is held while the host or its sshd is being started or stopped, and
	// guards the fields below.
	power sync.Mutex
	sshd  *job
	// cycle counts the times that the host went down or came up.
	cycle     int
	unplugged bool
	timer     *bootTimer

	// mu guards the faults.
	mu            sync.Mutex
	activation    Activation
	reboot        Reboot
	brokenVersion string
	bootFault     BootFault
}

const profiles = "/nix/var/nix/profiles"

// Links of a host, each to a system.
const (
	runningLink = "/run/current-system"
	bootedLink  = "/run/booted-system"
	profileLink = profiles + "/system"
)

// Running is the store path of the running system, or empty while the host is down.
func (h *Host) Running() string { return h.StorePath(runningLink) }

// Booted is the store path of the booted system, or empty while the host is down.
func (h *Host) Booted() string { return h.StorePath(bootedLink) }

// Profile is the store path that the system profile holds.
func (h *Host) Profile() string { return h.StorePath(profileLink) }

// BootDefault is the store path of the system that the host would boot next.
// On a Mac that is the one which the profile names, even through a wrapper.
func (h *Host) BootDefault() string {
	if h.Profile() == "" {
		return ""
	}
	if d := disk(h.outside("")); h.kind != Mac {
		// A container is started from its profile.
		if system := d.unwrap(h.Profile()); !d.has(system+"/kernel") && d.bootDefault() == "" {
			return system
		}
		return d.bootDefault()
	}
	name := h.Profile() + "/systemConfig"
	if base, err := os.Readlink(h.outside(name)); err == nil {
		name = base
	}
	return contentOf(h.outside(name))
}

// StorePath follows a link, such as a profile, until it leads into the store. It is
// empty if the link does not. No folder on the way may be a link.
func (h *Host) StorePath(name string) string {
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
	if err := spec.check(); err != nil {
		return nil, err
	}
	m := &Machine{Name: spec.Name, Dir: spec.Kind.customs().rootHome, kind: spec.Kind, systemd: spec.Systemd, clock: spec.Clock}
	h := &Host{Machine: m, Port: cmp.Or(spec.Port, 22), spec: spec}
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
	for _, step := range []func() error{h.furnish, h.addAccounts, h.grantRights, h.configureSSH, h.startInit, h.install, h.installFirmware, h.installSystemd} {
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

// startSystem does what a boot does between the init and sshd.
func (h *Host) startSystem(system string) error {
	err := h.runFiles(system).write(h.outside(""))
	// NixOS makes this link after the activation has made the other.
	if err == nil && h.kind == NixOS {
		err = link(system).write(h.outside(bootedLink))
	}
	if err == nil && h.systemd {
		err = h.startSystemd()
	}
	if err != nil || h.kind == NixOS && len(h.spec.users()) == 0 {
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

// runFiles is what a boot puts into /run.
func (h *Host) runFiles(system string) tree {
	switch {
	case h.kind == NixOS:
		return tree{
			runningLink:              link(system),
			"/run/lock":              folder(0o755),
			"/run/keys":              folder(0o750),
			"/run/wrappers/bin/sudo": link(inLab("sudo")),
			"/run/wrappers/bin/doas": link(inLab("doas")),
		}
	case h.kind == PlainLinux:
		return tree{"/run/lock": folder(0o777 | os.ModeSticky)}
	case system != "":
		return tree{runningLink: link(system)}
	}
	return nil
}

func (h *Host) startDaemon(args ...string) (*job, error) {
	a, err := h.agent()
	if err != nil {
		return nil, err
	}
	return a.start(request{Args: args, Env: h.environment()}, [3]*os.File{})
}
