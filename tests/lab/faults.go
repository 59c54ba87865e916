package lab

import (
	"fmt"
	"strings"
)

// DropConnections ends every SSH connection to the host. New ones are accepted.
func (h *Host) DropConnections() {
	h.lab.t.Helper()
	h.lab.must(h.powered(h.dropConnections))
}

// StopSSH kills the host's sshd and its connections, until StartSSH or a reboot.
func (h *Host) StopSSH() {
	h.lab.t.Helper()
	h.lab.must(h.powered(h.stopSSHD))
}

// StartSSH starts the host's sshd anew.
func (h *Host) StartSSH() {
	h.lab.t.Helper()
	h.lab.must(h.powered(h.restartSSHD))
}

// Silence drops every TCP packet between the host and the network that it is on,
// across reboots too, until undo is called. No connection is told.
func (h *Host) Silence() (undo func()) {
	h.lab.t.Helper()
	h.lab.must(h.lab.inWorld(h.enter() + `nft -f - <<EOF
table inet silence {
	chain in { type filter hook input priority 0; iifname "eth0" meta l4proto tcp drop; }
	chain out { type filter hook output priority 0; oifname "eth0" meta l4proto tcp drop; }
}
EOF`))
	return func() {
		h.lab.t.Helper()
		h.lab.must(h.lab.inWorld(h.enter() + "nft delete table inet silence"))
	}
}

// FillStore leaves no space in /nix/store, so that a copy fails, until undo is called.
func (h *Host) FillStore() (undo func()) {
	h.lab.t.Helper()
	return h.LeaveRoom(0)
}

// LeaveRoom leaves so many KiB free in /nix/store, until undo is called.
func (h *Host) LeaveRoom(kib int) (undo func()) {
	h.lab.t.Helper()
	return h.fill(h.root()+"/nix/store", kib)
}

// FillDisk leaves no space anywhere but in /run, until undo is called.
func (h *Host) FillDisk() (undo func()) {
	h.lab.t.Helper()
	return h.fill(h.root()+"/nix/store "+h.root(), 0)
}

// fill shrinks file systems to what they hold, and so many KiB more.
func (h *Host) fill(mounts string, spare int) (undo func()) {
	h.lab.t.Helper()
	resize := func(size string) {
		h.lab.t.Helper()
		// A size is refused if a write has just outgrown it.
		remount := "mount -o remount,size=" + size + " $dir"
		h.lab.must(h.lab.inWorld("for dir in " + mounts + "; do " + strings.Repeat(remount+" || ", 5) + "exit; done"))
	}
	resize(fmt.Sprintf(`$(($(df -k --output=used $dir | tail -n 1) + %d))k`, spare))
	return func() { resize("50%") }
}

// JamProfile makes setting the system profile fail, until undo is called or the
// host reboots. All else in Nix still works.
func (h *Host) JamProfile() (undo func()) {
	h.lab.t.Helper()
	// Nix opens no store whose per-user folder is read-only.
	h.Sh(`mount --bind "$1/per-user" "$1/per-user"; mount --rbind "$1" "$1"; mount -o remount,bind,ro "$1"`, profiles)
	return func() { h.Sh(`! mountpoint -q "$1" || umount --lazy "$1"`, profiles) }
}
