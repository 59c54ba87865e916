package lab

import (
	"cmp"
	"fmt"
	"os"
)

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
	// SudoAbsent leaves the program out, for root too. It is not for NixOS.
	SudoAbsent
)

// HomeOf gives the home folder of a user of the host.
func (h *Host) HomeOf(user string) string {
	if user == "root" {
		return h.kind.customs().rootHome
	}
	return h.kind.customs().homes + "/" + user
}

// users lists the ordinary users, in the order of their ids.
func (s Spec) users() []string {
	if s.User == "" {
		return s.OtherUsers
	}
	return append([]string{s.User}, s.OtherUsers...)
}

func (h *Host) loginShell() (string, error) {
	if h.kind == Mac && h.spec.Shell == "" {
		return "/bin/sh", nil
	}
	shell := cmp.Or(h.spec.Shell, "bash")
	if realPrograms()[shell] == "" {
		return "", fmt.Errorf("%s is not installed: run tests/setup/packages.sh", shell)
	}
	return inLab(shell), nil
}

// addAccounts writes the host's accounts and their homes.
func (h *Host) addAccounts() error {
	shell, err := h.loginShell()
	if err != nil {
		return err
	}
	c := h.kind.customs()
	passwd := fmt.Sprintf("root:x:0:0::%s:%s\nsshd:x:100:65534::/run/sshd:/bin/false\nnobody:x:65534:65534::/:/bin/false\n", c.rootHome, shell)
	shadow := "root:*:1::::::\n"
	for i, user := range h.spec.users() {
		passwd += fmt.Sprintf("%s:x:%d:%d::%s:%s\n", user, c.firstUID+i, c.gid, h.HomeOf(user), shell)
		shadow += user + ":" + passwordHash + ":1::::::\n"
		home := h.outside(h.HomeOf(user))
		if err := folder(0o700).write(home); err != nil {
			return err
		}
		if err := os.Chown(home, c.firstUID+i, c.gid); err != nil {
			return err
		}
	}
	return tree{
		"etc/passwd":      text(passwd),
		"etc/shadow":      {0o600, shadow},
		"etc/group":       text(c.groups),
		"etc/pam.d/other": text("auth required pam_unix.so nodelay\naccount required pam_permit.so\nsession required pam_permit.so\n"),
	}.write(h.outside(""))
}

// grantRights writes what sudo and Nix allow the accounts.
func (h *Host) grantRights() error {
	c := h.kind.customs()
	sudoers, trusted := "Defaults !fqdn\n"+c.sudoers+"root ALL=(ALL:ALL) ALL\n", "root"
	files := tree{}
	if user := h.spec.User; user != "" {
		switch h.spec.Sudo {
		case SudoFreely:
			sudoers += user + " ALL=(ALL:ALL) NOPASSWD:SETENV: ALL\n"
			files["etc/doas.conf"] = text("permit nopass " + user + "\n")
		case SudoWantsPassword:
			sudoers += user + " ALL=(ALL:ALL) SETENV: ALL\n"
			files["etc/doas.conf"] = text("permit " + user + "\n")
		case SudoRefuses, SudoAbsent:
		}
		if !h.spec.Untrusted {
			trusted += " " + user
		}
	}
	files["etc/sudoers"] = entry{0o440, sudoers}
	files["etc/nix/nix.conf"] = text(nixConf + c.nixConf + "trusted-users = " + trusted + "\n" + h.spec.NixConf + "\n")
	return files.write(h.outside(""))
}
