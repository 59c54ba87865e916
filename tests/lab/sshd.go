package lab

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// The one key exchange and host key type are the cheapest that OpenSSH has.
const sshdConfig = `Port %d
AuthorizedKeysFile /etc/ssh/authorized_keys
KexAlgorithms curve25519-sha256
PasswordAuthentication no
KbdInteractiveAuthentication no
PrintMotd no
PidFile none
SetEnv PATH=%s
Subsystem sftp internal-sftp
`

const hostKey = "/etc/ssh/ssh_host_ed25519_key"

// passphrasePrompt shows the command that it does not run, and its prompt has no line end.
const passphrasePrompt = `lab-note asked; echo "$SSH_ORIGINAL_COMMAND"; while printf 'Passphrase: ' && read -r _; do lab-note typed; done`

func (h *Host) configureSSH() error {
	if err := generateKey(h.outside(hostKey)); err != nil {
		return err
	}
	public, err := os.ReadFile(h.outside(hostKey + ".pub"))
	if err != nil {
		return err
	}
	h.PublicKey = strings.TrimSpace(string(public))
	authorized, err := os.ReadFile(h.lab.outside(clientKey + ".pub"))
	if err != nil {
		return err
	}
	err = tree{
		"etc/ssh/authorized_keys": text(string(authorized)),
		"etc/ssh/sshd_config":     text(h.spec.SSHDConfig + "\n" + fmt.Sprintf(sshdConfig, h.Port, h.kind.customs().sessionPath)),
		"../control/sshd.log":     text(""),
	}.write(h.outside(""))
	if err != nil {
		return err
	}
	return h.lab.events.follow(h.Name, h.control("sshd.log"))
}

// SSHLog is all that the host's sshd has logged, over all boots.
func (h *Host) SSHLog() string {
	log, _ := os.ReadFile(h.control("sshd.log")) // It is there as long as the lab is.
	return string(log)
}

// Logins counts the logins that sshd has accepted since the last Lab.ClearEvents.
func (h *Host) Logins() int { return h.lab.Events().Count(h.Did(LoggedIn)) }

func (h *Host) startSSHD() error { return h.startSSHDWith(hostKey) }

// startSSHDWith returns once sshd listens.
func (h *Host) startSSHDWith(key string, options ...string) error {
	if err := os.MkdirAll(h.outside("/run/sshd"), 0o755); err != nil {
		return err
	}
	// A test may end during a reboot, and take the log away.
	before := h.SSHLog()
	logged := func() string { return strings.TrimPrefix(h.SSHLog(), before) }
	sshd, err := h.startDaemon(append([]string{inLab("sshd"), "-D", "-E", controlDir + "/sshd.log", "-h", key}, options...)...)
	if err != nil {
		return err
	}
	h.sshd = sshd
	// It listens on IPv4 first and on IPv6 last.
	listening := func() bool { return strings.Contains(logged(), "Server listening on ::") }
	if err := h.lab.poll("sshd on "+h.Name, func() bool { return listening() || closed(sshd.done) }); err != nil {
		return err
	}
	if !listening() {
		return fmt.Errorf("sshd on %s: exit %d: %s", h.Name, sshd.exit, logged())
	}
	return nil
}

// A connection is a child of the listener, with sshd children of its own for a
// user other than root. The commands that they started are left to find their
// streams closed, as they do when a real connection breaks.
const dropConnections = `for connection in $(pgrep -P "$1"); do
	kill -KILL $(pgrep -f -P "$connection" 'sshd[-a-z]*: ') "$connection" || true
done
`

func (h *Host) dropConnections() error { return h.onSSHD(dropConnections) }

// stopSSHD holds the listener still, so that no connection slips in meanwhile.
func (h *Host) stopSSHD() error {
	if err := h.onSSHD(`kill -STOP "$1"; ` + dropConnections + `kill -KILL "$1"`); err != nil {
		return err
	}
	<-h.sshd.done
	return nil
}

// onSSHD runs a script on the listener's process id, if there is a listener.
func (h *Host) onSSHD(script string) error {
	if closed(h.sshd.done) {
		return nil
	}
	_, err := h.output("", h.withProc("sh", "-ec", script, "sh", strconv.Itoa(h.sshd.pid))...)
	return err
}

func (h *Host) restartSSHD() error {
	if err := h.stopSSHD(); err != nil {
		return err
	}
	return h.startSSHD()
}
